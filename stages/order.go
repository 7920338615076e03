package stages

import (
	"slices"
	"strings"
	"time"
)

// CycleError is a set of edges that could never all be satisfied.
type CycleError struct {
	// Path starts and ends with the same stage.
	Path []string
}

func (e *CycleError) Error() string {
	return "the stages form a cycle: " + strings.Join(e.Path, " -> ")
}

type milestone struct {
	stage string
	ready bool
}

// before lists the milestones that must be passed first. Two to a stage is what lets uses be mutual.
func (g *Graph) before(m milestone) []milestone {
	var earlier []milestone
	if m.ready {
		for _, name := range append([]string{m.stage}, g.Stage(m.stage).Uses...) {
			earlier = append(earlier, milestone{stage: name})
		}
		return earlier
	}
	for _, name := range g.Stage(m.stage).AllNeeds() {
		earlier = append(earlier, milestone{stage: name, ready: true})
	}
	return earlier
}

// applyOrder sorts the stages so that each can be applied in turn, or finds a cycle.
func (g *Graph) applyOrder() ([]Stage, error) {
	var (
		order []Stage
		path  []milestone
		done  = map[milestone]bool{}
		visit func(milestone) error
	)
	visit = func(m milestone) error {
		if finished, entered := done[m]; finished {
			return nil
		} else if entered {
			return cycleThrough(path[slices.Index(path, m):])
		}
		done[m] = false
		path = append(path, m)
		for _, earlier := range g.before(m) {
			if err := visit(earlier); err != nil {
				return err
			}
		}
		path = path[:len(path)-1]
		done[m] = true
		if !m.ready {
			order = append(order, g.Stage(m.stage))
		}
		return nil
	}
	for _, stage := range g.stages {
		if err := visit(milestone{stage: stage.Name}); err != nil {
			return nil, err
		}
	}
	return order, nil
}

func cycleThrough(loop []milestone) error {
	var names []string
	for _, m := range loop {
		names = append(names, m.stage)
	}
	names = slices.Compact(names)
	if len(names) == 1 || names[0] != names[len(names)-1] {
		names = append(names, names[0])
	}
	return &CycleError{Path: names}
}

// walk visits what the edges lead to from name, deepest first.
func walk(name string, edges func(string) []string, seen map[string]bool, leave func(string)) {
	if seen[name] {
		return
	}
	seen[name] = true
	for _, next := range edges(name) {
		walk(next, edges, seen, leave)
	}
	leave(name)
}

// dependantsFirst lists the stages before what they depend on, as far as mutual groups allow.
func (g *Graph) dependantsFirst() []string {
	var order []string
	seen := map[string]bool{}
	edges := func(name string) []string { return g.Stage(name).Edges() }
	for _, stage := range g.stages {
		walk(stage.Name, edges, seen, func(name string) { order = append(order, name) })
	}
	slices.Reverse(order)
	return order
}

// groups maps each stage to its mutual group: the strongly connected component that holds it.
func (g *Graph) groups() map[string][]string {
	dependants := g.dependants()
	groups := map[string][]string{}
	seen := map[string]bool{}
	dependantsOf := func(name string) []string { return dependants[name] }
	for _, root := range g.dependantsFirst() {
		var group []string
		walk(root, dependantsOf, seen, func(name string) { group = append(group, name) })
		for _, member := range group {
			groups[member] = group
		}
	}
	return groups
}

// remaining estimates the longest path from each stage's start to the end of the run.
func (g *Graph) remaining() map[string]time.Duration {
	remaining := map[string]time.Duration{}
	for _, name := range g.dependantsFirst() {
		stage := g.Stage(name)
		remaining[name] += max(stage.Estimate, time.Second)
		for _, other := range stage.Edges() {
			remaining[other] = max(remaining[other], remaining[name])
		}
	}
	return remaining
}
