package deploy

import (
	"slices"
	"sync"

	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// reporter receives a stage's events.
type reporter func(stages.EventType, string)

func silent(stages.EventType, string) {}

// outputUse notes the outputs that a step read.
type outputUse struct {
	mu   sync.Mutex
	read bool
	// unknown lists the stages whose outputs were missing.
	unknown []string
}

func (e *Engine) env(stage string, report reporter) (*spec.Env, *outputUse) {
	use := &outputUse{}
	return &spec.Env{
		Config: e.Config, Sources: e.Sources, Secrets: e.secrets, Facts: e.facts, Outside: e.Outside, Cluster: e.client,
		Output: func(from, key string) string {
			use.mu.Lock()
			defer use.mu.Unlock()
			use.read = true
			if value, known := e.outputs.Get(from, key); known {
				return value
			}
			if !slices.Contains(use.unknown, from) {
				use.unknown = append(use.unknown, from)
			}
			return "(known after " + from + ")"
		},
		Publish:  func(key, value string) { e.outputs.Set(stage, key, value) },
		Progress: func(message string) { report(stages.Waiting, message) },
		Notice:   func(message string) { report(stages.Notice, message) },
	}, use
}

// Env returns what a step would see, for commands that work outside any stage.
func (e *Engine) Env() *spec.Env {
	env, _ := e.env("", silent)
	return env
}
