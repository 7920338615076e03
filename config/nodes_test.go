package config_test

import (
	"strings"
	"testing"

	"github.com/stackctl/stackctl/config"
)

func parseNodes(text string) (*config.Stack, error) {
	return config.Parse("nodes.yaml", []byte("apiVersion: stackctl/v1\nkind: Stack\ndomain: cloud.example.test\n"+text), nil)
}

func TestANodeIsReachedOverSSHUnlessItIsCalledLocal(t *testing.T) {
	cfg, err := parseNodes("nodes: [{name: a, address: 192.0.2.1}]\nimages: {prefix: mirror.example.test/}\nkubernetes: {version: v1.34}")
	if err != nil {
		t.Fatal(err)
	}
	node := cfg.Nodes[0]
	if want := (config.SSH{Host: "192.0.2.1", Port: 22, User: "root"}); node.Local || node.SSH != want || !node.Has(config.RoleCompute) {
		t.Errorf("node = %+v", node)
	}
	if k := cfg.Kubernetes; k.Version != config.DefaultKubernetesVersion || k.ImageRepository != "mirror.example.test/registry.k8s.io" {
		t.Errorf("kubernetes = %+v", k)
	}
}

func TestMistakesInNodeSettingsAreNamed(t *testing.T) {
	const one = "nodes: [{name: a, address: 192.0.2.1}]\n"
	for text, want := range map[string]string{
		"nodes: [{name: A, address: 192.0.2.1}]":                                "nodes[0].name",
		"nodes: [{name: a, address: 127.0.0.1}]":                                "nodes[0].address",
		"nodes: [{name: a, address: 192.0.2.1, roles: [compute]}]":              "needs the role controller",
		"nodes: [{name: a, address: 192.0.2.1, local: true, ssh: {user: b}}]":   "not both",
		"nodes: [{name: a, address: 192.0.2.1}, {name: a, address: 192.0.2.2}]": "listed twice",
		"nodes: [{name: a, address: 192.0.2.1}, {name: b, address: 192.0.2.2}]": "kubernetes.vip: is required",
		one + "kubernetes: {podCIDR: 10.0.0.0/8}":                               "overlaps the Service range",
		one + "kubernetes: {version: 1.28.13}":                                  "kubernetes.version",
		one + "host: {files: {kublet: {path: x}}}":                              `did you mean "kubelet"`,
		one + "host: {registries: {../etc: {}}}":                                "must be a registry's host",
		one + "host: {registries: {ghcr.io: {username: a}}}":                    "together",
	} {
		if _, err := parseNodes(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}
