package node

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/config"
)

// superAdminConf bypasses RBAC. admin.conf has no rights until kubeadm has bound them, through
// the very address that kube-vip needs rights to claim; so the first node uses this during init, and only then.
const superAdminConf = "/etc/kubernetes/super-admin.conf"

// awaitVIP asks through the address itself, which is gone while the first node's kube-vip is being replaced.
const awaitVIP = `for try in $(seq 100); do
	case $(kubectl --kubeconfig ` + adminConf + ` --request-timeout 20s get --raw ` +
	`/api/v1/namespaces/kube-system/pods/kube-vip-%s 2>&1) in
	*` + superAdminConf + `*) ;;
	*'"phase":"Running"'*) break ;;
	esac
	[ "$try" != 100 ] || { echo 'kube-vip does not serve the address: see its log in /var/log/pods' >&2; exit 1; }
	sleep 3
done`

func vipParts(m *machine) []part {
	p := vipPart(m, adminConf)
	p.activate = fmt.Sprintf(awaitVIP, m.Name)
	return []part{p}
}

func vipPart(m *machine, kubeconfig string) part {
	k := m.cfg.Kubernetes
	manifest, err := yaml.Marshal(vipPod(k, cmp.Or(k.VIPInterface, m.interfaces[m.Address]), kubeconfig))
	return part{
		name: "kube-vip", unwanted: k.VIP == "" || !m.Has(config.RoleController), problem: err,
		files:   []file{{path: "/etc/kubernetes/manifests/kube-vip.yaml", content: header + string(manifest)}},
		summary: "have kube-vip serve " + k.VIP + " with " + kubeconfig,
	}
}

func vipPod(k config.Kubernetes, device, kubeconfig string) corev1.Pod {
	var env []corev1.EnvVar
	for _, setting := range [][2]string{
		{"address", k.VIP}, {"port", apiPort[1:]}, {"vip_cidr", "32"}, {"vip_interface", device}, {"vip_arp", "true"},
		{"cp_enable", "true"}, {"cp_namespace", metav1.NamespaceSystem},
		{"vip_leaderelection", "true"}, {"vip_leasename", "plndr-cp-lock"},
		{"vip_leaseduration", "15"}, {"vip_renewdeadline", "10"}, {"vip_retryperiod", "2"},
	} {
		env = append(env, corev1.EnvVar{Name: setting[0], Value: setting[1]})
	}
	return corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: "kube-vip", Namespace: metav1.NamespaceSystem},
		Spec: corev1.PodSpec{
			HostNetwork: true, PriorityClassName: "system-node-critical",
			// kube-vip elects its leader through the API server of its own node.
			HostAliases: []corev1.HostAlias{{IP: "127.0.0.1", Hostnames: []string{"kubernetes"}}},
			Containers: []corev1.Container{{
				Name: "kube-vip", Image: k.VIPImage, Args: []string{"manager"}, Env: env,
				SecurityContext: &corev1.SecurityContext{
					Capabilities: &corev1.Capabilities{Add: []corev1.Capability{"NET_ADMIN", "NET_RAW"}},
				},
				VolumeMounts: []corev1.VolumeMount{{Name: "kubeconfig", MountPath: adminConf, ReadOnly: true}},
			}},
			// Without the type, a file that is not there yet would be made as a folder.
			Volumes: []corev1.Volume{{Name: "kubeconfig", VolumeSource: corev1.VolumeSource{
				HostPath: &corev1.HostPathVolumeSource{Path: kubeconfig, Type: new(corev1.HostPathFile)},
			}}},
		},
	}
}
