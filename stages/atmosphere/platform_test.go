package atmosphere

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/standins"
	"github.com/stackctl/stackctl/stack/spec"
)

func TestChoicesReachThePlatformsCharts(t *testing.T) {
	const images = "profile: aio\nimages: {prefix: 'mirror.example.test:5000/', pullPolicy: Always, overrides: " +
		"{cilium_operator: 'example.test/operator:v1.14.9', keycloak: 'example.test/keycloak:24.0.6@sha256:" + digest + "'}}"
	for _, test := range []struct{ settings, at, want string }{
		{images, "cert-manager.image.repository", "mirror.example.test:5000/quay.io/jetstack/cert-manager-controller"},
		{images, "valkey.image.registry", "mirror.example.test:5000"},
		{images, "valkey.image.pullPolicy", "Always"},
		{images, "keycloak.image.tag", "24.0.6@sha256:" + digest},
		{images, "cilium.operator.image.override", "example.test/operator:v1.14.9"},
		{"profile: aio", "cilium.operator.replicas", "1"},
		{"profile: aio", "valkey.sentinel.quorum", "1"},
		{"profile: aio\nstorage: {claims: {class: fast}}", "valkey.replica.persistence.storageClass", "fast"},
		{"profile: aio\n" + outsideServers, "keycloak.externalDatabase.host", "db.example.test"},
		{"profile: aio\n" + rookStorage, "ceph.cephClusterSpec.storage", "map[devices:[map[name:/dev/vdb]] useAllDevices:false useAllNodes:true]"},
		{"profile: aio\n" + rookStorage, "ceph.cephClusterSpec.cephConfig.global.osd_pool_default_size", "1"},
		{"profile: aio\n" + rookStorage, "rook-ceph.allowLoopDevices", "<nil>"},
		{"profile: aio\nstorage: {ceph: {devices: [/dev/loop3]}}", "rook-ceph.allowLoopDevices", "true"},
		{haProfile + rookStorage, "ceph.cephClusterSpec.cephConfig", "<nil>"},
		{"profile: aio\n" + existingStorage, "ceph.cephClusterSpec.external.enable", "true"},
	} {
		if got := layerOf(t, test.settings).setting(test.at); got != test.want {
			t.Errorf("%s is %s, want %s, with\n%s", test.at, got, test.want, test.settings)
		}
	}
}

const digest = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

func TestImageReferencesSplitAsRuntimesDo(t *testing.T) {
	for reference, want := range map[string]imageRef{
		"nginx":               {"docker.io", "nginx", "", ""},
		"percona/haproxy:2.8": {"docker.io", "percona/haproxy", "2.8", ""},
		"localhost/a":         {"localhost", "a", "", ""},
		"registry:5000/a/b":   {"registry:5000", "a/b", "", ""},
		"[2001:db8::1]:5000/a:1@sha256:" + digest: {"[2001:db8::1]:5000", "a", "1", "sha256:" + digest},
	} {
		if got := parseImage(reference); got != want {
			t.Errorf("%s: got %+v", reference, got)
		}
	}
}

func TestPublicNamesChangeNothingElseInACorefile(t *testing.T) {
	const original = "other:53 {\n  forward . 192.0.2.1\n}\n.:53 {\n\trewrite name exact a.test b.test\n\tkubernetes cluster.local {\n\t}\n}\n"
	rapid.Check(t, func(t *rapid.T) {
		corefile := original
		for _, names := range rapid.SliceOfN(rapid.SliceOf(rapid.StringMatching(`[a-z]{1,8}\.test`)), 1, 3).Draw(t, "names") {
			corefile, _ = withPublicNames(corefile, names)
			if got := strings.Count(corefile, ingressService); got != len(names) {
				t.Fatalf("%d rules for %d names in\n%s", got, len(names), corefile)
			}
		}
		if corefile, _ = withPublicNames(corefile, nil); corefile != original {
			t.Fatalf("left\n%s", corefile)
		}
	})
}

func TestMonitorsThatAServiceCannotStandForAreNamedInCephConf(t *testing.T) {
	for monitors, want := range map[string]any{
		"192.0.2.11, '192.0.2.12:3300'": nil,
		"192.0.2.11, mon.example.test":  "192.0.2.11:6789,mon.example.test:6789",
		"'192.0.2.11:7000'":             "192.0.2.11:7000",
	} {
		layer := layerOf(t, "profile: aio\n"+strings.Replace(existingStorage, "192.0.2.11", monitors, 1))
		step, _ := layer.step("ceph", "ceph-provisioners")
		values, err := step.Chart.Values(t.Context(), layer.env)
		if got := mapAt(values, "conf", "ceph", "global")["mon_host"]; err != nil || got != want {
			t.Errorf("%s: got %v, %v", monitors, got, err)
		}
	}
}

