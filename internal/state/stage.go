// Package state is what the cluster remembers of a cloud and its stages.
package state

import (
	"maps"
	"slices"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Phase is where a stage is in its life.
type Phase int

// The phases.
const (
	// Absent has no record.
	Absent Phase = iota
	// Installing has not been ready since it was last absent or removed.
	Installing
	// Ready has finished its last run.
	Ready
	// Changing has been ready, and has a run or a removal that did not finish.
	Changing
	// Removed has nothing left but what it keeps.
	Removed
)

// Present reports whether the stage may have something running.
func (p Phase) Present() bool { return p != Absent && p != Removed }

// Installed reports whether the stage is present and has been ready.
func (p Phase) Installed() bool { return p == Ready || p == Changing }

// Stage is a stage's record. It holds all that a removal or a backup needs, since the config may have changed.
// Its slices and maps are shared between copies, so they are replaced, never modified.
type Stage struct {
	Name  string `json:"name"`
	Phase Phase  `json:"-"`
	// Described is false in a record that has only the fields of format v1's first release.
	Described bool `json:"described,omitempty"`

	// Formerly is its old name, while the record under that may still list its objects.
	Formerly string `json:"formerly,omitempty"`

	// Needs, Uses and Manages order a removal.
	Needs   []string          `json:"needs,omitempty"`
	Uses    []string          `json:"uses,omitempty"`
	Manages []string          `json:"manages,omitempty"`
	Outputs map[string]string `json:"outputs,omitempty"`
	RestsOn map[string]string `json:"restsOn,omitempty"`
	Steps   []Step            `json:"steps,omitempty"`

	// Dropped is what the stage no longer wants and has not dealt with yet. Retired are such releases.
	Dropped manifests.Inventory `json:"dropped,omitempty"`
	Retired []Release           `json:"retired,omitempty"`
	// Leaving lists the workloads that a removal set out to delete, so that the next one waits for their pods too.
	Leaving []kube.Ref `json:"leaving,omitempty"`

	// Kept is data that the stage no longer applies, or that was spared when its owner went.
	Kept manifests.Inventory `json:"kept,omitempty"`
	// Made is data that the stage's programs make by themselves, whether or not it exists.
	Made []kube.Ref `json:"made,omitempty"`
	// Keys are Secrets that cannot be made again, and FilledKeys those that existed when the stage was last ready.
	Keys       []kube.Ref `json:"keys,omitempty"`
	FilledKeys []kube.Ref `json:"filledKeys,omitempty"`
	// Secrets are the names of the stored secrets that the stage uses.
	Secrets []string `json:"secrets,omitempty"`
	// Remains tells what of its data no removal reaches.
	Remains string `json:"remains,omitempty"`

	// LastReady is the state in which the stage was last ready, and ReadyBefore the other state before that.
	LastReady   Marks `json:"lastReady,omitempty"`
	ReadyBefore Marks `json:"readyBefore,omitempty"`
	// Edition, in a record that is not Described, is that of the steps that its last change touched.
	Edition int `json:"edition,omitempty"`
}

// Step is a step's record.
type Step struct {
	Name string `json:"name"`
	// Digest is that of what was last written in full, and Inputs that of what it was built from.
	Digest string `json:"digest,omitempty"`
	Inputs string `json:"inputs,omitempty"`
	// Target is the state that the last run wanted, finished or not.
	Target    manifests.Mark `json:"target,omitzero"`
	Version   string         `json:"version,omitempty"`
	Edition   int            `json:"edition,omitempty"`
	Release   string         `json:"release,omitempty"`
	Namespace string         `json:"namespace,omitempty"`
	// Open says that the step's Before has run and its After has not.
	Open      bool                `json:"open,omitempty"`
	Inventory manifests.Inventory `json:"inventory,omitempty"`
}

// Release names a Helm release.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Marks is a state of a whole stage, by step.
type Marks map[string]manifests.Mark

// Step returns a step's record, which may be empty.
func (s Stage) Step(name string) Step {
	for _, step := range s.Steps {
		if step.Name == name {
			return step
		}
	}
	return Step{Name: name}
}

// EditStep changes a step's record, and adds it if need be.
func (s *Stage) EditStep(name string, edit func(*Step)) {
	s.Steps = slices.Clone(s.Steps)
	at := slices.IndexFunc(s.Steps, func(step Step) bool { return step.Name == name })
	if at < 0 {
		at, s.Steps = len(s.Steps), append(s.Steps, Step{Name: name})
	}
	edit(&s.Steps[at])
}

// Applied lists what the stage's steps own.
func (s Stage) Applied() (applied manifests.Inventory) {
	for _, step := range s.Steps {
		applied = append(applied, step.Inventory...)
	}
	return applied
}

// Listed is all that the stage has applied, has dropped or keeps.
func (s Stage) Listed() manifests.Inventory { return s.Applied().With(s.Dropped).With(s.Kept) }

// Find returns an object's entry among the listed.
func (s Stage) Find(ref kube.Ref) (manifests.Entry, bool) {
	for _, step := range s.Steps {
		if entry, found := step.Inventory.Find(ref); found {
			return entry, true
		}
	}
	if entry, found := s.Dropped.Find(ref); found {
		return entry, true
	}
	return s.Kept.Find(ref)
}

// Empty reports whether the record stands for nothing in the cluster.
func (s Stage) Empty() bool {
	return !s.Phase.Present() && len(s.Dropped)+len(s.Kept)+len(s.Made)+len(s.Keys)+len(s.Secrets) == 0
}

// Assign makes an inventory a step's. What the step owned and no step owns now is dropped.
func (s *Stage) Assign(name string, inventory manifests.Inventory) {
	before := s.Step(name).Inventory
	s.EditStep(name, func(step *Step) { step.Inventory = inventory })
	s.Dropped = before.With(s.Dropped).Without(s.Applied())
	s.Kept = s.Kept.Without(inventory)
}

// DropStep drops all that a step owns, its release too.
func (s *Stage) DropStep(name string) {
	s.Assign(name, nil)
	s.MoveStep(name, Release{Namespace: s.Step(name).Namespace})
	s.EditStep(name, func(step *Step) { step.Digest, step.Inputs = "", "" })
}

// MoveStep gives a step its namespace and release, and retires the release that it had.
func (s *Stage) MoveStep(name string, to Release) {
	s.EditStep(name, func(step *Step) {
		if step.Release != "" {
			s.Retired = Union(s.Retired, []Release{{step.Namespace, step.Release}})
		}
		step.Namespace, step.Release = to.Namespace, to.Name
	})
	s.Retired = slices.DeleteFunc(slices.Clone(s.Retired), func(retired Release) bool { return retired == to })
}

// Disown forgets objects that are now another stage's.
func (s *Stage) Disown(taken manifests.Inventory) {
	s.Steps = slices.Clone(s.Steps)
	for i, step := range s.Steps {
		if left := step.Inventory.Without(taken); len(left) < len(step.Inventory) {
			// Its own config would want them back, and must be compared again.
			s.Steps[i].Inventory, s.Steps[i].Digest, s.Steps[i].Inputs = left, "", ""
		}
	}
	s.Dropped, s.Kept = s.Dropped.Without(taken), s.Kept.Without(taken)
}

// Targets is the state that the last run wanted.
func (s Stage) Targets() Marks {
	targets := Marks{}
	for _, step := range s.Steps {
		if step.Target.Digest != "" {
			targets[step.Name] = step.Target
		}
	}
	return targets
}

// Same reports whether two states differ only in their revisions' numbers.
func (m Marks) Same(other Marks) bool {
	return maps.EqualFunc(m, other, func(a, b manifests.Mark) bool { return a.Digest == b.Digest })
}

// With returns the state with one step's mark replaced.
func (m Marks) With(step string, mark manifests.Mark) Marks {
	changed := Marks{}
	maps.Copy(changed, m)
	changed[step] = mark
	return changed
}

// NoteReady ends a run.
func (s *Stage) NoteReady() {
	now := s.Targets()
	if !now.Same(s.LastReady) {
		s.ReadyBefore = s.LastReady
	}
	s.Phase, s.LastReady = Ready, now
}

// Unsettle begins a change.
func (s *Stage) Unsettle() {
	if s.Phase.Installed() {
		s.Phase = Changing
	} else {
		s.Phase = Installing
	}
}

// Union returns a with the items of b that it lacks.
func Union[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}
