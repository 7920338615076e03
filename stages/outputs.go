package stages

import (
	"maps"
	"sync"
)

// Outputs are the values that stages pass on, such as the ID of a network. The zero value is empty.
type Outputs struct {
	mu      sync.Mutex
	byStage map[string]map[string]string
}

// Set publishes one of a stage's outputs.
func (o *Outputs) Set(stage, key, value string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byStage == nil {
		o.byStage = map[string]map[string]string{}
	}
	if o.byStage[stage] == nil {
		o.byStage[stage] = map[string]string{}
	}
	o.byStage[stage][key] = value
}

// Get returns an output, if it has been published.
func (o *Outputs) Get(stage, key string) (value string, known bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	value, known = o.byStage[stage][key]
	return value, known
}

// Of returns a copy of one stage's outputs.
func (o *Outputs) Of(stage string) map[string]string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.byStage[stage])
}
