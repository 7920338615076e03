package manifests

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// Entry is an object that a step owns.
type Entry struct {
	wait.Applied
	// Hash is that of the object as it was wanted.
	Hash string `json:"hash,omitempty"`
	// Next is the Hash that an unfinished run was about to write.
	Next string `json:"next,omitempty"`
	// Seen is the live object's Fingerprint when it was last known to match.
	Seen string `json:"seen,omitempty"`
	// Hook marks a Helm hook, which is run rather than kept in step.
	Hook bool `json:"hook,omitempty"`
	// Required marks a hook that pods look for, which must therefore exist.
	Required bool `json:"required,omitempty"`
}

// Inventory lists what a step owns.
type Inventory []Entry

// ByKey indexes the inventory.
func (inventory Inventory) ByKey() map[kube.Key]Entry {
	entries := make(map[kube.Key]Entry, len(inventory))
	for _, entry := range inventory {
		entries[entry.Key()] = entry
	}
	return entries
}

// Without returns the entries that other lacks.
func (inventory Inventory) Without(other Inventory) Inventory {
	held := other.ByKey()
	return slices.DeleteFunc(slices.Clone(inventory), func(entry Entry) bool {
		_, found := held[entry.Key()]
		return found
	})
}

// HoldsData reports whether deleting the object would destroy what cannot be rendered again.
func HoldsData(ref kube.Ref) bool {
	return ref.Is("CustomResourceDefinition", "Namespace", "PersistentVolumeClaim", "PersistentVolume")
}

// Digest is a short hash of anything that JSON can hold.
func Digest[T any](value T) (string, error) {
	encoded, err := json.Marshal(value)
	return hash(encoded), err
}

func hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}

// Fingerprint changes whenever anything but an object's status does. It needs only
// metadata, which is what lets an unchanged run check for drift without rendering.
func Fingerprint(object metav1.Object) string {
	version := object.GetResourceVersion()
	if object.GetGeneration() > 0 {
		version = strconv.FormatInt(object.GetGeneration(), 10)
	}
	text := []byte(string(object.GetUID()) + " " + version + " " + strconv.FormatBool(object.GetDeletionTimestamp() != nil))
	for _, fields := range []map[string]string{object.GetLabels(), object.GetAnnotations()} {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if key != "deployment.kubernetes.io/revision" {
				text = append(text, "\x00"+key+"\x00"+fields[key]...)
			}
		}
		text = append(text, '\n')
	}
	return hash(text)[:16]
}

func (e *Entry) saw(live metav1.Object) {
	e.UID, e.Generation, e.Seen = live.GetUID(), live.GetGeneration(), Fingerprint(live)
}

// Untouched reports whether the live object, which may be nil, is as the entry last saw it.
func (e Entry) Untouched(live metav1.Object) bool {
	switch {
	case e.Hook:
		return live != nil || !e.Required
	case live == nil:
		return e.Transient && e.Seen != ""
	}
	return e.Seen == Fingerprint(live)
}
