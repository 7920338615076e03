package operators

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const partOf = "app.kubernetes.io/part-of"

func rabbitMQ(s *subject) (fields, error) {
	name := s.GetName()
	labels := map[string]string{
		"app.kubernetes.io/name": name, "app.kubernetes.io/component": "rabbitmq", partOf: "rabbitmq",
	}
	user := s.text("spec.secretBackend.externalSecret.name")
	if user == "" {
		user = name + "-default-user"
		// The real operator watches only Secrets with its label, so it keeps trying to create any other.
		if existing := s.secret(user); existing != nil && existing.Labels[partOf] != "rabbitmq" {
			message := fmt.Sprintf("secrets %q already exists", user)
			return fields{"conditions": []any{s.condition("ReconcileSuccess", false, "Error", message)}}, nil
		}
		if err := s.keepDefaultUser(user, labels); err != nil {
			return nil, err
		}
	}
	err := errors.Join(
		s.keepSecret(s.owned(name+"-erlang-cookie"), "", map[string]string{".erlang.cookie": rand.Text()}),
		s.keepService(name, "", labels, map[string]int32{"amqp": 5672, "management": 15672, "prometheus": 15692}),
		s.keepService(name+"-nodes", corev1.ClusterIPNone, labels, map[string]int32{"epmd": 4369, "cluster-rpc": 25672}),
	)
	if err != nil {
		return nil, err
	}

	if s.shrinksClaims() {
		// A pass that fails leaves observedGeneration and the other conditions as they were.
		others := slices.DeleteFunc(decode[[]any](s.Unstructured, "status.conditions"), func(condition any) bool {
			return condition.(fields)["type"] == "ReconcileSuccess"
		})
		refusal := s.condition("ReconcileSuccess", false, "FailedReconcilePVC",
			"shrinking persistent volumes is not supported")
		return fields{"conditions": append(others, refusal)}, nil
	}
	pod := s.podAt("spec", "rabbitmq", cmp.Or(s.text("spec.image"), "rabbitmq:management"))
	pod.Volumes = []corev1.Volume{secretVolume(user)}
	pod.Containers[0].ReadinessProbe = portProbe(5672, 10, 10)
	ready, rolledOut, err := s.run(servers{
		name: name + "-server", labels: labels, replicas: s.count("spec.replicas", 1), pod: pod, claims: s.rabbitMQClaims(),
		annotations: map[string]string{specDigest: digest(field(s.Unstructured, "spec.rabbitmq"))},
	})
	return s.observed(fields{
		"binding": fields{"name": user},
		"conditions": []any{
			s.condition("AllReplicasReady", rolledOut, "PodsCounted", fmt.Sprintf("%d pods are ready", ready)),
			s.condition("ClusterAvailable", ready > 0, "EndpointsCounted", fmt.Sprintf("The Service has %d endpoints", ready)),
			s.condition("ReconcileSuccess", true, "Success", "Finish reconciling"),
		},
	}), err
}

// keepDefaultUser leaves the data of an existing Secret alone, and takes ownership of it.
func (s *subject) keepDefaultUser(name string, labels map[string]string) error {
	meta := s.owned(name)
	meta.Labels = labels
	if existing := s.secret(name); existing != nil && metav1.GetControllerOf(existing) == nil {
		adopted := existing.DeepCopy()
		adopted.OwnerReferences = append(adopted.OwnerReferences, meta.OwnerReferences...)
		_, err := s.world.Core.CoreV1().Secrets(meta.Namespace).Update(s.ctx, adopted, metav1.UpdateOptions{})
		return err
	}
	user, password := "default_user_"+rand.Text(), rand.Text()
	return s.keepSecret(meta, "", map[string]string{
		"username": user, "password": password,
		"default_user.conf": "default_user = " + user + "\ndefault_pass = " + password + "\n",
		"host":              s.GetName() + "." + meta.Namespace + ".svc",
		"port":              "5672", "provider": "rabbitmq", "type": "rabbitmq",
	})
}

// rabbitMQClaims belong to the cluster, so deleting it deletes its data.
func (s *subject) rabbitMQClaims() []corev1.PersistentVolumeClaim {
	requested := decode[*quantity.Quantity](s.Unstructured, "spec.persistence.storage")
	size := *cmp.Or(requested, new(quantity.MustParse("10Gi")))
	if size.IsZero() {
		return nil
	}
	return claim(s.owned("persistence"), corev1.PersistentVolumeClaimSpec{
		StorageClassName: decode[*string](s.Unstructured, "spec.persistence.storageClassName"),
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
	})
}

func (s *subject) shrinksClaims() bool {
	set, wanted := s.world.StatefulSets.Get(s.view, s.GetNamespace(), s.GetName()+"-server"), s.rabbitMQClaims()
	return set != nil && len(set.Spec.VolumeClaimTemplates) > 0 && len(wanted) > 0 &&
		wanted[0].Spec.Resources.Requests.Storage().Cmp(
			*set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage()) < 0
}
