package wait

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
)

// pullsToBelieve is how often a registry must turn an image down. containerd reports a mirror's 404 rather than the
// real registry's timeout, so one "not found" proves nothing. A kubelet's third pull comes after half a minute.
const pullsToBelieve = 3

func mentions(message string, phrases ...string) bool {
	inMessage := func(phrase string) bool { return strings.Contains(strings.ToLower(message), phrase) }
	return slices.ContainsFunc(phrases, inMessage)
}

func turnedDown(message string) bool {
	return mentions(message, "not found", "manifest unknown", "pull access denied", "401 unauthorized")
}

func pullFailed(waiting corev1.ContainerStateWaiting) bool {
	return waiting.Reason == "ErrImagePull" || waiting.Reason == "ImagePullBackOff"
}

// cannotPull tells a wrong image or a full disk from rate limits and timeouts, which pass.
func cannotPull(waiting corev1.ContainerStateWaiting) bool {
	return waiting.Reason == "InvalidImageName" || waiting.Reason == "ErrImageNeverPull" ||
		mentions(waiting.Message, "no space left on device") ||
		pullFailed(waiting) && (turnedDown(waiting.Message) || mentions(waiting.Message, "no match for platform"))
}

// pullInDoubt reports whether the verdict of cannotPull rests on a registry's answer that the next pull may overturn.
func pullInDoubt(ctx context.Context, view *kube.View, pod *corev1.Pod) bool {
	stuck := stuckContainer(pod)
	if waiting := *stuck.State.Waiting; !pullFailed(waiting) || !turnedDown(waiting.Message) {
		return false
	}
	image, pulls := containerNamed(pod.Spec, stuck.Name).Image, int32(0)
	for _, event := range warningsOf(ctx, view, pod) {
		if strings.HasPrefix(event.Message, `Failed to pull image "`+image) && turnedDown(event.Message) {
			pulls += max(event.Count, 1)
		}
	}
	return pulls < pullsToBelieve
}

// warningsOf only adds to what a pod's status says, so being unable to look is not an error.
func warningsOf(ctx context.Context, view *kube.View, pod *corev1.Pod) []corev1.Event {
	return eventsOf(ctx, view, pod, ",type=Warning")
}

func eventsOf(ctx context.Context, view *kube.View, object metav1.Object, narrowing string) []corev1.Event {
	own := metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(object.GetUID()) + narrowing}
	events, err := view.Core.CoreV1().Events(object.GetNamespace()).List(ctx, own)
	if err != nil {
		return nil
	}
	return events.Items
}
