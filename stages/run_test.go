package stages_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-multierror"
	"pgregory.net/rapid"

	"github.com/stackctl/stackctl/stages"
)

// The runs below are in a synctest bubble: time is simulated, and a goroutine left behind fails the test.

// world is a random graph with a duration for each stage.
type world struct {
	graph *stages.Graph
	takes map[string]time.Duration
}

func drawWorld(t *rapid.T) world {
	names := make([]string, rapid.IntRange(1, 12).Draw(t, "size"))
	for i := range names {
		names[i] = fmt.Sprint("s", i)
	}
	w := world{takes: map[string]time.Duration{}}
	nodes := make([]stages.Stage, len(names))
	for i, name := range names {
		nodes[i].Name = name
		w.takes[name] = time.Duration(rapid.IntRange(1, 20).Draw(t, "seconds")) * time.Second
	}
	w.graph, _ = stages.New(nodes)
	for range rapid.IntRange(0, 3*len(names)).Draw(t, "edges") {
		trial, from := slices.Clone(nodes), rapid.IntRange(0, len(names)-1).Draw(t, "from")
		edges := rapid.SampledFrom([]*[]string{&trial[from].Needs, &trial[from].Later, &trial[from].Uses}).Draw(t, "kind")
		*edges = append(slices.Clone(*edges), rapid.SampledFrom(names).Draw(t, "to"))
		if graph, err := stages.New(trial); err == nil {
			nodes, w.graph = trial, graph
		}
	}
	return w
}

// log holds the position in the stream of each stage's first event of each type.
type log map[string]map[stages.EventType]int

func (w world) run(ctx context.Context, parallel int, work stages.Work) (log, error) {
	seen, position := log{}, 0
	err := stages.Run(ctx, w.graph, stages.Options{Parallel: parallel, Events: func(event stages.Event) {
		if position++; seen[event.Stage] == nil {
			seen[event.Stage] = map[stages.EventType]int{}
		}
		if seen[event.Stage][event.Type] == 0 {
			seen[event.Stage][event.Type] = position
		}
	}}, work)
	return seen, err
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (w world) work(ctx context.Context, task *stages.Task) error {
	task.Report(stages.Applying, "")
	if err := task.InSlot(ctx, func(*stages.Slot) error { return sleep(ctx, w.takes[task.Name]) }); err != nil {
		return err
	}
	if err := task.Await(ctx, task.Later...); err != nil {
		return err
	}
	task.Applied()
	return sleep(ctx, w.takes[task.Name])
}

func property(t *testing.T, check func(*rapid.T, world)) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		rapid.SyncTest(t, func(t *rapid.T) { check(t, w) })
	})
}

func TestNothingStartsBeforeItsEdgesAllow(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		seen, err := w.run(context.Background(), rapid.IntRange(1, 4).Draw(t, "parallel"), w.work)
		if err != nil {
			t.Fatal(err)
		}
		for _, stage := range w.graph.Stages() {
			before := func(edges []string, theirs, ours stages.EventType) {
				for _, other := range edges {
					if seen[other][theirs] == 0 || seen[other][theirs] > seen[stage.Name][ours] {
						t.Fatalf("%s was %s before %s was %s", stage.Name, ours, other, theirs)
					}
				}
			}
			before(stage.Needs, stages.Ready, stages.Applying)
			before(stage.Later, stages.Ready, stages.Applied)
			before(stage.Uses, stages.Applied, stages.Ready)
		}
	})
}

