package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// image is one name in the lab's registry. All have the same layers, and differ in how they start.
type image struct {
	// name is the last part of the repository that the catalogue pins.
	name    string
	user    string
	program string
}

func images() []image {
	const root, nobody = "0", "65532"
	all := []image{
		// Real programs.
		{"coredns", root, "coredns"},
		{"rabbitmq", root, "rabbitmq-server"},
		{"cert-manager-controller", nobody, "cert-manager-controller"},
		{"cert-manager-webhook", nobody, "cert-manager-webhook"},
		{"cert-manager-cainjector", nobody, "cert-manager-cainjector"},
		{"cert-manager-startupapicheck", nobody, "cert-manager-startupapicheck"},
		{"openstack-resource-controller", nobody, "orc"},
		{"cluster-api-controller", nobody, "capi-core"},
		{"kubeadm-bootstrap-controller", nobody, "capi-bootstrap"},
		{"kubeadm-control-plane-controller", nobody, "capi-control-plane"},
		{"cluster-operator", nobody, "rabbitmq-operator"},
		// Stand-ins.
		{"pause", root, "pause"},
		{"controller", root, ""},
		{"kube-webhook-certgen", nobody, "standin kube-webhook-certgen"},
		{"libvirt-tls-sidecar", root, "standin libvirt-tls-sidecar"},
		{"secretgen-controller", nobody, "standin secretgen-controller"},
		{"capi-openstack-controller", nobody, "standin webhook :9440"},
		{"messaging-topology-operator", nobody, "standin webhook :8080"},
		{"defaultbackend-amd64", nobody, "standin answer :8080"},
		{"prometheus-libvirt-exporter", nobody, "standin answer :9177"},
		{"magnum-cluster-api-registry", nobody, "standin answer :5000"},
	}
	// The pods of these name their command.
	for _, name := range []string{
		"keystone", "barbican", "glance", "cinder", "placement", "nova", "nova-ssh", "neutron", "heat", "horizon",
		"octavia", "magnum", "manila", "designate", "libvirtd", "openvswitch", "ovn", "memcached", "kubectl",
		"kubernetes-entrypoint", "local-path-provisioner", "memcached-exporter", "vector", "busybox",
	} {
		all = append(all, image{name: name, user: root})
	}
	return all
}

// publishImages writes the tables from which the registry serves the cache's layers.
func (l *Lab) publishImages() error {
	layers := []string{"openstack", "operators", "standins", "adaptations"}
	dir := filepath.Join(l.Dir, "registry")
	if err := emptyFolder(dir); err != nil {
		return err
	}
	var digests, table strings.Builder
	for _, layer := range layers {
		digest, err := os.ReadFile(filepath.Join(l.Cache, layer, "layer.sha256"))
		if err != nil {
			return err
		}
		if err := os.Symlink("../cache/"+layer+"/layer.tar", filepath.Join(dir, layer+".tar")); err != nil {
			return err
		}
		fmt.Fprintf(&digests, "%s %s.tar\n", strings.TrimSpace(string(digest)), layer)
	}
	for _, i := range images() {
		fmt.Fprintln(&table, i.name, strings.Join(layers, ","), i.user, i.program)
	}
	if err := l.Write("registry/digests", digests.String()); err != nil {
		return err
	}
	return l.Write("registry/images", table.String())
}
