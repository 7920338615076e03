package atmosphere

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
)

func TestTheClustersOwnObjectsAreRespected(t *testing.T) {
	client, err := kube.New(sandboxtest.Start(t, sandbox.Options{Bare: true}).Config)
	if err != nil {
		t.Fatal(err)
	}
	layer := layerOf(t, "profile: aio\nhostnames: {identity: login.example.test}\nstages: {keycloak: {enabled: false}}")
	var notices []string
	layer.env.Cluster, layer.env.Notice = client, func(text string) { notices = append(notices, text) }
	configMaps := client.Core.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	create := func(t *testing.T, name, key, value string) {
		file := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{key: value}}
		if _, err := configMaps.Create(t.Context(), file, metav1.CreateOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	converge := func(t *testing.T, stage, name string) {
		step, _ := layer.step(stage, name)
		if pending, err := step.Action.Pending(t.Context(), layer.env); err != nil || len(pending) == 0 {
			t.Fatalf("before: pending %v, %v", pending, err)
		}
		if err := step.Action.Run(t.Context(), layer.env); err != nil {
			t.Fatal(err)
		}
		if pending, err := step.Action.Pending(t.Context(), layer.env); err != nil || len(pending) > 0 {
			t.Fatalf("after: pending %v, %v", pending, err)
		}
	}

	t.Run("a node gains its role's labels and loses none", func(t *testing.T) {
		nodes := client.Core.CoreV1().Nodes()
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "one", Labels: map[string]string{spec.ComputeLabel: "enabled"}}}
		if _, err := nodes.Create(t.Context(), node, metav1.CreateOptions{}); err != nil {
			t.Fatal(err)
		}
		layer.env.Facts.Nodes = []spec.Node{{Name: "one", Controller: true}}
		converge(t, "node-labels", "labels")
		node, err := nodes.Get(t.Context(), "one", metav1.GetOptions{})
		if err != nil || !maps.Equal(node.Labels, roleLabels(spec.Node{Controller: true, Compute: true})) {
			t.Errorf("got %v, %v", node.Labels, err)
		}
	})

	t.Run("CoreDNS learns the names that are served, and its absence is reported", func(t *testing.T) {
		step, _ := layer.step("ingress-nginx", "public-names")
		if pending, err := step.Action.Pending(t.Context(), layer.env); err != nil || len(pending) > 0 || len(notices) != 1 {
			t.Fatalf("without CoreDNS: pending %v, %v, notices %v", pending, err, notices)
		}
		create(t, "coredns", "Corefile", ".:53 {\n  kubernetes cluster.local\n}\n")
		converge(t, "ingress-nginx", "public-names")
		live, err := liveConfigMap(t.Context(), layer.env, metav1.NamespaceSystem, "coredns")
		if corefile := live["Corefile"]; err != nil || !strings.Contains(corefile, " login.example.test ") || strings.Contains(corefile, "keycloak") {
			t.Errorf("got %v and\n%s", err, corefile)
		}
	})

	t.Run("pods keep their range", func(t *testing.T) {
		expect := func(want string) {
			if got := layer.setting("cilium.ipam.operator.clusterPoolIPv4PodCIDRList"); got != fmt.Sprint([]string{want}) {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		expect("10.244.0.0/16")
		create(t, "kubeadm-config", "ClusterConfiguration", "networking: {podSubnet: '2001:db8::/56,10.1.0.0/16'}")
		expect("10.1.0.0/16")
		create(t, "cilium-config", "cluster-pool-ipv4-cidr", "10.0.0.0/8")
		expect("10.0.0.0/8")
	})
}
