package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/internal/cluster"
)

// Gate returns the target's gate. written, if it holds the object, supplies the generation to wait for.
func (t Target) Gate(written ...Applied) Gate {
	subject := cluster.Ref{Kind: t.Resource, Namespace: t.Namespace, Name: t.Name}
	if t == Service(t.Namespace, t.Name) {
		subject.APIVersion, subject.Kind = "v1", "Service"
		return Gate{Subject: subject, check: func(ctx context.Context, view *cluster.View) (Status, error) {
			return endpointStatus(ctx, view, t.Namespace, t.Name)
		}}
	}
	var inner *Gate
	return Gate{Subject: subject, check: func(ctx context.Context, view *cluster.View) (Status, error) {
		if inner == nil {
			resource, err := view.ResolveName(ctx, schema.ParseGroupResource(t.Resource).WithVersion(""))
			if errors.Is(err, cluster.ErrNotServed) {
				return unwatched("its kind is not served"), nil
			} else if err != nil {
				return Status{}, err
			}
			object := Applied{Ref: resource.Ref(t.Namespace, t.Name)}
			for _, candidate := range written {
				if candidate.Key() == object.Key() {
					object.UID, object.Generation = candidate.UID, candidate.Generation
				}
			}
			inner = new(t.gateOn(object))
		}
		return inner.check(ctx, view)
	}}
}

func (t Target) gateOn(object Applied) Gate {
	plain := t.Condition == "" && t.Field == ""
	if plain && object.Is("Deployment", "StatefulSet", "DaemonSet", "Job") {
		return Derive(object, nil)[0]
	}
	return Gate{check: func(ctx context.Context, view *cluster.View) (Status, error) {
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
		return t.Judge(live), nil
	}}
}

func endpointStatus(ctx context.Context, view *cluster.View, namespace, name string) (Status, error) {
	endpoints, err := view.Endpoints(ctx, namespace, name)
	if len(endpoints) == 0 {
		return pending("has no ready endpoint"), err
	}
	return ready(), err
}

// Judge checks the target's condition or field on an object.
func (t Target) Judge(live *unstructured.Unstructured) Status {
	stale := func(fields map[string]any, path ...string) bool {
		observed, found, _ := unstructured.NestedInt64(fields, path...)
		return found && observed < live.GetGeneration()
	}
	if stale(live.Object, "status", "observedGeneration") {
		return pending("its controller has not seen generation %d", live.GetGeneration())
	}
	if t.Field != "" {
		value, _, _ := unstructured.NestedFieldNoCopy(live.Object, strings.Split(t.Field, ".")...)
		if value == nil || value == "" {
			return pending("%s is not set", t.Field)
		}
		if text := fmt.Sprint(value); t.Value != "" && text != t.Value {
			return pending("%s is %s, not %s", t.Field, text, t.Value)
		}
		return ready()
	}
	status := pending("has no condition %s yet", t.Condition)
	conditions, _, _ := unstructured.NestedSlice(live.Object, "status", "conditions")
	// Some operators append to the list, so the last entry of a type counts.
	for _, entry := range conditions {
		condition, _ := entry.(map[string]any)
		switch {
		case condition["type"] != t.Condition:
		case stale(condition, "observedGeneration"):
			status = pending("condition %s is from before generation %d", t.Condition, live.GetGeneration())
		case condition["status"] == "True":
			status = ready()
		default:
			status = pending("condition %s is %v: %v", t.Condition, condition["status"], cmp.Or(condition["message"], condition["reason"], "no reason given"))
		}
	}
	return status
}
