package manifests

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/kube"
)

// InTheWay reports whether an old object holds something that one of the wanted needs for itself,
// so that it must go before they come.
func InTheWay(old Object, wanted []Object) bool {
	held := exclusivesOf(old)
	return len(held) > 0 && slices.ContainsFunc(wanted, func(object Object) bool {
		return slices.ContainsFunc(exclusivesOf(object), func(needed string) bool { return slices.Contains(held, needed) })
	})
}

// exclusivesOf names what an object takes that no other can have meanwhile.
func exclusivesOf(object Object) []string {
	ref := kube.RefOf(object)
	switch {
	case ref.Is("Service"):
		return addressesOf(typedAt[corev1.ServiceSpec](object, "spec"))
	case ref.Is("Ingress"):
		return routesOf(typedAt[networkingv1.IngressSpec](object, "spec"))
	case ref.Is("Deployment", "StatefulSet", "DaemonSet"):
		return placesOf(ref.Namespace, typedAt[corev1.PodTemplateSpec](object, "spec", "template"))
	case ref.Is("PriorityClass") && object.Object["globalDefault"] == true:
		return []string{"the default priority"}
	}
	return nil
}

// typedAt reads a part of an object. What does not fit the type is the server's to refuse.
func typedAt[T any](object Object, path ...string) (typed T) {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	fields, _ := value.(map[string]any)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &typed)
	return typed
}

func addressesOf(service corev1.ServiceSpec) (held []string) {
	for _, address := range append([]string{service.ClusterIP, service.LoadBalancerIP}, service.ExternalIPs...) {
		if address != "" && address != corev1.ClusterIPNone {
			held = append(held, "address "+address)
		}
	}
	for _, port := range append(service.Ports, corev1.ServicePort{NodePort: service.HealthCheckNodePort}) {
		if port.NodePort != 0 {
			held = append(held, fmt.Sprint("node port ", port.NodePort))
		}
	}
	return held
}

func routesOf(ingress networkingv1.IngressSpec) (held []string) {
	for _, rule := range ingress.Rules {
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			held = append(held, "route "+rule.Host+path.Path)
		}
	}
	return held
}

func placesOf(namespace string, pod corev1.PodTemplateSpec) (held []string) {
	for _, container := range pod.Spec.Containers {
		if pod.Spec.HostNetwork {
			// Two of one agent on a node fight over its ports and devices, declared or not.
			held = append(held, "agent "+container.Name)
		}
		for _, port := range container.Ports {
			if pod.Spec.HostNetwork {
				port.HostPort = port.ContainerPort
			}
			if port.HostPort != 0 {
				held = append(held, fmt.Sprint("host port ", port.HostPort))
			}
		}
	}
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			held = append(held, "claim "+namespace+"/"+claim.ClaimName)
		}
	}
	apart := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}).PodAntiAffinity
	for _, term := range ptr.Deref(apart, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution {
		held = append(held, "a place apart from "+term.LabelSelector.String())
	}
	return held
}
