package manifests

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/stackctl/stackctl/kube"
)

// updateFor returns the write that turns the live object into the wanted one.
func (c *Change) updateFor(wanted, live Object) (write kube.Write, err error) {
	write = kube.Write{Ref: c.Ref, Patch: types.ApplyPatchType}
	if write.Body, err = wanted.MarshalJSON(); err != nil || c.serverSide() {
		return write, err
	}
	earlier := write.Body
	if released := c.set.Released[c.Key()]; released != nil {
		normalise(released)
		released.SetAPIVersion(c.APIVersion)
		if earlier, err = released.MarshalJSON(); err != nil {
			return write, err
		}
	}
	current, err := live.MarshalJSON()
	if err != nil {
		return write, err
	}
	typed, err := scheme.Scheme.New(c.GVK())
	if err != nil {
		// Unlike Helm, this takes the live object into account for custom resources too, and so repairs their drift.
		write.Patch = types.MergePatchType
		write.Body, err = jsonmergepatch.CreateThreeWayJSONMergePatch(earlier, write.Body, current)
		return write, err
	}
	rules, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return write, err
	}
	write.Patch = types.StrategicMergePatchType
	write.Body, err = strategicpatch.CreateThreeWayMergePatch(earlier, write.Body, current, rules, true)
	return write, err
}
