package wait

import (
	"cmp"
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
)

// podsOf returns a workload's or Job's pods, and its present template. Other kinds have none.
func podsOf(ctx context.Context, view *kube.View, owner kube.Ref) ([]*corev1.Pod, corev1.PodSpec, error) {
	if !owner.Is("Deployment", "StatefulSet", "DaemonSet", "Job", "Pod") {
		return nil, corev1.PodSpec{}, nil
	}
	live, err := view.Object(ctx, owner)
	if pod, isPod := live.(*corev1.Pod); isPod {
		return []*corev1.Pod{pod}, pod.Spec, err
	}
	if live == nil {
		return nil, corev1.PodSpec{}, err
	}
	selector, template := podTemplate(live)
	found, err := view.List(ctx, kube.Core("Pod", owner.Namespace, ""), func(pod metav1.Object) bool {
		return strings.HasPrefix(pod.GetName(), owner.Name[:min(len(owner.Name), 40)]) &&
			pod.GetDeletionTimestamp() == nil && selects(selector, pod.GetLabels())
	})
	pods := make([]*corev1.Pod, len(found))
	for i, pod := range found {
		pods[i] = pod.(*corev1.Pod)
	}
	return pods, template.Spec, err
}

func podTemplate(owner metav1.Object) (*metav1.LabelSelector, corev1.PodTemplateSpec) {
	switch w := owner.(type) {
	case *appsv1.Deployment:
		return w.Spec.Selector, w.Spec.Template
	case *appsv1.StatefulSet:
		return w.Spec.Selector, w.Spec.Template
	case *appsv1.DaemonSet:
		return w.Spec.Selector, w.Spec.Template
	case *batchv1.Job:
		return w.Spec.Selector, w.Spec.Template
	}
	return nil, corev1.PodTemplateSpec{}
}

// troubledPod returns the owner's pod that best explains why it is not ready, if any.
func troubledPod(ctx context.Context, view *kube.View, owner kube.Ref) (troubled *corev1.Pod, trouble Status) {
	// This only adds detail to a gate's own verdict, so being unable to look is not an error.
	pods, template, _ := podsOf(ctx, view, owner)
	if len(pods) == 0 {
		return nil, trouble
	}
	live, _ := view.Object(ctx, owner)
	for _, pod := range pods {
		status := PodStatus(pod, template)
		if status.State == Failed && pullInDoubt(ctx, view, pod) {
			status = telling("%s", status.Reason)
		}
		status = hindered(status, outdated(live, pod))
		status.Reason = "pod " + pod.Name + " " + status.Reason
		if status.State == Failed {
			return pod, status
		}
		if status.State == Pending && (troubled == nil || status.telling && !trouble.telling) {
			troubled, trouble = pod, status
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
	if stuck := stuckContainer(pod); stuck != nil {
		status := containerStatus(pod, *stuck)
		image := containerNamed(pod.Spec, stuck.Name).Image
		stillWanted := containerNamed(template, stuck.Name).Image == image
		if waiting := stuck.State.Waiting; waiting != nil && cannotPull(*waiting) && stillWanted {
			return failed("%s (image %s)", status.Reason, image)
		}
		for _, other := range pod.Status.ContainerStatuses {
			if other.Name != stuck.Name && crashing(other) {
				status.Reason += "; " + containerStatus(pod, other).Reason
			}
		}
		return status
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

func containerStatus(pod *corev1.Pod, container corev1.ContainerStatus) (status Status) {
	switch state := container.State; {
	case state.Waiting != nil:
		why := strings.TrimSuffix(state.Waiting.Reason+": "+state.Waiting.Message, ": ")
		status = pending("container %s: %s", container.Name, why)
	case state.Terminated != nil:
		status = pending("container %s exited with %d", container.Name, state.Terminated.ExitCode)
	case crashing(container):
		status = pending("container %s has restarted %d times, last after exit code %d",
			container.Name, container.RestartCount, container.LastTerminationState.Terminated.ExitCode)
	case pod.Status.Phase == corev1.PodPending:
		status = pending("waits in init container %s", container.Name)
	default:
		status = pending("container %s is running but not ready", container.Name)
	}
	status.telling = faulty(container)
	return status
}

// crashing holds between a container's crashes too, when it runs for a moment.
func crashing(container corev1.ContainerStatus) bool {
	ended := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
	return !container.Ready && ended != nil && ended.ExitCode != 0
}

func faulty(container corev1.ContainerStatus) bool {
	waiting := container.State.Waiting
	return crashing(container) ||
		waiting != nil && waiting.Reason != "PodInitializing" && waiting.Reason != "ContainerCreating"
}

// stuckContainer returns the init container that has not finished, else the container that is worst off.
func stuckContainer(pod *corev1.Pod) *corev1.ContainerStatus {
	unready := func(container corev1.ContainerStatus) bool {
		done := container.State.Terminated
		return !container.Ready && (done == nil || done.ExitCode != 0)
	}
	if at := slices.IndexFunc(pod.Status.InitContainerStatuses, unready); at >= 0 {
		return &pod.Status.InitContainerStatuses[at]
	}
	lost := func(container corev1.ContainerStatus) bool {
		return container.State.Waiting != nil && cannotPull(*container.State.Waiting)
	}
	for _, worst := range []func(corev1.ContainerStatus) bool{lost, faulty, unready} {
		if at := slices.IndexFunc(pod.Status.ContainerStatuses, worst); at >= 0 {
			return &pod.Status.ContainerStatuses[at]
		}
	}
	return nil
}

// PodReady reports whether a pod is ready and not being deleted.
func PodReady(pod *corev1.Pod) bool {
	isReady := func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	}
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, isReady)
}

func containerNamed(spec corev1.PodSpec, name string) corev1.Container {
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		if container.Name == name {
			return container
		}
	}
	return corev1.Container{}
}
