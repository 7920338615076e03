package atmosphere

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

func stagesOf(settings string) ([]spec.Stage, error) {
	cfg, err := config.Parse("test.yaml", []byte("apiVersion: stackctl/v1\nkind: Stack\ndomain: cloud.example.test\n"+settings), Names())
	if err != nil {
		return nil, err
	}
	return Stages(cfg)
}

func graphOf(declared []spec.Stage) (*stages.Graph, error) {
	var nodes []stages.Stage
	for _, stage := range declared {
		node := stages.Stage{Name: stage.Name, Needs: stage.Needs, Uses: stage.Uses}
		for _, step := range stage.Steps {
			node.Later = append(node.Later, step.Needs...)
		}
		nodes = append(nodes, node)
	}
	return stages.New(nodes)
}

const (
	rookStorage     = "storage: {ceph: {devices: [/dev/vdb]}}\n"
	existingStorage = "storage: {existingCeph: {fsid: 00000000-0000-4000-8000-000000000000, monitors: [192.0.2.11], adminKey: QVFE}}\n"
	outsideServers  = "database: {existing: {host: db.example.test, username: root, password: secret}}\n" +
		"rabbitmq: {existing: {host: mq.example.test, username: admin, password: secret}}\n"
	haProfile = "profile: ha\nnetwork: {vip: 192.0.2.10}\n"
)

func TestChoicesDecideWhichStagesExist(t *testing.T) {
	for name, test := range map[string]struct{ settings, on, off string }{
		"aio with Rook":                      {"profile: aio\n" + rookStorage, "rook-ceph ceph object-store cinder neutron-coredns", "keepalived ovn designate ironic"},
		"no storage":                         {"profile: aio\nstorage: {none: true}", "glance nova magnum", "rook-ceph ceph object-store cinder staffeln octavia manila"},
		"a VIP":                              {haProfile + rookStorage, "keepalived", ""},
		"OVN":                                {"profile: aio\nnetwork: {backend: ovn}", "ovn neutron-coredns", ""},
		"OVN beside a real router":           {"profile: aio\nnetwork: {backend: ovn, externalInterface: eth1}", "ovn", "neutron-coredns"},
		"outside servers":                    {"profile: aio\n" + outsideServers, "keystone keycloak", "percona percona-operator rabbitmq-operator"},
		"an existing CNI and class":          {"profile: aio\nstorage: {claims: {class: fast}}\nstages: {cilium: {enabled: false}}", "percona loki", "cilium csi"},
		"no Keycloak":                        {"profile: aio\nstages: {keycloak: {enabled: false}}", "keystone horizon kube-prometheus-stack", "keycloak"},
		"no Prometheus":                      {"profile: aio\nstages: {kube-prometheus-stack: {enabled: false}}", "pushgateway smartctl-exporter", ""},
		"CAPO with its own Image controller": {"profile: aio\nstages: {cluster-api: {version: v1.9.6}}", "cluster-api magnum", "orc"},
		"profile none":                       {"profile: none", "", strings.Join(Names(), " ")},
		"one stage of profile none":          {"profile: none\nstages: {cert-manager: {enabled: true}}", "node-labels cert-manager", "cilium keystone"},
	} {
		t.Run(name, func(t *testing.T) {
			layer := layerOf(t, test.settings)
			for _, stage := range strings.Fields(test.on + " " + test.off) {
				if _, got := layer.stages[stage]; got != slices.Contains(strings.Fields(test.on), stage) {
					t.Errorf("%s exists: %v", stage, got)
				}
			}
		})
	}
}

func TestContradictoryChoicesAreRefusedByName(t *testing.T) {
	for settings, want := range map[string]string{
		"stages: {cert-manager: {enabled: false}}":                                             "stage cluster-issuer needs cert-manager, which is off",
		"stages: {orc: {enabled: false}}":                                                      "stage cluster-api needs orc, which is off",
		"stages: {percona: {enabled: false}}":                                                  "stage keystone needs percona, which is off",
		"stages: {secretgen: {enabled: false}}":                                                "stage kube-prometheus-stack needs secretgen",
		"stages: {keepalived: {enabled: true}}":                                                "stages.keepalived: cannot be enabled because network.vip is not set",
		"stages: {orc: {version: v2.3.0}}":                                                     "v2.3.0 is not among the pinned versions v2.2.0, v2.6.0",
		"stages: {loki: {version: v7.0.0}}":                                                    "stages.loki.version: this stage has one pinned version",
		"hostnames: {keystone: id.example.test}":                                               "hostnames.keystone: unknown key",
		"hostnames: {image: volume.cloud.example.test}":                                        "image and volume are both volume.cloud.example.test",
		"images: {overrides: {keystone: example.test/keystone:1}}":                             "images.overrides.keystone: no built-in stage",
		"images: {overrides: {cert_manager_controller: example.test/controller:v1.12.0}}":      "v1.12.0 does not belong",
		"images: {overrides: {cert_manager_controller: example.test/controller:latest}}":       "the tag must show the version",
		"images: {overrides: {keycloak: example.test/keycloak:26.0.1}}":                        "tested with 24 only",
		"images: {overrides: {openstack_resource_controller: example.test/controller:v2.6.0}}": "tested with 2.2.0 only",
		"stages: {keycloak: {values: {image: {tag: 26.0.1}}}}":                                 "stages.keycloak.values.image.tag",
	} {
		if _, err := stagesOf("profile: aio\n" + settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

func TestAnyAcceptedChoiceGivesAWholeGraphOnLabelledNodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(label string, options ...string) string { return rapid.SampledFrom(options).Draw(t, label) }
		settings := pick("profile", "profile: aio\n", "profile: aio\nnetwork: {backend: ovn}\n", haProfile) +
			pick("storage", rookStorage, existingStorage, "storage: {none: true}\n") + pick("servers", "", outsideServers)
		flipped := pick("stage", Names()[1:]...)
		declared, err := stagesOf(settings + fmt.Sprintf("stages: {%s: {enabled: %s}}", flipped, pick("enabled", "true", "false")))
		if err != nil {
			if !strings.Contains(err.Error(), flipped) {
				t.Fatalf("the refusal does not name %s: %v", flipped, err)
			}
			return
		}
		graph, err := graphOf(declared)
		if err != nil {
			t.Fatal(err)
		}
		for _, stage := range declared {
			if !graph.Reach(func(s stages.Stage) []string { return s.Needs }, stage.Name)["node-labels"] {
				t.Errorf("%s may start before the nodes are labelled", stage.Name)
			}
		}
	})
}

func TestEveryNameIsDeclaredOnce(t *testing.T) {
	c, err := newCatalogue(layerOf(t, "profile: aio").env.Config)
	if err != nil {
		t.Fatal(err)
	}
	var declared []string
	for _, stage := range slices.Concat(c.platformStages(), c.openStackStages()) {
		declared = append(declared, stage.Name)
	}
	if got, want := slices.Sorted(slices.Values(declared)), slices.Sorted(slices.Values(Names())); !slices.Equal(got, want) {
		t.Errorf("declared %v, named %v", got, want)
	}
}
