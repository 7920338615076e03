package stack

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

func (r *stageRun) record() state.Stage { return r.run.records.Get(r.Name) }

func (r *stageRun) edit(edit func(*state.Stage)) { r.run.records.Edit(r.Name, edit) }

func (r *stageRun) report(what stages.EventType, message string) { r.task.Report(what, message) }

func (r *stageRun) writer() manifests.Writer {
	return r.run.writerFor(r.report, r.record().Phase != state.Ready)
}

func (r *stageRun) env() *spec.Env {
	env, _ := r.run.env(r.Name, r.report)
	return env
}

// declare puts into the record, for its next write, what later commands must know without the config.
func (r *stageRun) declare() {
	vertex := r.run.graph.Stage(r.Name)
	r.edit(func(record *state.Stage) {
		record.Described, record.Remains = true, r.Remains
		record.Needs, record.Uses, record.Manages = vertex.AllNeeds(), vertex.Uses, r.Manages
		record.Made = state.Union(record.Made, slices.Concat(r.Makes, r.KeySecrets))
		record.Keys = state.Union(record.Keys, r.KeySecrets)
		if r.run.goal != Rollback {
			record.RestsOn = r.RestsOn
			dropUndeclared(r.Stage, record)
		}
	})
}

// noteChanging announces a step's first write. What was planned ahead may no longer hold.
func (r *stageRun) noteChanging(what string) {
	r.report(stages.Applying, what)
	r.run.moved.Store(true)
	clear(r.planned)
}

// save stores the secrets that the stage has asked for, and then its record.
func (r *stageRun) save(ctx context.Context, edit func(*state.Stage)) error {
	names, outputs := r.run.secretsUsed.of(r.Name), r.run.outputs.Of(r.Name)
	if err := r.run.secrets.Save(ctx); err != nil {
		return err
	}
	return r.run.records.Update(ctx, r.Name, func(record *state.Stage) {
		edit(record)
		record.Outputs, record.Secrets = outputs, state.Union(record.Secrets, names)
		r.opened = r.opened || record.Phase != state.Ready
	})
}

func (r *stageRun) noteReady(ctx context.Context) error {
	var filled []kube.Ref
	for _, key := range r.KeySecrets {
		if live, err := r.run.client.View().Object(ctx, key); err != nil {
			return err
		} else if live != nil {
			filled = append(filled, key)
		}
	}
	return r.save(ctx, func(record *state.Stage) {
		record.FilledKeys = filled
		record.NoteReady()
	})
}

// noteFailure stores how far the stage got, if it wrote anything.
func (r *stageRun) noteFailure(ctx context.Context) error {
	if !r.opened {
		return nil
	}
	ctx, cancel := r.tidyUp(ctx)
	defer cancel()
	// The record of intent already lets the next run carry on, so a cluster that is gone adds no second error.
	err := r.save(ctx, func(*state.Stage) {})
	if ctx.Err() != nil || errors.Is(err, kube.ErrLeaseLost) {
		return nil
	}
	return err
}

// Leaving a clean state may take tidyLimit, but only stopLimit once the run has been stopped.
const tidyLimit, stopLimit = 20 * time.Second, 1200 * time.Millisecond

// tidyUp returns a short context for leaving a clean state after ctx has ended.
func (r *stageRun) tidyUp(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyLimit)
	go func() {
		select {
		case <-r.stopped:
			time.AfterFunc(stopLimit, cancel)
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}
