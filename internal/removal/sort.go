package removal

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Remover sorts and removes what stages let go.
type Remover struct {
	Cluster *kube.Client
	Records *state.Records
	// Wanted reports whether a stage of the config that stays wants an object, or may.
	Wanted func(kube.Ref) bool
	Reach  Reach
	// Going are the stages that are being removed. With Foreseeing, they count as gone already.
	Going      map[string]bool
	Foreseeing bool
	// AfterRemoval says that a stage was removed before this run, so that a volume's provisioner may be gone.
	AfterRemoval bool
	// Namespaces are those whose orphaned certificates go with cert-manager's CRDs.
	Namespaces map[string]bool
}

// Sorted is some objects of a stage by their fate. Each has its live UID.
type Sorted struct {
	stage string
	// candidates are the objects that were asked about.
	candidates manifests.Inventory
	// Doomed, Spared and Postponed include what controllers made for the doomed.
	Doomed, Spared, Postponed manifests.Inventory
	// Shared says that some of the stage lives on in another.
	Shared bool
	// data is the doomed that are data, and behind the data that would go with its doomed owner.
	data, behind manifests.Inventory
}

// Lost lists the doomed objects that cannot be rendered again.
func (s Sorted) Lost() manifests.Inventory {
	return s.Doomed.Where(func(entry manifests.Entry) bool { return entry.Custom() || s.data.Has(entry.Ref) })
}

// Sort gives each candidate its fate, and then all that depends on the doomed. It writes nothing.
func (r Remover) Sort(ctx context.Context, stage string, candidates manifests.Inventory) (Sorted, error) {
	if len(candidates) == 0 {
		return Sorted{stage: stage}, nil
	}
	s := r.sorting(stage, candidates)
	err := s.add(ctx, candidates, s.shownToBeOurs)
	for _, find := range []finder{r.instancesOf, r.operatedFor, r.issuedFor} {
		if err == nil {
			_, err = s.follow(ctx, find)
		}
	}
	if err == nil {
		s.behind, err = s.follow(ctx, r.dataBehind)
	}
	return s.Sorted, err
}

// SpareBehind protects the data of objects that are about to be deleted and created again.
func (r Remover) SpareBehind(ctx context.Context, stage string, replaced manifests.Inventory) (err error) {
	s := r.sorting(stage, replaced)
	s.Doomed = replaced
	if s.behind, err = s.follow(ctx, r.dataBehind); err != nil {
		return err
	}
	return r.protect(ctx, s.Sorted, nil)
}

func (r Remover) sorting(stage string, candidates manifests.Inventory) *sorting {
	others := slices.DeleteFunc(r.Records.All(), func(other state.Stage) bool {
		return other.Name == stage || r.Foreseeing && r.Going[other.Name]
	})
	sorted := Sorted{stage: stage, candidates: candidates}
	return &sorting{Remover: r, Sorted: sorted, record: r.Records.Get(stage), others: others}
}

// finder lists what depends on doomed objects.
type finder func(ctx context.Context, doomed manifests.Inventory) (manifests.Inventory, error)

// follow sorts what a finder finds, and returns what of that stays.
func (s *sorting) follow(ctx context.Context, find finder) (manifests.Inventory, error) {
	if len(s.Doomed) == 0 {
		return nil, nil
	}
	found, err := find(ctx, s.Doomed)
	if err == nil {
		err = s.add(ctx, found.Without(s.Doomed), func(manifests.Entry, metav1.Object) bool { return true })
	}
	return found.Without(s.Doomed), err
}

type sorting struct {
	Remover
	Sorted
	record state.Stage
	others []state.Stage
	usage  *usage
}

// shownToBeOurs takes by its name alone what the stage's programs make.
func (s *sorting) shownToBeOurs(entry manifests.Entry, live metav1.Object) bool {
	return entry.Owns(live) || slices.Contains(s.record.Made, entry.Ref)
}

func (s *sorting) add(
	ctx context.Context, entries manifests.Inventory, ours func(manifests.Entry, metav1.Object) bool,
) error {
	for _, entry := range entries {
		live, err := s.Cluster.View().Object(ctx, entry.Ref)
		if err != nil {
			return err
		}
		if live == nil {
			continue
		}
		facts := Facts{Ours: ours(entry, live), Held: s.held(entry.Ref), Wanted: s.Wanted(entry.Ref), Key: s.isKey(entry.Ref)}
		// An operator that has taken an object over lets it go only with its owner, as Rook does its list of monitors.
		takenOver := metav1.GetControllerOf(live) != nil && len(live.GetFinalizers()) > 0 && s.candidates.Has(entry.Ref)
		facts.Data = manifests.IsData(entry.Ref, live) || takenOver || slices.Contains(s.record.Made, entry.Ref)
		if FateOf(facts, s.Reach) == Delete {
			if facts.InUse, err = s.inUse(ctx, entry, live); err != nil {
				return err
			}
		}
		entry.UID, entry.Release = live.GetUID(), manifests.ReleaseOf(live)
		s.file(entry, facts)
	}
	return nil
}

func (s *sorting) file(entry manifests.Entry, facts Facts) {
	s.Shared = s.Shared || facts.Ours && (facts.Held || facts.Wanted) && !manifests.Communal(entry.Ref)
	switch FateOf(facts, s.Reach) {
	case Postpone:
		s.Postponed = append(s.Postponed, entry)
	case Spare:
		s.Spared = s.Spared.With(manifests.Inventory{entry})
	case Delete:
		s.Doomed = append(s.Doomed, entry)
		if facts.Data {
			s.data = append(s.data, entry)
		}
	}
}

// held leaves out what a stage that is going only keeps: of two such stages, each would leave it to the other.
func (s *sorting) held(ref kube.Ref) bool {
	applies := func(stage state.Stage) bool {
		return slices.ContainsFunc(stage.Steps, func(step state.Step) bool { return step.Inventory.Has(ref) })
	}
	return !s.Going[s.stage] && applies(s.record) || slices.ContainsFunc(s.others, func(other state.Stage) bool {
		return applies(other) || !s.Going[other.Name] && other.Kept.Has(ref)
	})
}

func (s *sorting) isKey(ref kube.Ref) bool {
	return slices.Contains(s.record.Keys, ref) || slices.ContainsFunc(s.Records.All(), func(other state.Stage) bool {
		return slices.Contains(other.Keys, ref)
	})
}
