package sandbox

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/stackctl/stackctl/internal/sandbox/controlplane"
	"github.com/stackctl/stackctl/internal/sandbox/operators"
)

const kubeProxy = "kube-proxy"

// createAddOns leaves what kubeadm leaves: kube-proxy, CoreDNS behind kube-dns, and the cluster's settings.
func createAddOns(ctx context.Context, client kubernetes.Interface, options Options) error {
	const system = metav1.NamespaceSystem
	create := metav1.CreateOptions{}
	workload := func(app, container string) (*metav1.LabelSelector, corev1.PodTemplateSpec) {
		labels := map[string]string{"k8s-app": app}
		return &metav1.LabelSelector{MatchLabels: labels}, corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec: corev1.PodSpec{
				ServiceAccountName: container, NodeSelector: map[string]string{corev1.LabelOSStable: "linux"},
				Containers: []corev1.Container{{Name: container, Image: "simulated/" + container}},
			},
		}
	}
	var errs [8]error
	for i, name := range []string{kubeProxy, "coredns"} {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, errs[i] = client.CoreV1().ServiceAccounts(system).Create(ctx, account, create)
	}

	selector, template := workload(kubeProxy, kubeProxy)
	template.Spec.HostNetwork, template.Spec.Tolerations = true, []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	_, errs[2] = client.AppsV1().DaemonSets(system).Create(ctx, &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: kubeProxy, Labels: template.Labels},
		Spec:       appsv1.DaemonSetSpec{Selector: selector, Template: template},
	}, create)

	selector, template = workload("kube-dns", "coredns")
	_, errs[3] = client.AppsV1().Deployments(system).Create(ctx, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "coredns", Labels: template.Labels},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(2)), Selector: selector, Template: template},
	}, create)
	_, errs[4] = client.CoreV1().Services(system).Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "kube-dns", Labels: template.Labels},
		Spec: corev1.ServiceSpec{ClusterIP: "10.96.0.10", Selector: template.Labels, Ports: []corev1.ServicePort{
			{Name: "dns", Port: 53, Protocol: corev1.ProtocolUDP}, {Name: "dns-tcp", Port: 53}, {Name: "metrics", Port: 9153},
		}},
	}, create)
	_, errs[5] = client.CoreV1().ConfigMaps(system).Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "kubeadm-config"},
		Data: map[string]string{"ClusterConfiguration": "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n" +
			"networking:\n  dnsDomain: cluster.local\n  serviceSubnet: " + controlplane.ServiceCIDR + "\n"},
	}, create)
	_, errs[7] = client.CoreV1().ConfigMaps(system).Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "coredns"},
		Data: map[string]string{
			"Corefile": ".:53 {\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n    reload\n}\n",
		},
	}, create)
	if options.StorageClass != "" {
		_, errs[6] = client.StorageV1().StorageClasses().Create(ctx, &storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{
				Name:        options.StorageClass,
				Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
			},
			Provisioner: operators.BuiltInProvisioner,
		}, create)
	}
	return errors.Join(errs[:]...)
}
