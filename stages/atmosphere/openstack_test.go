package atmosphere

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/internal/standins"
	"github.com/stackctl/stackctl/stack/spec"
)

const (
	oneNodeCloud   = "profile: aio\nstorage: {ceph: {devices: [/dev/vdb]}}\n"
	threeNodeCloud = "profile: ha\nnetwork: {vip: 192.0.2.10}\nstorage: {ceph: {devices: [/dev/vdb]}}\n"
	cephlessCloud  = "profile: ha\nnetwork: {vip: 192.0.2.10}\nstorage: {none: true}\n"
)

// standInSources are generated once for all tests.
var standInSources = standins.Sources()

// openStackLayer is the enabled stages of a config, with an offline Env to build them in.
type openStackLayer struct {
	t      *testing.T
	env    *spec.Env
	stages map[string]spec.Stage
}

func layerOf(t *testing.T, settings string) openStackLayer {
	t.Helper()
	cfg, err := config.Parse("test.yaml", []byte("apiVersion: stackctl/v1\nkind: Stack\ndomain: cloud.example.test\n"+settings), Names())
	if err != nil {
		t.Fatal(err)
	}
	stages, err := Stages(cfg)
	if err != nil {
		t.Fatal(err)
	}
	layer := openStackLayer{t: t, stages: map[string]spec.Stage{}, env: &spec.Env{
		Config: cfg, Sources: standInSources, Secrets: secrets.Placeholders(&redact.Redactor{}), Facts: spec.Facts{ServiceCIDR: netip.MustParsePrefix("10.96.0.0/12")},
		Output: func(stage, key string) spec.Output { return spec.Output{Text: stage + "'s " + key, Known: true} },
	}}
	for _, stage := range stages {
		layer.stages[stage.Name] = stage
	}
	return layer
}

func (l openStackLayer) step(stage, name string) (spec.Step, bool) {
	steps := l.stages[stage].Steps
	if i := slices.IndexFunc(steps, func(step spec.Step) bool { return step.Name == name }); i >= 0 {
		return steps[i], true
	}
	return spec.Step{}, false
}

func (l openStackLayer) values(stage string) (config.Values, error) {
	step, found := l.step(stage, stage)
	if !found {
		l.t.Fatalf("there is no chart %s", stage)
	}
	return step.Chart.Values(l.t.Context(), l.env)
}

// setting prints the value at "STAGE.PATH", which is <nil> if there is none.
func (l openStackLayer) setting(at string) string {
	l.t.Helper()
	path := strings.Split(at, ".")
	values, err := l.values(path[0])
	if err != nil {
		l.t.Fatal(err)
	}
	value, _, _ := unstructured.NestedFieldNoCopy(values, path[1:]...)
	return fmt.Sprint(value)
}

