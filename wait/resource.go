package wait

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/kube"
)

// Gate returns the target's gate. written, if it holds the object, supplies the generation to wait for.
func (t Target) Gate(written ...Applied) Gate {
	subject := kube.Ref{Kind: t.Resource, Namespace: t.Namespace, Name: t.Name}
	switch {
	case t.Taint != "":
		return untainted(t.Taint)
	case t.Nodes > 0:
		return spread(t.Namespace, t.Name, t.Nodes)
	case t == Service(t.Namespace, t.Name):
		subject.APIVersion, subject.Kind = "v1", "Service"
		return Gate{Subject: subject, check: func(ctx context.Context, view *kube.View) (Status, error) {
			return endpointStatus(ctx, view, t.Namespace, t.Name)
		}}
	}
	var inner *Gate
	traced := new(subject)
	return Gate{Subject: subject, traced: traced, check: func(ctx context.Context, view *kube.View) (Status, error) {
		if inner == nil {
			resource, err := view.ResolveName(ctx, schema.ParseGroupResource(t.Resource).WithVersion(""))
			if errors.Is(err, kube.ErrNotServed) {
				return unwatched("its kind is not served"), nil
			} else if err != nil {
				return Status{}, err
			}
			object := Applied{Ref: resource.Ref(t.Namespace, t.Name)}
			for _, candidate := range written {
				if candidate.Key() == object.Key() {
					candidate.Ref = object.Ref
					object = candidate
				}
			}
			inner, *traced = new(t.gateOn(object)), object.Ref
		}
		return inner.check(ctx, view)
	}}
}

func (t Target) gateOn(object Applied) Gate {
	plain := t.Condition == "" && t.Field == ""
	if plain && object.Is("Deployment", "StatefulSet", "DaemonSet", "Job") {
		return Derive(object, nil)[0]
	}
	var refused refusals
	return Gate{check: func(ctx context.Context, view *kube.View) (Status, error) {
		if plain {
			live, err := view.Object(ctx, object.Ref)
			return present(live, object), err
		}
		live, err := view.Whole(ctx, object.Ref)
		if err != nil || live == nil {
			return present(nil, object), err
		}
		if status := present(live, object); status.State != Ready {
			return status, nil
		}
		return refused.weigh(t.Judge(live, object), live, object), nil
	}}
}

func endpointStatus(ctx context.Context, view *kube.View, namespace, name string) (Status, error) {
	endpoints, err := view.Endpoints(ctx, namespace, name)
	if len(endpoints) == 0 {
		return pending("has no ready endpoint"), err
	}
	return ready(), err
}

// Judge checks the target's condition or field on an object, unless its operator complains of it.
func (t Target) Judge(live *unstructured.Unstructured, written Applied) Status {
	return hindered(t.judge(live, written), hindrance(live))
}

func (t Target) judge(live *unstructured.Unstructured, written Applied) Status {
	if complaint := Complaint(live); complaint != "" {
		return complains(complaint)
	}
	status := t.judgeCondition(live)
	if t.Field != "" {
		status = t.judgeField(live)
	}
	if caughtUp(live, written) {
		return status
	}
	if status.State == Ready {
		return pending("its controller has not seen generation %d", live.GetGeneration())
	}
	// A controller that fails may leave the generation behind, so what it says still counts.
	return pending("%s; its controller has not finished with generation %d", status.Reason, live.GetGeneration())
}

func caughtUp(live *unstructured.Unstructured, written Applied) bool {
	if live.GetUID() != written.UID {
		written = Applied{}
	}
	if ofRook(live) {
		return rookHasSeen(live, written.Effective)
	}
	observed, found, _ := unstructured.NestedInt64(live.Object, "status", "observedGeneration")
	return !found || observed >= live.GetGeneration()
}

func (t Target) judgeField(live *unstructured.Unstructured) Status {
	value, _, _ := unstructured.NestedFieldNoCopy(live.Object, strings.Split(t.Field, ".")...)
	if value == nil || value == "" {
		return pending("%s is not set", t.Field)
	}
	if text := fmt.Sprint(value); t.Value != "" && text != t.Value {
		return pending("%s is %s, not %s", t.Field, text, t.Value)
	}
	return ready()
}

func (t Target) judgeCondition(live *unstructured.Unstructured) Status {
	switch found := conditionOf(live, t.Condition); {
	case found.Type == "":
		return pending("has no condition %s yet", t.Condition)
	case found.ObservedGeneration != nil && *found.ObservedGeneration < live.GetGeneration():
		return pending("condition %s is from before generation %d", t.Condition, live.GetGeneration())
	case found.Status != "True":
		return pending("condition %s is %s: %s", t.Condition, found.Status, found.why())
	}
	return ready()
}
