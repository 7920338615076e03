// Package stages holds the graph of stages, its scheduler and the event stream.
// It knows nothing of Helm or Kubernetes.
package stages

import (
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/go-multierror"
)

// Stage is a node of the graph.
type Stage struct {
	Name string
	// Needs are ready before the stage starts.
	Needs []string
	// Later are needs that hold back only some of its steps; the work awaits them itself.
	Later []string
	// Uses are applied before the stage counts as ready. They may be mutual.
	Uses []string
	// Timeout bounds the stage's own work; zero is no bound.
	Timeout time.Duration
	// Estimate orders work: the longest remaining path goes first.
	Estimate time.Duration
}

// AllNeeds lists the early and the late needs.
func (s Stage) AllNeeds() []string { return slices.Concat(s.Needs, s.Later) }

// Edges lists every stage that s depends on directly.
func (s Stage) Edges() []string { return slices.Concat(s.Needs, s.Later, s.Uses) }

// Graph is a checked, immutable set of stages.
type Graph struct {
	stages []Stage
	index  map[string]int
}

// New checks names, edges and cycles. The stages' order is the upgrade order within a mutual group.
func New(stages []Stage) (*Graph, error) {
	graph := indexed(stages)
	var problems *multierror.Error
	for position, stage := range stages {
		if graph.index[stage.Name] != position {
			problems = multierror.Append(problems, fmt.Errorf("stage %s is declared twice", stage.Name))
		}
		for _, other := range stage.Edges() {
			if !graph.Has(other) {
				problems = multierror.Append(problems,
					fmt.Errorf("stage %s depends on %s, which is unknown or turned off", stage.Name, other))
			}
		}
	}
	if problems != nil {
		return nil, problems
	}
	order, err := graph.applyOrder()
	if err != nil {
		return nil, err
	}
	return indexed(order), nil
}

func indexed(stages []Stage) *Graph {
	index := make(map[string]int, len(stages))
	for position, stage := range stages {
		index[stage.Name] = position
	}
	return &Graph{stages: stages, index: index}
}

// Stages lists the stages, each after all that it needs.
func (g *Graph) Stages() []Stage { return slices.Clone(g.stages) }

// Has reports whether the graph holds the named stage.
func (g *Graph) Has(name string) bool {
	_, found := g.index[name]
	return found
}

// Stage returns a stage that the graph holds.
func (g *Graph) Stage(name string) Stage { return g.stages[g.index[name]] }

// Reach returns the named stages and all that the given edges lead to.
func (g *Graph) Reach(edges func(Stage) []string, names ...string) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !reached[name] {
			reached[name] = true
			queue = append(queue, edges(g.Stage(name))...)
		}
	}
	return reached
}

// Only returns the chosen stages and the edges among them. Where one depends on another through stages
// that are left out, it uses that other, so that the two keep their order.
func (g *Graph) Only(chosen map[string]bool) *Graph {
	kept := slices.DeleteFunc(g.Stages(), func(stage Stage) bool { return !chosen[stage.Name] })
	outside := func(name string) bool { return !chosen[name] }
	throughOutside := func(stage Stage) []string {
		if chosen[stage.Name] {
			return nil
		}
		return stage.Edges()
	}
	for i := range kept {
		stage := &kept[i]
		direct := stage.Edges()
		reached := g.Reach(throughOutside, direct...)
		for _, edges := range []*[]string{&stage.Needs, &stage.Later, &stage.Uses} {
			*edges = slices.DeleteFunc(slices.Clone(*edges), outside)
		}
		for _, other := range kept {
			if reached[other.Name] && other.Name != stage.Name && !slices.Contains(direct, other.Name) {
				stage.Uses = append(stage.Uses, other.Name)
			}
		}
	}
	return indexed(kept)
}

// Ordered gives each mutual group that is wholly installed its declared order,
// by dropping the edges that point forward in it.
func (g *Graph) Ordered(installed func(name string) bool) *Graph {
	groups := g.groups()
	stages := g.Stages()
	for i, stage := range stages {
		group := groups[stage.Name]
		if slices.ContainsFunc(group, func(member string) bool { return !installed(member) }) {
			continue
		}
		stages[i].Uses = slices.DeleteFunc(slices.Clone(stage.Uses), func(used string) bool {
			return g.index[used] >= i && slices.Contains(group, used)
		})
	}
	return indexed(stages)
}

// Reversed returns the graph of a removal: each stage needs those that depended on it.
func (g *Graph) Reversed() *Graph {
	dependants := g.Ordered(func(string) bool { return true }).dependants()
	stages := make([]Stage, len(g.stages))
	for i, stage := range g.stages {
		stages[len(stages)-1-i] = Stage{Name: stage.Name, Needs: dependants[stage.Name], Timeout: stage.Timeout}
	}
	return indexed(stages)
}

func (g *Graph) dependants() map[string][]string {
	dependants := map[string][]string{}
	for _, stage := range g.stages {
		for _, other := range stage.Edges() {
			dependants[other] = append(dependants[other], stage.Name)
		}
	}
	return dependants
}
