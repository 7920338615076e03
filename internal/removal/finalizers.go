package removal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// finalizersOf returns an object's finalizers that are named after an API group.
func finalizersOf(object metav1.Object, group string) []string {
	return slices.DeleteFunc(slices.Clone(object.GetFinalizers()), func(name string) bool {
		return !strings.HasPrefix(name, group+"/")
	})
}

// CheckFinalizers refuses to start deleting what only a controller that is already removed could finish.
func (r Remover) CheckFinalizers(ctx context.Context, doomed manifests.Inventory) error {
	for _, record := range r.Records.All() {
		if record.Phase != state.Removed {
			continue
		}
		for _, entry := range doomed {
			live, err := r.Cluster.View().Object(ctx, entry.Ref)
			if err != nil {
				return err
			}
			waitsFor := func(crd manifests.Entry) bool { return finalizes(crd.Defines, entry.Ref, live) }
			if live != nil && slices.ContainsFunc(record.Kept, waitsFor) {
				return fmt.Errorf("%s has a finalizer, and its controller in stage %s is removed: run stackctl up %[2]s first",
					entry.Ref, record.Name)
			}
		}
	}
	return nil
}

// CheckConversions refuses to start deleting objects that the API server cannot convert without a removed webhook.
func (r Remover) CheckConversions(ctx context.Context, stage string, doomed manifests.Inventory) error {
	for _, crd := range doomed {
		kind := crd.Defines
		if kind == nil || kind.Conversion == nil || len(kind.Versions) < 2 {
			continue
		}
		service, err := r.Cluster.View().Object(ctx, kube.Core("Service", kind.Conversion.Namespace, kind.Conversion.Name))
		if err != nil {
			return err
		}
		instances := doomed.Where(func(entry manifests.Entry) bool { return kind.Covers(entry.Ref) })
		if service == nil && len(instances) > 0 {
			return fmt.Errorf("%s cannot be deleted without its conversion webhook, which is removed: run stackctl up %s first",
				instances[0].Ref, stage)
		}
	}
	return nil
}

// finalizes reports whether an object has a finalizer for the controller of a kind to lift.
func finalizes(kind *wait.Definition, ref kube.Ref, live metav1.Object) bool {
	if kind == nil || len(live.GetFinalizers()) == 0 {
		return false
	}
	return kind.Covers(ref) || len(finalizersOf(live, kind.Group)) > 0
}

// releaseSecrets takes off Secrets the finalizers of the API groups that go for good. ORC guards its credentials
// with one, and leaves it there after their last user. By now no such user is left, and no controller to lift it.
func (r Remover) releaseSecrets(ctx context.Context, writer manifests.Writer, doomed manifests.Inventory) error {
	groups, err := r.endingGroups(ctx, doomed)
	if err != nil || len(groups) == 0 {
		return err
	}
	secrets, err := r.Cluster.View().List(ctx, kube.Core("Secret", "", ""), nil)
	if err != nil {
		return err
	}
	for _, secret := range secrets {
		ref := kube.Core("Secret", secret.GetNamespace(), secret.GetName())
		for _, group := range groups {
			for _, finalizer := range finalizersOf(secret, group) {
				_, err := r.Cluster.Send(ctx, kube.Write{
					Ref: ref, Patch: types.StrategicMergePatchType, Manager: kube.GuestManager,
					Body: fmt.Appendf(nil, `{"metadata":{"$deleteFromPrimitiveList/finalizers":[%q]}}`, finalizer),
				})
				if err != nil && !kube.Absent(err) {
					return fmt.Errorf("take finalizer %s off %s: %w", finalizer, ref, err)
				}
				writer.Notice(fmt.Sprintf("took finalizer %s off %s: its controller is gone", finalizer, ref))
			}
		}
	}
	return nil
}

// endingGroups returns the API groups all of whose CRDs are doomed.
func (r Remover) endingGroups(ctx context.Context, doomed manifests.Inventory) (groups []string, err error) {
	for _, entry := range doomed {
		if entry.Defines != nil && !slices.Contains(groups, entry.Defines.Group) {
			groups = append(groups, entry.Defines.Group)
		}
	}
	if len(groups) == 0 {
		return nil, nil
	}
	all, err := manifests.Find(ctx, r.Cluster, nil, kube.CRD(""))
	for _, staying := range all.Without(doomed) {
		_, group, _ := strings.Cut(staying.Name, ".")
		groups = slices.DeleteFunc(groups, func(ending string) bool { return ending == group })
	}
	return groups, err
}