func TestTheOperatorsChoicesReachTheCharts(t *testing.T) {
	const outside = "database: {existing: {host: '2001:db8::5', port: 3307, username: dba, password: 'p@ss/w#r%d'}}\n" +
		"rabbitmq: {existing: {host: mq.example.test, username: boss, password: sesame-street}}\n"
	for name, test := range map[string]struct {
		settings string
		want     map[string]string
	}{
		"one node": {oneNodeCloud, map[string]string{
			"nova.pod.replicas.conductor": "1", "nova.conf.nova.DEFAULT.metadata_workers": "2",
			"placement.conf.placement_api_uwsgi.uwsgi.processes": "2", "neutron.conf.neutron.DEFAULT.l3_ha": "false",
			"glance.conf.glance.glance_store.rbd_store_replication": "1", "cinder.conf.ceph.pools.backup.replication": "1",
			"neutron.conf.policy.stand_in": "role:admin",
			"neutron.conf.auto_bridge_add": "<nil>", "nova.conf.nova.libvirt.virt_type": "<nil>",
		}},
		"three nodes": {threeNodeCloud, map[string]string{
			"nova.pod.replicas.conductor": "3", "nova.conf.nova.DEFAULT.metadata_workers": "8",
			"cinder.conf.ceph.pools.backup.replication": "3", "libvirt.conf.ceph.enabled": "true",
			"octavia.conf.octavia.controller_worker.amp_flavor_id": "octavia's flavor-id",
		}},
		"no Ceph": {cephlessCloud, map[string]string{
			"glance.storage": "pvc", "glance.pod.replicas.api": "1", "nova.conf.ceph.enabled": "false", "libvirt.conf.ceph.enabled": "false",
		}},
		"OVN on an interface": {oneNodeCloud + "network: {backend: ovn, externalInterface: eth1}\n", map[string]string{
			"ovn.conf.auto_bridge_add.br-ex": "eth1", "nova.network.backend": "[ovn]", "neutron.manifests.daemonset_l3_agent": "false",
		}},
		"outside servers": {oneNodeCloud + outside, map[string]string{
			"nova.endpoints.oslo_db_cell0.host_fqdn_override.default": "[2001:db8::5]", "nova.endpoints.oslo_db.port.mysql.default": "3307",
			"nova.endpoints.oslo_db.auth.admin.password": "p@ss/w#r%d", "heat.endpoints.oslo_messaging.auth.admin.username": "boss",
			"heat.endpoints.oslo_messaging.port.amqp.default": "5672",
		}},
		"no Keycloak": {oneNodeCloud + "stages: {keycloak: {enabled: false}}\n", map[string]string{
			"keystone.conf.ks_domains": "<nil>", "keystone.pod.mounts": "<nil>", "horizon.conf.horizon.local_settings.config.auth": "<nil>",
		}},
		"two domains": {oneNodeCloud + "cloud: {domains: [{name: staff}, {name: guests}]}\n", map[string]string{
			"keystone.conf.ks_domains.guests.keycloak.realm_name":                "guests",
			"horizon.conf.horizon.local_settings.config.auth.sso.initial_choice": "staff",
		}},
		"region, hostname and images": {
			oneNodeCloud + "region: north\nhostnames: {image: pictures.example.test}\nimages: {pullPolicy: Always, overrides: {nova_api: example.test/nova:1}}\n",
			map[string]string{
				"nova.endpoints.identity.auth.glance.username": "glance-north", "nova.endpoints.image.host_fqdn_override.public.host": "pictures.example.test",
				"nova.images.pull_policy": "Always", "nova.images.tags.nova_api": "example.test/nova:1",
			}},
		"OVN behind the node's gateway": {oneNodeCloud + "network: {backend: ovn}\n",
			map[string]string{"neutron.conf.neutron.ovn.dns_servers": "10.96.0.20"}},
		"the user's resolver address": {oneNodeCloud + "stages: {neutron-coredns: {values: {service: {clusterIP: 10.96.0.53}}}}\n",
			map[string]string{"neutron.conf.dhcp_agent.DEFAULT.dnsmasq_dns_servers": "10.96.0.53"}},
	} {
		t.Run(name, func(t *testing.T) {
			layer := layerOf(t, test.settings)
			for at, want := range test.want {
				if got := layer.setting(at); got != want {
					t.Errorf("%s is %s, want %s", at, got, want)
				}
			}
		})
	}
}

func TestTheGuestsResolverFollowsTheServiceRange(t *testing.T) {
	layer := layerOf(t, oneNodeCloud)
	layer.env.Facts.ServiceCIDR = netip.MustParsePrefix("172.30.0.0/16")
	for _, at := range []string{"neutron.conf.dhcp_agent.DEFAULT.dnsmasq_dns_servers", "neutron-coredns.service.clusterIP"} {
		if got := layer.setting(at); got != "172.30.0.20" {
			t.Errorf("%s is %s", at, got)
		}
	}
	layer.env.Facts.ServiceCIDR = netip.MustParsePrefix("172.30.0.0/28")
	if _, err := layer.values("neutron"); err == nil || !strings.Contains(err.Error(), "172.30.0.0/28") {
		t.Errorf("a range too small gave %v", err)
	}
}

