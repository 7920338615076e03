//go:build upstream && pace

package pace_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/stages/atmosphere"
	"github.com/stackctl/stackctl/test/harness"
)

var factor = flag.Float64("pace", 0.25, "the sandbox's pace: a lower one is quicker, and magnifies this machine's CPU time more")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// allInOne returns the whole catalogue for one node with the given storage.
func allInOne(t *testing.T, storage string) (*stack.Session, []spec.Stage) {
	dir, err := source.DefaultDir()
	check(t, err)
	cache := &source.Cache{Dir: dir}
	for _, id := range source.All() {
		if !cache.Has(id) {
			t.Fatalf("%s lacks source %s: run stackctl fetch", dir, id)
		}
	}
	text := "apiVersion: stackctl/v1\nkind: Stack\nprofile: aio\ndomain: cloud.example.test\nstorage: " + storage
	cfg, err := config.Parse("stackctl.yaml", []byte(text), atmosphere.Names())
	check(t, err)
	all, err := stack.Declare(cfg)
	check(t, err)
	loaded, err := stack.New(cfg, all, stack.Options{})
	check(t, err)
	return loaded.Offline(), all
}

// timeline holds when each stage first wrote and when it was ready, in modelled time since the run began.
type timeline struct {
	began, ready map[string]time.Duration
	total        time.Duration
}

// install runs the stages on a paced sandbox.
func install(t *testing.T, engine *stack.Session, all []spec.Stage) timeline {
	client, err := kube.New(sandboxtest.Start(t, sandbox.Options{Pace: *factor}).Config)
	check(t, err)
	defer client.Close()
	options, scratch := stack.Options{Timeout: time.Hour}, t.TempDir()
	options.Outside = func(outside spec.Outside) spec.Outside { return sandbox.Outside(outside, scratch) }

	start := time.Now()
	modelled := func() time.Duration { return time.Duration(float64(time.Since(start)) / *factor).Round(time.Second) }
	times := timeline{began: map[string]time.Duration{}, ready: map[string]time.Duration{}}
	options.Events = func(event stages.Event) {
		if _, began := times.began[event.Stage]; !began && event.Type == stages.Applying {
			times.began[event.Stage] = modelled()
		}
		if event.Type == stages.Ready || event.Type == stages.Failed {
			times.ready[event.Stage] = modelled()
			t.Logf("%7v %s %s", modelled(), event.Stage, event.Type)
		}
	}
	loaded, err := stack.New(engine.Config, all, options)
	check(t, err)
	check(t, harness.Up(t.Context(), loaded, client, loaded.Names()...))
	times.total = modelled()
	return times
}
