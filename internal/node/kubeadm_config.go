package node

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

const (
	apiPort  = ":6443"
	tokenTTL = "30m"
	tls13    = "VersionTLS13"
)

// document is a part of a YAML file for kubeadm, whose Go types cannot be imported.
type document = map[string]any

// invitation lets one more node join.
type invitation struct{ endpoint, token, caHash, certificateKey string }

func initConfig(m *machine) (string, error) {
	k := m.cfg.Kubernetes
	tags := tagsFor(k.Version)
	// Prometheus scrapes the controller manager and the scheduler, with a token, from another node.
	scraped := map[string]string{"bind-address": "0.0.0.0", "tls-min-version": tls13}
	// It scrapes etcd's metrics port, which serves no data, so that it needs no client certificate.
	etcd := map[string]string{"tls-min-version": "TLS1.3", "listen-metrics-urls": "http://0.0.0.0:2381"}
	return encode(nodeConfig(m, "InitConfiguration", document{
		"localAPIEndpoint": document{"advertiseAddress": m.Address},
		"bootstrapTokens":  []document{{"ttl": tokenTTL}},
	}), document{
		"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration",
		"kubernetesVersion":    "v" + k.Version,
		"controlPlaneEndpoint": cmp.Or(k.VIP, m.Address) + apiPort,
		"imageRepository":      k.ImageRepository,
		"networking":           document{"podSubnet": k.PodCIDR, "serviceSubnet": k.ServiceCIDR},
		"dns":                  document{"imageRepository": k.ImageRepository + "/coredns", "imageTag": tags.coreDNS},
		"etcd":                 document{"local": document{"imageTag": tags.etcd, "extraArgs": flags(etcd, nil)}},
		"apiServer": document{
			"extraArgs": flags(map[string]string{"tls-min-version": tls13}, k.ExtraArgs.APIServer),
		},
		"controllerManager": document{"extraArgs": flags(scraped, k.ExtraArgs.ControllerManager)},
		"scheduler":         document{"extraArgs": flags(scraped, k.ExtraArgs.Scheduler)},
	}, document{
		"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
		"cgroupDriver": "systemd", "tlsMinVersion": tls13, "maxPods": k.MaxPods,
		// One pull at a time would queue a small image behind every large one.
		"serializeImagePulls": false, "maxParallelImagePulls": 5,
	}, document{
		"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration",
		"metricsBindAddress": "0.0.0.0:10249",
	})
}

func joinConfig(m *machine, to invitation) (string, error) {
	fields := document{"discovery": document{"bootstrapToken": document{
		"apiServerEndpoint": to.endpoint, "token": to.token, "caCertHashes": []string{to.caHash},
	}}}
	if m.Has(config.RoleController) {
		fields["controlPlane"] = document{
			"localAPIEndpoint": document{"advertiseAddress": m.Address},
			"certificateKey":   to.certificateKey,
		}
	}
	return encode(nodeConfig(m, "JoinConfiguration", fields))
}

// nodeConfig adds what init and join have in common.
func nodeConfig(m *machine, kind string, fields document) document {
	kubelet := map[string]string{"node-ip": m.Address}
	// Otherwise a node inherits the path of systemd-resolved's file from a first controller that runs it.
	if !m.active("systemd-resolved.service") {
		kubelet["resolv-conf"] = "/etc/resolv.conf"
	}
	if !m.kvm {
		kubelet["node-labels"] = spec.NoKVMLabel + "=true"
	}
	fields["apiVersion"], fields["kind"] = "kubeadm.k8s.io/v1beta4", kind
	if len(m.cfg.Kubernetes.Patches) > 0 {
		fields["patches"] = document{"directory": patchDir}
	}
	fields["timeouts"] = document{"controlPlaneComponentHealthCheck": "10m", "kubernetesAPICall": "3m"}
	fields["nodeRegistration"] = document{
		"name": m.Name, "criSocket": criSocket,
		"taints":           []string{}, // Controllers run OpenStack's control plane too.
		"kubeletExtraArgs": flags(kubelet, m.cfg.Kubernetes.ExtraArgs.Kubelet),
		"imagePullPolicy":  cmp.Or(m.cfg.Images.PullPolicy, "IfNotPresent"),
		// A disk of etcd's own holds lost+found. Our preflight has looked for etcd's data.
		"ignorePreflightErrors": []string{"DirAvailable--var-lib-etcd"},
	}
	return fields
}

const patchDir = "/etc/stackctl/patches"

func patchParts(m *machine) []part {
	patches := m.cfg.Kubernetes.Patches
	p := part{name: "patches", summary: "keep kubeadm's patches in " + patchDir}
	p.unwanted = m.joined() || len(patches) == 0 && len(m.journal[p.name]) == 0
	for _, target := range slices.Sorted(maps.Keys(patches)) {
		content, err := encode(patches[target])
		p.files = append(p.files, file{path: patchDir + "/" + target + ".yaml", content: content})
		p.problem = cmp.Or(p.problem, err)
	}
	return []part{p}
}

func flags(ours, users map[string]string) []document {
	merged := maps.Clone(ours)
	maps.Copy(merged, users)
	var list []document
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		list = append(list, document{"name": name, "value": merged[name]})
	}
	return list
}

func encode(documents ...document) (string, error) {
	texts := make([]string, len(documents))
	for i, fields := range documents {
		data, err := yaml.Marshal(fields)
		if err != nil {
			return "", err
		}
		texts[i] = string(data)
	}
	return header + strings.Join(texts, "---\n"), nil
}
