package removal

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// usage is what the other stages run on.
type usage struct {
	// running is what they have applied, with what this stage leaves to them.
	running manifests.Inventory
	named   map[kube.Ref]bool
	sets    []*appsv1.StatefulSet
}

// inUse reports whether a stage that stays runs on the object.
func (s *sorting) inUse(ctx context.Context, entry manifests.Entry, live metav1.Object) (bool, error) {
	switch {
	case entry.Is("Namespace"):
		return s.inhabited(ctx, entry.Name)
	case entry.Defines != nil:
		instances, err := s.instancesOf(ctx, manifests.Inventory{entry})
		return slices.ContainsFunc(instances, s.listedElsewhere), err
	case !entry.Is("PersistentVolumeClaim", "Secret", "ConfigMap", "ServiceAccount"):
		return false, nil
	}
	if s.usage == nil {
		if err := s.readUsage(ctx); err != nil {
			return false, err
		}
	}
	claimed := entry.Is("PersistentVolumeClaim") && claimOfAny(s.usage.sets, live)
	return claimed || s.usage.named[entry.Ref] || s.usage.running.Operates(live), nil
}

func (s *sorting) listedElsewhere(entry manifests.Entry) bool {
	return s.Wanted(entry.Ref) || slices.ContainsFunc(s.others, func(other state.Stage) bool {
		_, listed := other.Find(entry.Ref)
		return listed
	})
}

func (s *sorting) readUsage(ctx context.Context) error {
	used := &usage{named: map[kube.Ref]bool{}}
	used.running = s.candidates.Where(func(entry manifests.Entry) bool { return s.Wanted(entry.Ref) })
	for _, other := range s.others {
		used.running = append(used.running, other.Applied()...)
	}
	job := kube.Ref{APIVersion: "batch/v1", Kind: "Job"}
	for _, kind := range append(workloadKinds(), job, kube.Core("Pod", "", "")) {
		workloads, err := s.Cluster.View().List(ctx, kind, func(live metav1.Object) bool {
			return used.running.Lists(live) || !kind.Is("Pod") && used.running.Operates(live)
		})
		if err != nil {
			return err
		}
		for _, workload := range workloads {
			used.add(workload)
		}
	}
	for _, schedule := range used.running.OfKind("CronJob") {
		live, err := s.Cluster.Core.BatchV1().CronJobs(schedule.Namespace).Get(ctx, schedule.Name, metav1.GetOptions{})
		if err == nil {
			used.add(live)
		} else if !kube.Absent(err) {
			return err
		}
	}
	s.usage = used
	return nil
}

func (u *usage) add(workload metav1.Object) {
	var pod corev1.PodSpec
	switch workload := workload.(type) {
	case *appsv1.Deployment:
		pod = workload.Spec.Template.Spec
	case *appsv1.DaemonSet:
		pod = workload.Spec.Template.Spec
	case *appsv1.StatefulSet:
		pod, u.sets = workload.Spec.Template.Spec, append(u.sets, workload)
	case *batchv1.CronJob:
		pod = workload.Spec.JobTemplate.Spec.Template.Spec
	case *batchv1.Job:
		if wait.JobStatus(workload).State == wait.Pending {
			pod = workload.Spec.Template.Spec
		}
	case *corev1.Pod:
		if !wait.Finished(workload) {
			pod = workload.Spec
		}
	}
	uses := func(kind, name string) { u.named[kube.Core(kind, workload.GetNamespace(), name)] = true }
	uses("ServiceAccount", pod.ServiceAccountName)
	for name := range kube.SecretNames(pod) {
		uses("Secret", name)
	}
	for _, name := range configMapNames(pod) {
		uses("ConfigMap", name)
	}
	for _, volume := range pod.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			uses("PersistentVolumeClaim", claim.ClaimName)
		}
	}
}

func configMapNames(pod corev1.PodSpec) (names []string) {
	for _, volume := range pod.Volumes {
		names = append(names, ptr.Deref(volume.ConfigMap, corev1.ConfigMapVolumeSource{}).Name)
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			names = append(names, ptr.Deref(source.ConfigMap, corev1.ConfigMapProjection{}).Name)
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, source := range container.EnvFrom {
			names = append(names, ptr.Deref(source.ConfigMapRef, corev1.ConfigMapEnvSource{}).Name)
		}
		for _, variable := range container.Env {
			source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
			names = append(names, ptr.Deref(source.ConfigMapKeyRef, corev1.ConfigMapKeySelector{}).Name)
		}
	}
	return names
}

// inhabited reports whether a namespace holds anything that would be missed. A stage's own objects count too,
// so a namespace goes only in a later round than they do.
func (s *sorting) inhabited(ctx context.Context, namespace string) (bool, error) {
	inIt := func(entry manifests.Entry) bool { return entry.Namespace == namespace }
	for _, other := range s.others {
		placed := slices.ContainsFunc(other.Steps, func(step state.Step) bool { return step.Namespace == namespace })
		if other.Phase.Present() && placed || !s.Going[other.Name] && slices.ContainsFunc(other.Listed(), inIt) {
			return true, nil
		}
	}
	if s.Foreseeing {
		return false, nil
	}
	contents, err := s.Cluster.Contents(ctx, namespace, func(ref kube.Ref, live metav1.Object) bool {
		// A Secret that was spared has the namespace itself for its owner.
		owned := len(live.GetOwnerReferences()) > 0 && !manifests.IsData(ref, live)
		derived := owned || ref.Is("Event", "Lease", "Endpoints", "EndpointSlice")
		standard := ref == kube.Core("ServiceAccount", namespace, "default") ||
			ref == kube.Core("ConfigMap", namespace, "kube-root-ca.crt")
		return !derived && !standard && live.GetDeletionTimestamp() == nil
	})
	return len(contents) > 0, err
}
