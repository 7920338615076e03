package operators

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const specDigest = "sandbox.stackctl/spec"

// created accepts an object that the watch has yet to show.
func created[T any](_ T, err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func digest(value any) string {
	encoded, _ := json.Marshal(value)
	return fmt.Sprintf("%x", sha256.Sum256(encoded))[:32]
}

// keepSecret creates a Secret unless it exists.
func keepSecret(ctx context.Context, w *world.World, v *world.View, secret *corev1.Secret) error {
	if w.Secrets.Get(v, secret.Namespace, secret.Name) != nil {
		return nil
	}
	return created(w.Core.CoreV1().Secrets(secret.Namespace).Create(ctx, secret, metav1.CreateOptions{}))
}

func (s *subject) keepSecret(meta metav1.ObjectMeta, kind corev1.SecretType, data map[string]string) error {
	return keepSecret(s.ctx, s.world, s.view, &corev1.Secret{ObjectMeta: meta, Type: kind, StringData: data})
}

// putSecret creates a Secret, or sets the given keys and annotations in the one that exists.
func (s *subject) putSecret(secret *corev1.Secret) error {
	secrets := s.world.Core.CoreV1().Secrets(secret.Namespace)
	current := s.secret(secret.Name)
	if current == nil {
		return created(secrets.Create(s.ctx, secret, metav1.CreateOptions{}))
	}
	for key, value := range secret.StringData {
		if string(current.Data[key]) != value {
			update := current.DeepCopy()
			update.StringData = secret.StringData
			for name, text := range secret.Annotations {
				metav1.SetMetaDataAnnotation(&update.ObjectMeta, name, text)
			}
			_, err := secrets.Update(s.ctx, update, metav1.UpdateOptions{})
			return err
		}
	}
	return nil
}

func (s *subject) secret(name string) *corev1.Secret {
	return s.world.Secrets.Get(s.view, s.GetNamespace(), name)
}

func (s *subject) keepConfigMap(name string, data map[string]string) error {
	if s.world.ConfigMaps.Get(s.view, s.GetNamespace(), name) != nil {
		return nil
	}
	configMap := &corev1.ConfigMap{ObjectMeta: s.owned(name), Data: data}
	return created(s.world.Core.CoreV1().ConfigMaps(s.GetNamespace()).Create(s.ctx, configMap, metav1.CreateOptions{}))
}

// keepService creates a Service unless it exists. clusterIP is "None" or empty.
func (s *subject) keepService(name, clusterIP string, selector map[string]string, ports map[string]int32) error {
	if s.world.Services.Get(s.view, s.GetNamespace(), name) != nil {
		return nil
	}
	service := &corev1.Service{
		ObjectMeta: s.owned(name),
		Spec:       corev1.ServiceSpec{ClusterIP: clusterIP, Selector: selector},
	}
	service.Labels = selector
	for _, port := range slices.Sorted(maps.Keys(ports)) {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: port, Port: ports[port]})
	}
	return created(s.world.Core.CoreV1().Services(s.GetNamespace()).Create(s.ctx, service, metav1.CreateOptions{}))
}

// servers are pods that an operator runs. The simulation runs them all as StatefulSets.
type servers struct {
	name     string
	labels   map[string]string
	replicas int32
	// policy is Parallel unless it is set.
	policy appsv1.PodManagementPolicyType
	// annotations are the pods'.
	annotations map[string]string
	pod         corev1.PodSpec
	claims      []corev1.PersistentVolumeClaim
}

// podAt is a pod of one container, placed and sized by the usual fields under a path of the subject.
func (s *subject) podAt(path, container, image string) corev1.PodSpec {
	return corev1.PodSpec{
		NodeSelector: decode[map[string]string](s.Unstructured, path+".nodeSelector"),
		Affinity:     decode[*corev1.Affinity](s.Unstructured, path+".affinity"),
		Tolerations:  decode[[]corev1.Toleration](s.Unstructured, path+".tolerations"),
		Containers: []corev1.Container{{
			Name: container, Image: image, Resources: decode[corev1.ResourceRequirements](s.Unstructured, path+".resources"),
		}},
	}
}

// run keeps the servers running. It returns how many are ready, and whether all are as specified.
func (s *subject) run(wanted servers) (ready int32, rolledOut bool, err error) {
	set := &appsv1.StatefulSet{ObjectMeta: s.owned(wanted.name), Spec: appsv1.StatefulSetSpec{
		Replicas:            &wanted.replicas,
		ServiceName:         wanted.name,
		PodManagementPolicy: cmp.Or(wanted.policy, appsv1.ParallelPodManagement),
		Selector:            &metav1.LabelSelector{MatchLabels: wanted.labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: wanted.labels, Annotations: wanted.annotations},
			Spec:       wanted.pod,
		},
		VolumeClaimTemplates: wanted.claims,
	}}
	set.Labels, set.Annotations = wanted.labels, map[string]string{specDigest: digest(set.Spec)}
	sets := s.world.Core.AppsV1().StatefulSets(set.Namespace)
	current := s.world.StatefulSets.Get(s.view, set.Namespace, set.Name)
	if current == nil {
		return 0, false, created(sets.Create(s.ctx, set, metav1.CreateOptions{}))
	}
	status := current.Status
	if current.Annotations[specDigest] != set.Annotations[specDigest] {
		update := current.DeepCopy()
		update.Annotations, update.Spec.Replicas, update.Spec.Template = set.Annotations, set.Spec.Replicas, set.Spec.Template
		_, err = sets.Update(s.ctx, update, metav1.UpdateOptions{})
		return status.ReadyReplicas, false, err
	}
	rolledOut = status.ObservedGeneration == current.Generation &&
		status.ReadyReplicas == wanted.replicas && status.UpdatedReplicas == wanted.replicas
	return status.ReadyReplicas, rolledOut, nil
}

func claim(meta metav1.ObjectMeta, spec corev1.PersistentVolumeClaimSpec) []corev1.PersistentVolumeClaim {
	if len(spec.AccessModes) == 0 {
		spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	return []corev1.PersistentVolumeClaim{{ObjectMeta: meta, Spec: spec}}
}

func secretVolume(name string) corev1.Volume {
	return corev1.Volume{
		Name:         "secret-" + digest(name)[:8],
		VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}},
	}
}

func portProbe(port, delay, period int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}},
		InitialDelaySeconds: delay, PeriodSeconds: period,
	}
}
