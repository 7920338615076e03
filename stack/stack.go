// Package stack is stackctl's engine. Its types give the order of calls: Load returns a Stack, which needs no cluster;
// Connect a Target; and that a Session, which only reads, or under the cluster's Lease a Writer.
//
// Every command is a selection and a goal over one graph, whose steps plan and apply themselves.
package stack

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node"
	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

const (
	// DefaultTimeout bounds a stage's own work.
	DefaultTimeout = 30 * time.Minute
	// DefaultParallel is how many stages write at once.
	DefaultParallel = 8
)

// Options are the caller's choices. The zero value is usable.
type Options struct {
	Parallel int
	// Timeout, if set, replaces the timeout of each stage that the config gives none.
	Timeout time.Duration
	// Adopt takes over objects and releases that stackctl did not make.
	Adopt          bool
	AllowDowngrade bool
	// Reconfigure consents to changing a choice that a stage's data rests on.
	Reconfigure bool
	// ChangeDomain consents to a config whose domain is not the cluster's.
	ChangeDomain bool

	// Events receives the progress, with secrets masked.
	Events stages.Sink
	// Cache holds all downloads. The default is the user's.
	Cache *source.Cache
	// Sources, if set, replace the cache's pinned sources.
	Sources spec.Sources
	// Outside, if set, changes how steps reach what is not in the cluster.
	Outside func(spec.Outside) spec.Outside
	// Build identifies this program. Manifests that are slow to build are built again only when it or their inputs change.
	Build string
	// NodeKubeconfig is where the credentials of a cluster on the config's nodes are written.
	// Without it, the stages that run on nodes are left out.
	NodeKubeconfig string
}

// Stack is a config's stages and their graph.
type Stack struct {
	Config   *config.Stack
	Redactor *redact.Redactor

	options Options
	stages  map[string]spec.Stage
	graph   *stages.Graph
	offline *Session

	rendering chan struct{} // bounds the memory that rendering takes
	noticed   sync.Map
	emitting  sync.Mutex // a notice may come from any goroutine
}

// Load returns the stack of a config: its nodes' stages, the catalogue's and the user's own.
func Load(cfg *config.Stack, options Options) (stack *Stack, err error) {
	var onNodes []spec.Stage
	if options.NodeKubeconfig != "" {
		workload := func(ctx context.Context) (node.Workload, error) { return stack.workload(ctx) }
		onNodes = node.Stages(cfg, node.Options{Kubeconfig: options.NodeKubeconfig, Workload: workload})
	}
	declared, err := Declare(cfg, onNodes...)
	if err != nil {
		return nil, err
	}
	return New(cfg, declared, options)
}

// New returns a stack of the given stages, and checks their graph.
func New(cfg *config.Stack, declared []spec.Stage, options Options) (*Stack, error) {
	if options.Cache == nil {
		dir, err := source.DefaultDir()
		if err != nil {
			return nil, err
		}
		options.Cache = &source.Cache{Dir: dir, Mirrors: cfg.Mirrors}
	}
	if options.Sources == nil {
		options.Sources = options.Cache
	}
	s := &Stack{
		Config: cfg, Redactor: &redact.Redactor{}, options: options, stages: map[string]spec.Stage{},
		rendering: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	s.Redactor.AddConfig(cfg)
	for _, stage := range declared {
		s.stages[stage.Name] = stage
	}
	s.offline = s.newSession()
	var err error
	s.graph, err = stages.New(s.vertices(declared))
	return s, err
}

// vertices makes each stage in the cluster that needs nothing else need the last that runs on nodes.
func (s *Stack) vertices(declared []spec.Stage) (vertices []stages.Stage) {
	var foundation []string
	for _, stage := range declared {
		vertex := stages.Stage{
			Name: stage.Name, Needs: stage.Needs, Uses: stage.Uses, Estimate: stage.Estimate, Timeout: s.timeoutOf(stage.Name),
		}
		if stage.OnNodes {
			foundation = []string{stage.Name}
		} else if len(vertex.Needs) == 0 {
			vertex.Needs = foundation
		}
		for _, step := range stage.Steps {
			for _, need := range step.Needs {
				if !slices.Contains(vertex.AllNeeds(), need) {
					vertex.Later = append(vertex.Later, need)
				}
			}
		}
		vertices = append(vertices, vertex)
	}
	return vertices
}

func (s *Stack) timeoutOf(name string) time.Duration {
	return cmp.Or(s.Config.Stages[name].Timeout, s.options.Timeout, s.stages[name].Timeout, DefaultTimeout)
}

// Offline returns a session with no cluster: placeholder secrets, and facts that follow the config.
func (s *Stack) Offline() *Session { return s.offline }

// Cache returns the cache of downloads.
func (s *Stack) Cache() *source.Cache { return s.options.Cache }

// Graph returns the stack's graph.
func (s *Stack) Graph() *stages.Graph { return s.graph }

// Stage returns a stage's declaration.
func (s *Stack) Stage(name string) spec.Stage { return s.stages[name] }

// Names lists the stages in the graph's order.
func (s *Stack) Names() (names []string) {
	for _, stage := range s.graph.Stages() {
		names = append(names, stage.Name)
	}
	return names
}

// Select returns the named stages, or all if none is named, in the graph's order.
func (s *Stack) Select(names []string, withDependencies bool) ([]string, error) {
	if err := checkNames(names, s.Names()); err != nil || len(names) == 0 {
		return s.Names(), err
	}
	chosen := setOf(names)
	if withDependencies {
		chosen = s.graph.Reach(stages.Stage.Edges, names...)
	}
	return slices.DeleteFunc(s.Names(), func(name string) bool { return !chosen[name] }), nil
}

func checkNames(names, known []string) error {
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		if near := config.Suggest(name, known); near != "" {
			return fmt.Errorf("stage %q is unknown or turned off%s", name, near)
		}
		return fmt.Errorf("stage %q is unknown or turned off: stackctl graph lists the stages", name)
	}
	return nil
}

// Split separates the stages that run on nodes from those that run in the cluster.
func (s *Stack) Split(names []string) (onNodes, inCluster []string) {
	for _, name := range names {
		if s.stages[name].OnNodes {
			onNodes = append(onNodes, name)
		} else {
			inCluster = append(inCluster, name)
		}
	}
	return onNodes, inCluster
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
