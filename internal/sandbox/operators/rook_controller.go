package operators

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	quantity "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// rookKind is what Rook v1.15 does about one kind.
type rookKind struct {
	resource string
	// structs are the fields of its spec that Rook writes back even when they are empty.
	structs []string
	react   func(*subject) (fields, error)
	// finalize returns what holds the object's deletion, or "" once it may go.
	finalize func(*subject) (string, error)
}

// rookPass is what started Rook's last pass over an object. Only another spec or a restart starts the next.
type rookPass struct {
	spec       string
	operator   types.UID
	generation int64
}

func startRook(w *world.World) {
	for _, kind := range []rookKind{
		{cephClusters, []string{"monitoring"}, cephCluster, finalizeCephCluster},
		{cephPools, []string{"mirroring", "quotas"}, onCeph(cephPool), finalizeOnCeph(imagesInPool)},
		{cephClients, nil, onCeph(cephClient), finalizeOnCeph(func(*subject) (string, error) { return "", nil })},
		{cephStores, []string{"healthCheck"}, onCeph(cephObjectStore), finalizeOnCeph(bucketsInStore)},
	} {
		kind.start(w)
	}
}

func (k rookKind) start(w *world.World) {
	var passes sync.Map
	watched := w.Custom(resource(k.resource))
	watched.Reconcile(func(ctx context.Context, v *world.View, object *unstructured.Unstructured) error {
		operators := w.Instances(v, rookOperator)
		if len(operators) == 0 || object.GetLabels()["do_not_reconcile"] == "true" {
			return nil
		}
		s := &subject{Unstructured: object, ctx: ctx, world: w, view: v, resource: resource(k.resource)}
		finalizer := strings.ToLower(s.GetKind()) + ".ceph.rook.io"
		if s.GetDeletionTimestamp() != nil {
			return k.remove(s, finalizer)
		}
		spec := k.typed(s)
		stored, _ := passes.Load(s.GetUID())
		pass, _ := stored.(rookPass)
		if pass.spec != digest(spec) || pass.operator != operators[0].UID {
			pass = rookPass{digest(spec), operators[0].UID, s.GetGeneration()}
			passes.Store(s.GetUID(), pass)
		}
		if !slices.Contains(s.GetFinalizers(), finalizer) {
			rewritten := s.DeepCopy()
			rewritten.Object["spec"] = spec
			rewritten.SetFinalizers(append(s.GetFinalizers(), finalizer))
			_, err := w.Dynamic.Resource(s.resource).Namespace(s.GetNamespace()).Update(ctx, rewritten, metav1.UpdateOptions{})
			if k.resource == cephClusters {
				passes.Delete(s.GetUID()) // this controller alone reads the generation after its own write
			}
			return err
		}
		if s.Object["status"] == nil {
			if err := world.Sleep(ctx, w.Pace.Of(pace.Reaction)); err != nil {
				return err
			}
		}
		status, err := k.react(s)
		if err != nil || status == nil {
			return err
		}
		if status["phase"] == "Ready" {
			status["observedGeneration"] = pass.generation
		}
		return s.setStatus(status)
	})
}

func (k rookKind) remove(s *subject, finalizer string) error {
	if !slices.Contains(s.GetFinalizers(), finalizer) {
		return nil
	}
	holders, err := k.finalize(s)
	switch {
	case err != nil:
		return err
	case holders == "":
		return s.setFinalizers(slices.DeleteFunc(s.GetFinalizers(), func(name string) bool { return name == finalizer }))
	}
	message := fmt.Sprintf("%s %q will not be deleted until all dependents are removed: %s",
		s.GetKind(), s.GetName(), holders)
	blocked := s.condition("DeletionIsBlocked", true, "ObjectHasDependents", message)
	return s.setStatus(fields{"phase": "Deleting", "conditions": []any{blocked}})
}

// typed is the subject's spec after a round trip through Rook's Go types.
func (k rookKind) typed(s *subject) fields {
	spec, _ := retyped("spec", s.Object["spec"]).(fields)
	all := fields{}
	for _, name := range k.structs {
		all[name] = fields{}
	}
	maps.Copy(all, spec)
	return all
}

// retyped returns nil for a value that the round trip drops.
func retyped(name string, value any) any {
	switch value := value.(type) {
	case fields:
		kept := fields{}
		for key, inner := range value {
			if name == "requests" || name == "limits" {
				if amount, err := quantity.ParseQuantity(fmt.Sprint(inner)); err == nil {
					inner = amount.String()
				}
			}
			if inner = retyped(key, inner); inner != nil {
				kept[key] = inner
			}
		}
		return kept
	case string:
		if duration, err := time.ParseDuration(value); name == "interval" && err == nil {
			return duration.String()
		}
	}
	isPointer := name == "hostNetwork" || name == "useAllDevices"
	if !isPointer && (value == false || value == "" || value == int64(0)) {
		return nil
	}
	return value
}
