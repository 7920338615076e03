package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

// finalizersOf returns an object's finalizers that are named after an API group.
func finalizersOf(object metav1.Object, group string) []string {
	return slices.DeleteFunc(slices.Clone(object.GetFinalizers()), func(name string) bool {
		return !strings.HasPrefix(name, group+"/")
	})
}

// checkFinalizers refuses to start deleting what only a controller that is already removed could finish.
func (e *Engine) checkFinalizers(ctx context.Context, doomed manifests.Inventory) error {
	for _, name := range e.records.names() {
		record := e.records.get(name)
		if !record.Removed {
			continue
		}
		held, err := manifests.Existing(ctx, e.client, doomed, func(entry manifests.Entry, live metav1.Object) bool {
			return len(live.GetFinalizers()) > 0 && slices.ContainsFunc(record.Kept, func(crd manifests.Entry) bool {
				kind := crd.Defines
				return kind != nil &&
					(kind.Kind == entry.Kind && kind.Group == entry.GVK().Group || len(finalizersOf(live, kind.Group)) > 0)
			})
		})
		if err != nil {
			return err
		}
		if len(held) > 0 {
			return fmt.Errorf("%s has a finalizer, and its controller in stage %s is removed: run stackctl up %[2]s first",
				held[0].Ref, name)
		}
	}
	return nil
}

// releaseSecrets takes off Secrets the finalizers of the API groups that go for good. ORC guards its credentials
// with one, and leaves it there after their last user. By now no such user is left, and no controller to lift it.
func (e *Engine) releaseSecrets(ctx context.Context, task *stages.Task, doomed manifests.Inventory) error {
	groups, err := e.endingGroups(ctx, doomed)
	if err != nil || len(groups) == 0 {
		return err
	}
	secrets, err := e.client.View().List(ctx, kube.Core("Secret", "", ""), nil)
	if err != nil {
		return err
	}
	for _, secret := range secrets {
		ref := kube.Core("Secret", secret.GetNamespace(), secret.GetName())
		for _, group := range groups {
			for _, finalizer := range finalizersOf(secret, group) {
				_, err := e.client.Send(ctx, kube.Write{
					Ref: ref, Patch: types.StrategicMergePatchType, Manager: keeper,
					Body: fmt.Appendf(nil, `{"metadata":{"$deleteFromPrimitiveList/finalizers":[%q]}}`, finalizer),
				})
				if err != nil && !kube.Absent(err) {
					return fmt.Errorf("take finalizer %s off %s: %w", finalizer, ref, err)
				}
				task.Report(stages.Notice, fmt.Sprintf("took finalizer %s off %s: its controller is gone", finalizer, ref))
			}
		}
	}
	return nil
}

// endingGroups returns the API groups all of whose CRDs are doomed.
func (e *Engine) endingGroups(ctx context.Context, doomed manifests.Inventory) (groups []string, err error) {
	for _, entry := range doomed {
		if entry.Defines != nil && !slices.Contains(groups, entry.Defines.Group) {
			groups = append(groups, entry.Defines.Group)
		}
	}
	if len(groups) == 0 {
		return nil, nil
	}
	all, err := e.find(ctx, nil, kube.CRD(""))
	for _, staying := range all.Without(doomed) {
		_, group, _ := strings.Cut(staying.Name, ".")
		groups = slices.DeleteFunc(groups, func(ending string) bool { return ending == group })
	}
	return groups, err
}
