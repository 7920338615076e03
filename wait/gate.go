package wait

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
)

// State is a check's verdict.
type State int

// The verdicts.
const (
	Pending State = iota
	Ready
	Failed
)

// Status is a verdict with its reason. A ready one has a reason only where its evidence is weaker than usual.
type Status struct {
	State  State
	Reason string
	// unwatched marks a wait whose end no watch reports, such as a port starting to listen.
	unwatched bool
	// telling marks a reason that names a fault, not just a wait. It is reported before the others.
	telling bool
	// behind is where a trace starts, if the reason lies with another object than the gate's own.
	behind *kube.Ref
}

func ready() Status { return Status{State: Ready} }

func pending(format string, args ...any) Status {
	return Status{State: Pending, Reason: fmt.Sprintf(format, args...)}
}

func telling(format string, args ...any) Status {
	return Status{State: Pending, Reason: fmt.Sprintf(format, args...), telling: true}
}

func failed(format string, args ...any) Status {
	return Status{State: Failed, Reason: fmt.Sprintf(format, args...)}
}

func unwatched(format string, args ...any) Status {
	return Status{State: Pending, Reason: fmt.Sprintf(format, args...), unwatched: true}
}

// Gate is one thing to wait for. It remembers what it has seen, so it serves one wait.
type Gate struct {
	Subject kube.Ref
	check   func(context.Context, *kube.View) (Status, error)
	// traced is where a timeout's trace starts, if Subject is only a resource's name.
	traced *kube.Ref
	// probe gates send requests, so a wait checks them one at a time, once all the others have passed.
	probe bool
	// awaitsPods marks a gate that cannot pass unless the subject gets pods.
	awaitsPods bool
	// reaches marks a gate that asks nothing but whether this backend answers.
	reaches Backend
}

// withoutRepeats keeps one of the gates that reach the same backend: many CRDs share a conversion webhook.
func withoutRepeats(gates []Gate) []Gate {
	asked := map[Backend]bool{}
	return slices.DeleteFunc(slices.Clone(gates), func(gate Gate) bool {
		repeats := asked[gate.reaches]
		asked[gate.reaches] = gate.reaches != Backend{}
		return repeats
	})
}

// Applied is what a gate must know of an object that was written. It is stored with the inventory.
type Applied struct {
	kube.Ref
	UID        types.UID `json:"uid,omitempty"`
	Generation int64     `json:"generation,omitempty"`
	// Effective is the last generation in which a write of ours changed what a custom resource's spec means.
	Effective int64 `json:"effective,omitempty"`
	// Complaint is what its operator said against it before this run's write.
	Complaint string `json:"-"`
	// Transient marks a Job that deletes itself once it has finished.
	Transient bool `json:"transient,omitempty"`
	// Backed marks a Service that selects the pods of a workload applied with it.
	Backed  bool        `json:"backed,omitempty"`
	Defines *Definition `json:"defines,omitempty"`
	// Fresh marks an object written by this run.
	Fresh bool `json:"-"`
}

// Derive returns the gates that follow from an object's kind. probes are objects that a fail-open webhook must deny.
func Derive(object Applied, probes []*unstructured.Unstructured) []Gate {
	switch {
	case object.Is("Deployment", "StatefulSet", "DaemonSet"):
		return []Gate{rollout(object)}
	case object.Is("Job"):
		return []Gate{completion(object)}
	case object.Is("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"):
		return []Gate{webhooks(object, probes)}
	case object.Is("APIService"):
		return []Gate{Condition("apiservices.apiregistration.k8s.io", "", object.Name, "Available").Gate()}
	case object.Backed:
		return []Gate{Service(object.Namespace, object.Name).Gate()}
	case object.Defines != nil && object.Defines.Conversion != nil:
		return append([]Gate{Established(object)}, conversion(object)...)
	case object.Defines != nil:
		return []Gate{Established(object)}
	}
	return nil
}

// present judges what all kinds share. The watch may still show the object as it was before the write.
func present(live metav1.Object, written Applied) Status {
	switch {
	case live == nil:
		return pending("does not exist")
	case live.GetDeletionTimestamp() != nil:
		return pending("is being deleted")
	case live.GetUID() == written.UID && live.GetGeneration() < written.Generation:
		return pending("has not shown generation %d yet", written.Generation)
	}
	return ready()
}
