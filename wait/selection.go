package wait

import (
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/stackctl/stackctl/kube"
)

// selection is the pods with some labels, on one node if that is given.
type selection struct {
	namespace, node string
	labels          labels.Set
}

func (s selection) matches(set map[string]string) bool {
	return labels.ValidatedSetSelector(s.labels).Matches(labels.Set(set))
}

func (s selection) pods(ctx context.Context, view *kube.View) (pods []*corev1.Pod, err error) {
	found, err := view.List(ctx, kube.Core("Pod", s.namespace, ""), func(pod metav1.Object) bool {
		return s.matches(pod.GetLabels()) && pod.GetDeletionTimestamp() == nil
	})
	for _, object := range found {
		pod := object.(*corev1.Pod)
		if pod.Status.Phase != corev1.PodSucceeded && (s.node == "" || pod.Spec.NodeName == s.node) {
			pods = append(pods, pod)
		}
	}
	return pods, err
}

// listed is a workload or a Job.
type listed struct {
	ref  kube.Ref
	live metav1.Object
}

func (l listed) ready() bool {
	if job, isJob := l.live.(*batchv1.Job); isJob {
		return JobStatus(job).State == Ready
	}
	return RolledOut(l.live).State == Ready
}

func listKinds(ctx context.Context, view *kube.View, namespace string, kinds ...string) (all []listed) {
	for _, kind := range kinds {
		ref := kube.Ref{APIVersion: "apps/v1", Kind: kind, Namespace: namespace}
		if kind == "Job" {
			ref.APIVersion = "batch/v1"
		}
		found, _ := view.List(ctx, ref, nil)
		for _, live := range found {
			ref.Namespace, ref.Name = live.GetNamespace(), live.GetName()
			all = append(all, listed{ref, live})
		}
	}
	return all
}

func (t *tracer) service(ctx context.Context, ref kube.Ref) {
	service, err := t.view.Core.CoreV1().Services(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	switch {
	case err != nil:
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		t.say("which is only a name for " + service.Spec.ExternalName + ", and never gets an endpoint")
	case len(service.Spec.Selector) == 0:
		t.say("which has no selector, so something else must give it endpoints")
	default:
		t.selected(ctx, "which selects", selection{namespace: ref.Namespace, labels: service.Spec.Selector})
	}
}

func (t *tracer) apiService(ctx context.Context, ref kube.Ref) {
	live, err := t.view.Get(ctx, ref)
	if err != nil {
		return
	}
	namespace, _, _ := unstructured.NestedString(live.Object, "spec", "service", "namespace")
	name, _, _ := unstructured.NestedString(live.Object, "spec", "service", "name")
	if name != "" {
		t.follow(ctx, "which is served by", kube.Core("Service", namespace, name))
	}
}

// selected follows a selection to the workload that should make its pods, or else to one of them.
func (t *tracer) selected(ctx context.Context, lead string, wanted selection) {
	pods, err := wanted.pods(ctx, t.view)
	if err != nil {
		return
	}
	makers := slices.DeleteFunc(listKinds(ctx, t.view, wanted.namespace, workloadKinds...), func(workload listed) bool {
		_, template := podTemplate(workload.live)
		return !wanted.matches(template.Labels)
	})
	unreadyPod := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return !PodReady(pod) })
	unreadyMaker := slices.IndexFunc(makers, func(workload listed) bool { return !workload.ready() })
	switch {
	case unreadyPod >= 0 && (wanted.node != "" || unreadyMaker < 0):
		t.follow(ctx, lead, kube.Core("Pod", wanted.namespace, pods[unreadyPod].Name))
	case len(pods) > 0 && unreadyMaker < 0:
		t.say(fmt.Sprintf("the pods with the labels %s are ready, %d in all", wanted.labels, len(pods)))
	case len(makers) == 0 && wanted.node == "":
		t.say(fmt.Sprintf("%s no pod: none in namespace %s has the labels %s", lead, wanted.namespace, wanted.labels))
	case wanted.node == "":
		t.follow(ctx, lead, makers[max(unreadyMaker, 0)].ref)
	default:
		t.say("no such pod is on node " + wanted.node)
		if len(makers) > 0 {
			t.absentFromNode(ctx, makers[max(unreadyMaker, 0)], wanted.node)
		}
	}
}

func (t *tracer) absentFromNode(ctx context.Context, maker listed, name string) {
	_, template := podTemplate(maker.live)
	needed := selection{labels: template.Spec.NodeSelector}
	node, _ := t.view.Object(ctx, kube.Core("Node", "", name))
	if node != nil && !needed.matches(node.GetLabels()) {
		t.say(fmt.Sprintf("%s makes them only on nodes with the labels %s", maker.ref, needed.labels))
		return
	}
	t.follow(ctx, "they are made by", maker.ref)
}
