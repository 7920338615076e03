package wait

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/cluster"
)

// podsOf returns a workload's or Job's pods, and its present template. Other kinds have none.
func podsOf(ctx context.Context, view *cluster.View, owner cluster.Ref) ([]*corev1.Pod, corev1.PodSpec, error) {
	if !owner.Is("Deployment", "StatefulSet", "DaemonSet", "Job", "Pod") {
		return nil, corev1.PodSpec{}, nil
	}
	live, err := view.Object(ctx, owner)
	var selector *metav1.LabelSelector
	var template corev1.PodSpec
	switch w := live.(type) {
	case *appsv1.Deployment:
		selector, template = w.Spec.Selector, w.Spec.Template.Spec
	case *appsv1.StatefulSet:
		selector, template = w.Spec.Selector, w.Spec.Template.Spec
	case *appsv1.DaemonSet:
		selector, template = w.Spec.Selector, w.Spec.Template.Spec
	case *batchv1.Job:
		selector, template = w.Spec.Selector, w.Spec.Template.Spec
	case *corev1.Pod:
		return []*corev1.Pod{w}, w.Spec, err
	default:
		return nil, template, err
	}
	found, err := view.List(ctx, cluster.Core("Pod", owner.Namespace, ""), func(pod metav1.Object) bool {
		return strings.HasPrefix(pod.GetName(), owner.Name[:min(len(owner.Name), 40)]) && pod.GetDeletionTimestamp() == nil && selects(selector, pod.GetLabels())
	})
	pods := make([]*corev1.Pod, len(found))
	for i, pod := range found {
		pods[i] = pod.(*corev1.Pod)
	}
	return pods, template, err
}

// troubledPod returns the owner's pod that best explains why it is not ready, if any.
func troubledPod(ctx context.Context, view *cluster.View, owner cluster.Ref) (troubled *corev1.Pod, trouble Status) {
	// This only adds detail to a gate's own verdict, so being unable to look is not an error.
	pods, template, _ := podsOf(ctx, view, owner)
	for _, pod := range pods {
		status := PodStatus(pod, template)
		if status.State == Failed || status.State == Pending && troubled == nil {
			troubled, trouble = pod, status
			trouble.Reason = "pod " + pod.Name + " " + status.Reason
		}
	}
	return troubled, trouble
}

// PodStatus says why a pod is not ready. It is Failed only where no waiting can help,
// and only for an image that the template still asks for.
func PodStatus(pod *corev1.Pod, template corev1.PodSpec) Status {
	if pod.Status.Phase == corev1.PodSucceeded {
		return ready()
	}
	if container := stuckContainer(pod); container != nil {
		switch state := container.State; {
		case state.Waiting != nil:
			status := pending("container %s: %s", container.Name, strings.TrimSuffix(state.Waiting.Reason+": "+state.Waiting.Message, ": "))
			if image := containerNamed(pod.Spec, container.Name).Image; hopeless(*state.Waiting) && containerNamed(template, container.Name).Image == image {
				status = failed("%s (image %s)", status.Reason, image)
			}
			return status
		case state.Terminated != nil:
			return pending("container %s exited with %d", container.Name, state.Terminated.ExitCode)
		case pod.Status.Phase == corev1.PodPending:
			return pending("waits in init container %s", container.Name)
		}
		return pending("container %s is running but not ready", container.Name)
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Status != corev1.ConditionTrue && condition.Message != "" {
			return pending("is not %s: %s", condition.Type, condition.Message)
		}
	}
	if pod.Status.Phase != corev1.PodRunning {
		return pending("is %s", strings.TrimSpace(string(pod.Status.Phase)+" "+pod.Status.Message))
	}
	return ready()
}

func stuckContainer(pod *corev1.Pod) *corev1.ContainerStatus {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if done := container.State.Terminated; !container.Ready && (done == nil || done.ExitCode != 0) {
			return &container
		}
	}
	return nil
}

func containerNamed(spec corev1.PodSpec, name string) corev1.Container {
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		if container.Name == name {
			return container
		}
	}
	return corev1.Container{}
}

// hopeless tells a wrong image or a full disk from rate limits and timeouts, which pass.
func hopeless(waiting corev1.ContainerStateWaiting) bool {
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(waiting.Message), phrase) })
	}
	switch waiting.Reason {
	case "InvalidImageName", "ErrImageNeverPull":
		return true
	case "ErrImagePull", "ImagePullBackOff":
		return mentions("not found", "manifest unknown", "pull access denied", "401 unauthorized", "no match for platform", "no space left on device")
	}
	return mentions("no space left on device")
}
