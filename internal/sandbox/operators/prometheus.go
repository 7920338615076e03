package operators

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// monitoringServer runs a Prometheus or an Alertmanager, whose resources have one shape.
func monitoringServer(s *subject) (fields, error) {
	kind := strings.ToLower(s.GetKind())
	name := kind + "-" + s.GetName()
	port := map[string]int32{"prometheus": 9090, "alertmanager": 9093}[kind]
	selector := map[string]string{"app.kubernetes.io/name": kind}
	ports := map[string]int32{"http-web": port}
	if err := s.keepService(kind+"-operated", corev1.ClusterIPNone, selector, ports); err != nil {
		return nil, err
	}
	wanted := servers{
		name: name, replicas: s.count("spec.replicas", 1), pod: s.monitoringPod(kind, port),
		labels: map[string]string{
			"app.kubernetes.io/name": kind, "app.kubernetes.io/instance": s.GetName(),
			"operator.prometheus.io/name": s.GetName(), kind: s.GetName(),
		},
	}
	volume := decode[*corev1.PersistentVolumeClaimSpec](s.Unstructured, "spec.storage.volumeClaimTemplate.spec")
	if volume != nil {
		wanted.claims = claim(metav1.ObjectMeta{Name: name + "-db"}, *volume)
	}
	ready, rolledOut, err := s.run(wanted)
	return fields{
		"paused": false, "replicas": int64(wanted.replicas), "updatedReplicas": int64(wanted.replicas),
		"availableReplicas": int64(ready), "unavailableReplicas": int64(max(0, wanted.replicas-ready)),
		"conditions": []any{
			s.observed(s.condition("Available", rolledOut, "PodsCounted",
				fmt.Sprintf("%d of %d pods are ready", ready, wanted.replicas))),
			s.observed(s.condition("Reconciled", true, "", "")),
		},
	}, err
}

func (s *subject) monitoringPod(kind string, port int32) corev1.PodSpec {
	pod := s.podAt("spec", kind, cmp.Or(s.text("spec.image"), "prometheus/"+kind))
	pod.ServiceAccountName = s.text("spec.serviceAccountName")
	pod.Containers[0].Ports = []corev1.ContainerPort{{Name: "http-web", ContainerPort: port}}
	pod.Volumes = decode[[]corev1.Volume](s.Unstructured, "spec.volumes")
	for _, secret := range decode[[]string](s.Unstructured, "spec.secrets") {
		pod.Volumes = append(pod.Volumes, secretVolume(secret))
	}
	// A container without an image only patches one of the operator's, and so may a mount name one of its volumes.
	for _, sidecar := range decode[[]corev1.Container](s.Unstructured, "spec.containers") {
		if sidecar.Image != "" && !slices.Contains([]string{kind, "config-reloader"}, sidecar.Name) {
			sidecar.VolumeMounts = nil
			pod.Containers = append(pod.Containers, sidecar)
		}
	}
	return pod
}
