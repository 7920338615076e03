package deploy

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/stackctl/stackctl/kube"
)

// update changes the stage's record, and stores it if store is set.
func (r *stageRun) update(ctx context.Context, store bool, change func(*stageRecord)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.record)
	if !store {
		return nil
	}
	r.record.Name, r.record.Needs, r.record.Uses, r.record.Removed = r.stage.Name, r.graph.Stage(r.stage.Name).AllNeeds(), r.stage.Uses, false
	r.record.Made = r.made(r.record)
	if r.record.Outputs = r.outputs.Of(r.stage.Name); !r.back {
		r.record.RestsOn = r.stage.RestsOn
	}
	return r.records.save(ctx, r.record)
}

func (r *stageRun) noteReady(ctx context.Context) error {
	stored := r.records.get(r.stage.Name)
	edges := r.graph.Stage(r.stage.Name)
	same := stored.Ready && maps.Equal(stored.RestsOn, r.stage.RestsOn) && slices.Equal(stored.Needs, edges.AllNeeds()) && slices.Equal(stored.Uses, edges.Uses) &&
		slices.EqualFunc(stored.Steps, r.record.Steps, func(a, b stepRecord) bool { return a.Digest == b.Digest && a.Inputs == b.Inputs && a.Open == b.Open })
	return r.update(ctx, !same, func(record *stageRecord) { record.Ready, record.Installed = true, true })
}

// noteFailure stores how far the stage got, if it wrote anything.
func (r *stageRun) noteFailure(ctx context.Context) error {
	if stored := r.records.get(r.stage.Name); !stored.present() || stored.Ready {
		return nil
	}
	ctx, cancel := r.tidyUp(ctx)
	defer cancel()
	// The record of intent already lets the next run carry on, so a cluster that is gone adds no second error.
	if err := r.update(ctx, true, func(*stageRecord) {}); ctx.Err() == nil && !errors.Is(err, kube.ErrLeaseLost) {
		return err
	}
	return nil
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
