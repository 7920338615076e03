package stack

import (
	"cmp"
	"context"
	"slices"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

// The first release of record format v1 stored neither a stage's keys nor the states in which it was ready.

// inferData gives such a record what the catalogue says of its stage's data.
func (s *Session) inferData(record *state.Stage) {
	declared, configured := s.stages[record.Name]
	record.Keys = declared.KeySecrets
	if !configured {
		// These are exported and spared, but not taken for its own.
		record.Keys = atmosphere.KeySecretsOf(record.Name)
	}
	record.Made = state.Union(record.Made, slices.Concat(atmosphere.MadeBy(record.Name), declared.KeySecrets))
	record.Manages, record.Remains = declared.Manages, declared.Remains
	if record.Phase.Installed() {
		record.FilledKeys = declared.KeySecrets
	}
}

// inferMarks takes the states from the steps' own histories, where each revision counted as ready.
func (s *Session) inferMarks(ctx context.Context, name string) error {
	record := s.records.Get(name)
	if record.Described || record.Phase == state.Absent {
		return nil
	}
	present, previous := state.Marks{}, state.Marks{}
	for _, step := range record.Steps {
		if len(step.Inventory) == 0 {
			continue
		}
		now, before, err := s.lastTwoStates(ctx, name, step)
		if err != nil {
			return err
		}
		if step.Edition != record.Edition || before.Digest == "" {
			before = now
		}
		present[step.Name], previous[step.Name] = now, before
	}
	s.records.Edit(name, func(record *state.Stage) {
		for step, mark := range present {
			record.EditStep(step, func(step *state.Step) { step.Target = mark })
		}
		if record.Phase.Installed() {
			record.LastReady = previous
		}
		if record.Phase == state.Ready {
			record.NoteReady()
		}
		record.Described = true
	})
	return nil
}

func (s *Session) lastTwoStates(
	ctx context.Context, stage string, step state.Step,
) (now, before manifests.Mark, err error) {
	if step.Release == "" {
		before, err = s.historyOf(stage, step.Name).Previous(ctx)
		return manifests.Mark{Digest: cmp.Or(step.Digest, "unfinished")}, before, err
	}
	history, err := charts.HistoryOf(ctx, s.client, step.Namespace, step.Release)
	return history.Latest().Mark(), history.Previous().Mark(), err
}