func TestGuestsAreEmulatedOnlyByChoiceOrForWantOfKVM(t *testing.T) {
	for _, test := range []struct {
		settings string
		node     spec.Node
		want     string
	}{
		{"", spec.Node{Compute: true, NoKVM: true}, "qemu"},
		{"", spec.Node{Controller: true, NoKVM: true}, "<nil>"},
		{"host: {hypervisor: qemu}", spec.Node{Compute: true}, "qemu"},
		{"host: {hypervisor: kvm}", spec.Node{Compute: true, NoKVM: true}, "<nil>"},
	} {
		layer := layerOf(t, oneNodeCloud+test.settings)
		layer.env.Facts.Nodes = []spec.Node{test.node}
		if got := layer.setting("nova.conf.nova.libvirt.virt_type"); got != test.want {
			t.Errorf("%q on %+v gives %s, want %s", test.settings, test.node, got, test.want)
		}
	}
}

func TestComputeNodesWithAndWithoutKVMNeedAChoice(t *testing.T) {
	for settings, refused := range map[string]bool{"": true, "host: {hypervisor: qemu}": false, "host: {hypervisor: kvm}": false} {
		layer := layerOf(t, oneNodeCloud+settings)
		layer.env.Facts.Nodes = []spec.Node{{Name: "fast", Compute: true}, {Name: "slow", Compute: true, NoKVM: true}}
		if _, err := layer.values("nova"); (err != nil) != refused || refused && !strings.Contains(err.Error(), "but not slow:") {
			t.Errorf("%q gives %v", settings, err)
		}
	}
}

func TestCinderWithoutCephNeedsABackend(t *testing.T) {
	if _, err := layerOf(t, cephlessCloud+"stages: {cinder: {enabled: true}}").values("cinder"); err == nil {
		t.Error("Cinder was configured with nowhere to keep volumes")
	}
	layer := layerOf(t, cephlessCloud+"stages: {cinder: {enabled: true, values: {conf: {backends: {nas: {volume_driver: x}}}}}}")
	if got := layer.setting("cinder.manifests.job_storage_init"); got != "false" {
		t.Errorf("the Job that makes Ceph pools is %s", got)
	}
}

func TestKeystoneHasNoEdgeToKeycloak(t *testing.T) {
	keystone := layerOf(t, threeNodeCloud).stages["keystone"]
	edges := slices.Concat(keystone.Needs, keystone.Uses)
	for _, step := range keystone.Steps {
		edges = append(edges, step.Needs...)
	}
	if slices.Contains(edges, "keycloak") || !slices.Contains(edges, "percona") {
		t.Errorf("Keystone's edges are %v", edges)
	}
}

func TestOnlyAnUnconsentedInterfaceIsGuardedAndOnlyABareBridgeGetsNAT(t *testing.T) {
	for _, test := range []struct {
		network, guarded string
		gateway          bool
	}{
		{"{}", "", true},
		{"{backend: ovn}", "", true},
		{"{externalInterface: eth1}", "neutron", false},
		{"{externalInterface: eth1, backend: ovn}", "ovn", false},
		{"{externalInterface: eth0, attachPrimaryInterface: true}", "", false},
	} {
		layer := layerOf(t, oneNodeCloud+"network: "+test.network)
		for _, stage := range []string{"neutron", "ovn"} {
			chart, _ := layer.step(stage, stage)
			guarded := slices.ContainsFunc(chart.Patches, func(p config.Patch) bool { return strings.Contains(p.Patch, "interface-guard") })
			if guarded != (stage == test.guarded) {
				t.Errorf("network %s: %s is guarded: %t", test.network, stage, guarded)
			}
		}
		if _, gateway := layer.step("neutron", "gateway"); gateway != test.gateway {
			t.Errorf("network %s: there is a gateway: %t", test.network, gateway)
		}
	}
}
