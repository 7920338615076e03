package stack

import (
	"slices"
	"sync"

	"github.com/stackctl/stackctl/internal/database"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// reading notes which outputs a step was built from.
type reading struct {
	mu   sync.Mutex
	read bool
	// awaited lists the stages whose outputs were not known.
	awaited []string
}

func (r *reading) note(stage string, output spec.Output) spec.Output {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.read = true
	if !output.Known {
		r.awaited = state.Union(r.awaited, []string{stage})
	}
	return output
}

func (s *Session) env(stage string, report reporter) (*spec.Env, *reading) {
	outputs := &reading{}
	return &spec.Env{
		Config: s.Config, Sources: s.options.Sources, Facts: s.facts, Outside: s.outside(), Cluster: s.client,
		Secrets: s.secrets.Noting(func(name string) { s.secretsUsed.note(stage, name) }),
		Output: func(from, key string) spec.Output {
			if value, known := s.outputs.Get(from, key); known {
				return outputs.note(from, spec.Output{Text: value, Known: true})
			}
			return outputs.note(from, spec.NotYet(from))
		},
		Await:    func(from string) spec.Output { return outputs.note(from, spec.NotYet(from)) },
		Publish:  func(key, value string) { s.outputs.Set(stage, key, value) },
		Progress: func(message string) { report(stages.Waiting, message) },
		Notice:   func(message string) { report(stages.Notice, message) },
	}, outputs
}

// Env returns what a step would see, for commands that work outside any stage.
func (s *Session) Env() *spec.Env {
	env, _ := s.env("", silent)
	return env
}

func (s *Session) outside() spec.Outside {
	outside := spec.Outside{Download: s.options.Cache.Download}
	if s.client != nil {
		outside.Database = database.Connector(s.client)
	}
	if s.options.Outside == nil {
		return outside
	}
	return s.options.Outside(outside)
}

// secretUses notes the stored secrets that each stage has asked for.
type secretUses struct {
	mu      sync.Mutex
	byStage map[string][]string
}

func (u *secretUses) note(stage, name string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.byStage[stage] = state.Union(u.byStage[stage], []string{name})
}

func (u *secretUses) of(stage string) []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Sorted(slices.Values(u.byStage[stage]))
}
