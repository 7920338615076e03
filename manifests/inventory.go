package manifests

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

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
	// Release is the Helm release, as namespace/name, whose marks the object has,
	// and NextRelease the one whose marks an unfinished run was about to give it.
	Release     string `json:"release,omitempty"`
	NextRelease string `json:"nextRelease,omitempty"`
}

// Named returns an entry that knows only an object's name.
func Named(ref kube.Ref) Entry { return Entry{Applied: wait.Applied{Ref: ref}} }

// EntryOf returns the entry of a live object of the given kind.
func EntryOf(kind kube.Ref, live metav1.Object) Entry {
	kind.Namespace, kind.Name = live.GetNamespace(), live.GetName()
	return Entry{Applied: wait.Applied{Ref: kind, UID: live.GetUID()}, Release: ReleaseOf(live)}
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
	return inventory.Where(func(entry Entry) bool {
		_, found := held[entry.Key()]
		return !found
	})
}

// With adds the entries of other that the inventory lacks.
func (inventory Inventory) With(other Inventory) Inventory {
	all, held := slices.Clone(inventory), inventory.ByKey()
	for _, entry := range other {
		if _, found := held[entry.Key()]; !found {
			all, held[entry.Key()] = append(all, entry), entry
		}
	}
	return all
}

// Where returns the entries that match.
func (inventory Inventory) Where(match func(Entry) bool) (matching Inventory) {
	for _, entry := range inventory {
		if match(entry) {
			matching = append(matching, entry)
		}
	}
	return matching
}

// OfKind returns the entries of some of Kubernetes' own kinds.
func (inventory Inventory) OfKind(kinds ...string) Inventory {
	return inventory.Where(func(entry Entry) bool { return entry.Is(kinds...) })
}

// Find returns an object's entry.
func (inventory Inventory) Find(ref kube.Ref) (Entry, bool) {
	for _, entry := range inventory {
		if entry.Name == ref.Name && entry.Key() == ref.Key() {
			return entry, true
		}
	}
	return Entry{}, false
}

// Has reports whether an object has an entry.
func (inventory Inventory) Has(ref kube.Ref) bool {
	_, found := inventory.Find(ref)
	return found
}

// Lists reports whether a live object is the very one that an entry saw.
func (inventory Inventory) Lists(live metav1.Object) bool { return inventory.hasUID(live.GetUID()) }

// Operates reports whether a live object names one of the entries as its owner.
func (inventory Inventory) Operates(live metav1.Object) bool {
	return slices.ContainsFunc(live.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return inventory.hasUID(owner.UID)
	})
}

func (inventory Inventory) hasUID(uid types.UID) bool {
	return slices.ContainsFunc(inventory, func(entry Entry) bool { return entry.UID == uid })
}

// Refs names the entries' objects.
func (inventory Inventory) Refs() (refs []kube.Ref) {
	for _, entry := range inventory {
		refs = append(refs, entry.Ref)
	}
	return refs
}

// Find lists the live objects of some kinds that match.
func Find(
	ctx context.Context, client *kube.Client, match func(metav1.Object) bool, kinds ...kube.Ref,
) (Inventory, error) {
	var entries Inventory
	for _, kind := range kinds {
		found, err := client.View().List(ctx, kind, match)
		if err != nil {
			return nil, err
		}
		for _, live := range found {
			entries = append(entries, EntryOf(kind, live))
		}
	}
	return entries, nil
}
