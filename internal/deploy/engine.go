// Package deploy runs stages against a cluster. Every command is a selection and a direction
// over one graph, and one routine that builds a step and compares it with what is live.
package deploy

import (
	"cmp"
	"fmt"
	"net/netip"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

const (
	// DefaultTimeout bounds a stage's own work.
	DefaultTimeout = 30 * time.Minute
	// DefaultParallel is how many stages write at once.
	DefaultParallel = 8
)

// Options are the user's choices for one command.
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
}

// Engine holds a stack and, once it has loaded a cluster, that cluster's state.
type Engine struct {
	Options
	Config  *config.Stack
	Sources spec.Sources
	// Cache holds users' remote charts.
	Cache   *source.Cache
	Outside spec.Outside
	Events  stages.Sink
	// Build identifies this binary, whose code is an input of every built-in step.
	Build    string
	Redactor *redact.Redactor

	stages map[string]spec.Stage
	graph  *stages.Graph

	client  *kube.Client
	cloud   cloudRecord
	secrets *secrets.Store
	facts   spec.Facts
	outputs *stages.Outputs
	// cramped says that the controllers have too little room for all stages' pods to wait at once.
	cramped bool
	records *records

	rendering  chan struct{} // bounds the memory that rendering takes
	namespaces sync.Map
	emitting   sync.Mutex // a notice may come from any goroutine
}

// Offline returns an engine with no cluster: placeholder secrets, and facts that follow the config.
func Offline(cfg *config.Stack, sources spec.Sources) *Engine {
	e := &Engine{
		Config: cfg, Sources: sources, secrets: secrets.Placeholders(), facts: offlineFacts(cfg), outputs: &stages.Outputs{},
		records: &records{}, rendering: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	e.Cache, _ = sources.(*source.Cache)
	e.Redactor = e.secrets.Redactor()
	e.Redactor.AddConfig(cfg)
	return e
}

func offlineFacts(cfg *config.Stack) spec.Facts {
	facts := spec.Facts{KubernetesVersion: "v" + cmp.Or(cfg.Kubernetes.Version, config.DefaultKubernetesVersion)}
	facts.ServiceCIDR, _ = netip.ParsePrefix(cmp.Or(cfg.Kubernetes.ServiceCIDR, "10.96.0.0/12"))
	for _, node := range cfg.Nodes {
		facts.Nodes = append(facts.Nodes, spec.Node{Name: node.Name, Address: node.Address, Controller: node.Has(config.RoleController), Compute: node.Has(config.RoleCompute)})
	}
	for number := 1; len(cfg.Nodes) == 0 && number <= controllersOf(cfg); number++ {
		facts.Nodes = append(facts.Nodes, spec.Node{Name: fmt.Sprint("node", number), Address: fmt.Sprint("192.0.2.", 100+number), Controller: true, Compute: true})
	}
	return facts
}

// SetStages gives the engine its stack, and checks the graph. Options must be set first.
func (e *Engine) SetStages(all []spec.Stage) (err error) {
	e.stages = map[string]spec.Stage{}
	var nodes []stages.Stage
	var cluster []string
	for _, stage := range all {
		e.stages[stage.Name] = stage
		node := stages.Stage{
			Name: stage.Name, Needs: stage.Needs, Uses: stage.Uses, Estimate: stage.Estimate,
			Timeout: cmp.Or(e.Config.Stages[stage.Name].Timeout, e.Timeout, stage.Timeout, DefaultTimeout),
		}
		if stage.OnNodes {
			cluster = []string{stage.Name}
		} else if len(node.Needs) == 0 {
			node.Needs = cluster
		}
		for _, step := range stage.Steps {
			for _, need := range step.Needs {
				if !slices.Contains(node.AllNeeds(), need) {
					node.Later = append(node.Later, need)
				}
			}
		}
		nodes = append(nodes, node)
	}
	e.graph, err = stages.New(nodes)
	return err
}

// Graph returns the stack's graph.
func (e *Engine) Graph() *stages.Graph { return e.graph }

// Stage returns a stage's declaration.
func (e *Engine) Stage(name string) spec.Stage { return e.stages[name] }

// Names lists the stages in the graph's order.
func (e *Engine) Names() (names []string) {
	for _, stage := range e.graph.Stages() {
		names = append(names, stage.Name)
	}
	return names
}

// Select returns the named stages, or all if none is named, in the graph's order.
func (e *Engine) Select(names []string, withDependencies bool) ([]string, error) {
	if err := e.checkNames(names, e.Names()); err != nil || len(names) == 0 {
		return e.Names(), err
	}
	chosen := setOf(names)
	if withDependencies {
		chosen = e.graph.Reach(stages.Stage.Edges, names...)
	}
	return slices.DeleteFunc(e.Names(), func(name string) bool { return !chosen[name] }), nil
}

func (e *Engine) checkNames(names, known []string) error {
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
func (e *Engine) Split(names []string) (onNodes, inCluster []string) {
	for _, name := range names {
		if e.stages[name].OnNodes {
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

// runOptions masks secrets at the one place that every event passes.
func (e *Engine) runOptions() stages.Options {
	return stages.Options{Parallel: cmp.Or(e.Parallel, DefaultParallel), Outputs: e.outputs, Events: e.emit}
}

func (e *Engine) emit(event stages.Event) {
	e.emitting.Lock()
	defer e.emitting.Unlock()
	if event.Message = e.Redactor.Redact(event.Message); e.Events != nil {
		e.Events(event)
	}
}

func (e *Engine) notice(stage, message string) {
	e.emit(stages.Event{Time: time.Now(), Stage: stage, Type: stages.Notice, Message: message})
}