func TestTheCapHoldsAndWaitingDoesNotCount(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		limit := rapid.IntRange(1, 3).Draw(t, "parallel")
		var busy atomic.Int32
		occupy := func(ctx context.Context) error {
			defer busy.Add(-1)
			if int(busy.Add(1)) > limit {
				return errors.New("over the cap")
			}
			return sleep(ctx, time.Second)
		}
		_, err := w.run(context.Background(), limit, func(ctx context.Context, task *stages.Task) error {
			return task.InSlot(ctx, func(slot *stages.Slot) error {
				return errors.Join(occupy(ctx), slot.Idle(ctx, func() error { return task.Await(ctx, task.Later...) }), occupy(ctx))
			})
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestAFailureBlocksExactlyItsDependants(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		broken := rapid.SampledFrom(w.graph.Stages()).Draw(t, "broken").Name
		seen, err := w.run(context.Background(), 100, func(ctx context.Context, task *stages.Task) error {
			if task.Name == broken {
				return errors.New("broken")
			}
			return w.work(ctx, task)
		})
		var all *multierror.Error
		if !errors.As(err, &all) || len(all.Errors) != 1 || all.Errors[0].Error() != broken+": broken" {
			t.Fatalf("got %v", err)
		}
		// A stage that only uses another may be ready before that one is blocked, and then blocks nothing.
		reached := func(stage stages.Stage) []string {
			return slices.DeleteFunc(stage.Edges(), func(other string) bool { return seen[other][stages.Ready] > 0 })
		}
		for _, stage := range w.graph.Stages() {
			blocked, ready := seen[stage.Name][stages.Blocked] > 0, seen[stage.Name][stages.Ready] > 0
			mustBlock := slices.ContainsFunc(stage.Edges(), func(other string) bool { return seen[other][stages.Applied] == 0 }) ||
				slices.ContainsFunc(stage.AllNeeds(), func(other string) bool { return seen[other][stages.Ready] == 0 })
			if stage.Name != broken && (blocked == ready || blocked && !w.graph.Reach(reached, stage.Name)[broken] || mustBlock && !blocked) {
				t.Fatalf("%s ended as %v after %s failed", stage.Name, slices.Collect(maps.Keys(seen[stage.Name])), broken)
			}
		}
	})
}

func TestCancellingEndsEveryStageAndLeavesNoGoroutine(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		after := time.Duration(rapid.IntRange(0, 60_000).Draw(t, "milliseconds"))*time.Millisecond + time.Microsecond
		ctx, cancel := context.WithTimeout(context.Background(), after)
		defer cancel()
		start := time.Now()
		seen, err := w.run(ctx, 2, w.work)
		if time.Since(start) > after || (err == nil) != (ctx.Err() == nil) {
			t.Fatalf("cancelled after %s, ended after %s with %v", after, time.Since(start), err)
		}
		for name, events := range seen {
			if (events[stages.Ready] > 0) == (events[stages.Cancelled] > 0) {
				t.Fatalf("%s ended as %v", name, events)
			}
		}
	})
}

func TestAnUpgradeFollowsUsesStrictlyAndARemovalReversesThem(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		whole := w.graph
		w.graph = whole.Ordered(func(string) bool { return true })
		upgrade, err := w.run(context.Background(), 2, func(ctx context.Context, task *stages.Task) error {
			return errors.Join(task.AwaitUsed(ctx), w.work(ctx, task))
		})
		ordered := w.graph
		w.graph = whole.Reversed()
		removal, removalErr := w.run(context.Background(), 2, w.work)
		if err := errors.Join(err, removalErr); err != nil {
			t.Fatal(err)
		}
		for _, stage := range whole.Stages() {
			for _, used := range stage.Uses {
				mutual := whole.Reach(stages.Stage.Edges, used)[stage.Name]
				if !slices.Contains(ordered.Stage(stage.Name).Uses, used) {
					if !mutual {
						t.Fatalf("the edge from %s to %s was dropped", stage.Name, used)
					}
				} else if upgrade[used][stages.Ready] > upgrade[stage.Name][stages.Applying] || removal[stage.Name][stages.Ready] > removal[used][stages.Applying] {
					t.Fatalf("%s and %s overlapped", stage.Name, used)
				}
			}
		}
	})
}