func TestClusterAPIUpgradesSkipNoMoreThanClusterctlAllows(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{"v1.10.5", "v1.13.2", ""},
		{"v1.13.2", "v1.13.2", ""},
		{"v1.9.6", "v1.13.2", "first upgrade with stages.cluster-api.version: v1.10.5"},
		{"v1.3.2", "v1.10.5", "first upgrade with stages.cluster-api.version: v1.6.0"},
		{"v1.13.2", "v1.10.5", "cannot downgrade"},
	} {
		err := clusterAPIRelease{core: test.to}.checkUpgrade(test.from)
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s to %s: got %v, want %q", test.from, test.to, err, test.want)
		}
	}
}

func TestAKeyInTheCAsFileIsNeverPublished(t *testing.T) {
	const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
	c := catalogue{cfg: &config.Stack{TLS: config.TLS{CA: &config.CA{
		Certificate: "-----BEGIN PRIVATE KEY-----\nBBBB\n-----END PRIVATE KEY-----\n" + certificate,
	}}}}
	if outputs, err := c.readCA(t.Context(), nil); err != nil || outputs[caOutput] != certificate {
		t.Errorf("got %q, %v", outputs, err)
	}
}

func TestWithoutKeycloakOnlyGrafanaIsPublishedAndKeepsItsLoginForm(t *testing.T) {
	for keycloak, want := range map[string]string{"true": "true", "false": "<nil>"} {
		layer := layerOf(t, "profile: aio\nstages: {keycloak: {enabled: "+keycloak+"}}")
		layer.env.Sources = standins.Sources()
		values, err := layer.values(prometheusStack)
		if err != nil {
			t.Fatal(err)
		}
		for name, got := range map[string]any{
			"Prometheus's Ingress":   mapAt(values, "prometheus", "ingress")["enabled"],
			"Alertmanager's Ingress": mapAt(values, "alertmanager", "ingress")["enabled"],
			"disable_login_form":     mapAt(values, "grafana", "grafana.ini", "auth")["disable_login_form"],
		} {
			if fmt.Sprint(got) != want {
				t.Errorf("with Keycloak %s, %s is %v", keycloak, name, got)
			}
		}
	}
}

func TestAPrivateACMEServersRootIsTrustedByTheIssuerAndThePods(t *testing.T) {
	const root = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
	c := catalogue{cfg: &config.Stack{TLS: config.TLS{ACME: &config.ACME{CA: root}}}}
	objects, _ := c.publicIssuerObjects()
	if got := mapAt(objects[0].Object, "spec", "acme")["caBundle"]; got != base64.StdEncoding.EncodeToString([]byte(root)) {
		t.Errorf("the issuer trusts %v", got)
	}
	outputs, err := c.readCA(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	env := &spec.Env{Output: func(_, key string) spec.Output { return spec.Output{Text: outputs[key], Known: true} }}
	if objects, err = caBundleStep(openStackNamespace).Manifests.Build(t.Context(), env); err != nil {
		t.Fatal(err)
	}
	trusted := fmt.Sprint(mapAt(objects[0].Object, "data")[caBundleKey])
	if !strings.HasSuffix(trusted, root) || !x509.NewCertPool().AppendCertsFromPEM([]byte(trusted)) {
		t.Error("the bundle lacks the server's root or the public ones")
	}
}

func TestOnlyRooksOwnCephSaysWhatDownLeavesOnTheNodes(t *testing.T) {
	remains := layerOf(t, "profile: aio\nstorage: {ceph: {devices: [/dev/vdb, /dev/vdc]}}").stages["ceph"].Remains
	for _, want := range []string{"rm -rf /var/lib/rook\n", "--zeroout /dev/vdb\n", "--zeroout /dev/vdc"} {
		if !strings.Contains(remains, want) {
			t.Errorf("%q is not in\n%s", want, remains)
		}
	}
	if remains := layerOf(t, "profile: aio\n"+existingStorage).stages["ceph"].Remains; remains != "" {
		t.Errorf("of someone else's Ceph it says %s", remains)
	}
}