func mustGraph(t *testing.T, nodes ...stages.Stage) *stages.Graph {
	t.Helper()
	graph, err := stages.New(nodes)
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func TestADeadlineDoesNotRunWhileAUsedStageIsStarting(t *testing.T) {
	for takes, want := range map[time.Duration]string{65 * time.Minute: "<nil>", 75 * time.Minute: "api: timed out after 10m0s"} {
		synctest.Test(t, func(t *testing.T) {
			w := world{graph: mustGraph(t, stages.Stage{Name: "db"}, stages.Stage{Name: "api", Uses: []string{"db"}, Timeout: 10 * time.Minute})}
			_, err := w.run(t.Context(), 2, func(ctx context.Context, task *stages.Task) error {
				return sleep(ctx, map[string]time.Duration{"db": time.Hour, "api": takes}[task.Name])
			})
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("after %s: got %v, want %s", takes, err, want)
			}
		})
	}
}

func TestAMutualGroupThatStallsTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := world{graph: mustGraph(t,
			stages.Stage{Name: "nova", Uses: []string{"neutron"}, Timeout: time.Minute},
			stages.Stage{Name: "neutron", Uses: []string{"nova"}, Timeout: time.Hour})}
		seen, err := w.run(t.Context(), 1, func(ctx context.Context, task *stages.Task) error {
			task.Applied()
			return sleep(ctx, 24*time.Hour)
		})
		if !errors.Is(err, stages.ErrTimeout) || seen["neutron"][stages.Blocked] == 0 {
			t.Errorf("got %v and %v", err, seen)
		}
	})
}

func TestTheLongestRemainingPathGetsTheNextSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := world{graph: mustGraph(t,
			stages.Stage{Name: "first"}, stages.Stage{Name: "leaf", Estimate: time.Minute},
			stages.Stage{Name: "trunk"}, stages.Stage{Name: "crown", Needs: []string{"trunk"}, Estimate: time.Hour})}
		seen, err := w.run(t.Context(), 1, func(ctx context.Context, task *stages.Task) error {
			time.Sleep(map[string]time.Duration{"leaf": 1, "trunk": 2}[task.Name])
			return task.InSlot(ctx, func(*stages.Slot) error { return sleep(ctx, time.Second) })
		})
		if err != nil || seen["trunk"][stages.Ready] > seen["leaf"][stages.Ready] {
			t.Errorf("got %v and %v", err, seen)
		}
	})
}

func TestALockAdmitsOneStage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := world{graph: mustGraph(t, stages.Stage{Name: "a"}, stages.Stage{Name: "b"}, stages.Stage{Name: "c", Needs: []string{"a", "b"}})}
		start := time.Now()
		_, err := w.run(t.Context(), 9, func(ctx context.Context, task *stages.Task) error {
			unlock, err := task.Lock(ctx, "apt")
			if err != nil {
				return err
			}
			defer unlock()
			return sleep(ctx, time.Second)
		})
		if err != nil || time.Since(start) != 3*time.Second {
			t.Errorf("got %v after %s of simulated time", err, time.Since(start))
		}
	})
}

func TestABadGraphIsRefusedByName(t *testing.T) {
	needs := func(name string, others ...string) stages.Stage { return stages.Stage{Name: name, Needs: others} }
	for want, nodes := range map[string][]stages.Stage{
		"a -> b -> c -> a":    {needs("a", "b"), needs("b", "c"), needs("c", "a")},
		"cycle: a -> a":       {needs("a", "a")},
		"cycle: a -> b -> a":  {needs("a", "b"), {Name: "b", Uses: []string{"a"}}},
		"a is declared twice": {needs("a"), needs("a")},
		"a depends on b":      {needs("a", "b")},
	} {
		if _, err := stages.New(nodes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestChosenStagesKeepTheirOrderThroughThoseLeftOut(t *testing.T) {
	graph := mustGraph(t, stages.Stage{Name: "operator"}, stages.Stage{Name: "database", Needs: []string{"operator"}},
		stages.Stage{Name: "service", Uses: []string{"database"}})
	edges := graph.Only(map[string]bool{"operator": true, "service": true}).Stage("service").Edges()
	if !slices.Equal(edges, []string{"operator"}) {
		t.Errorf("the service depends on %v", edges)
	}
}
