package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node/shell"
	"github.com/stackctl/stackctl/stack/spec"
)

// machine is a node with what was last seen of it.
type machine struct {
	config.Node
	survey
	cfg      *config.Stack
	surveyed bool
}

// connect holds a connection for as long as work takes.
func (m *machine) connect(ctx context.Context, work func(shell.Shell) error) error {
	if m.Local {
		return work(shell.Local{})
	}
	remote, err := shell.Dial(ctx, m.SSH)
	if err != nil {
		return err
	}
	defer func() { _ = remote.Close() }() // The work is done or has failed by then.
	return work(remote)
}

// run runs one script.
func (m *machine) run(ctx context.Context, script string) (output string, err error) {
	err = m.connect(ctx, func(sh shell.Shell) error {
		output, err = sh.Run(ctx, script, nil)
		return err
	})
	return output, err
}

// change is one thing to do to a machine.
type change struct {
	// summary completes "would …".
	summary string
	apply   func(ctx context.Context, env *spec.Env, sh shell.Shell) error
}

// fleet is the machines of one run. Its steps run one after another.
type fleet struct {
	cfg      *config.Stack
	options  Options
	machines []*machine
	noticed  bool
	// joining admits one controller at a time, as etcd requires.
	joining, inviting sync.Mutex

	describing sync.Mutex
	described  *Workload
}

func newFleet(cfg *config.Stack, options Options) *fleet {
	f := &fleet{cfg: cfg, options: options}
	for _, node := range cfg.Nodes {
		f.machines = append(f.machines, &machine{Node: node, cfg: cfg})
	}
	return f
}

// each works on the machines side by side. One that fails does not stop the others.
func (f *fleet) each(work func(*machine) error) error {
	const atOnce = 32
	errs := make([]error, len(f.machines))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, m := range f.machines {
		group.Go(func() error {
			if err := work(m); err != nil {
				errs[i] = fmt.Errorf("node %s: %w", m.Name, err)
			}
			return nil
		})
	}
	_ = group.Wait() // It would report only the first failure; errs has them all.
	return errors.Join(errs...)
}

// look surveys the machines that have changed since the last look, so an unchanged run visits each once.
func (f *fleet) look(ctx context.Context) error {
	return f.each(func(m *machine) (err error) {
		if !m.surveyed {
			m.survey, err = m.takeSurvey(ctx)
			m.surveyed = err == nil
		}
		return err
	})
}

func (f *fleet) find(match func(*machine) bool) *machine {
	if i := slices.IndexFunc(f.machines, match); i >= 0 {
		return f.machines[i]
	}
	return nil
}

// step makes an action of two functions that list what to do to a machine. Undo may be nil.
func (f *fleet) step(name, summary string, do, undo func(*machine) []change) spec.Step {
	action := &spec.Action{Summary: summary, Run: f.applier(do)}
	action.Pending = func(ctx context.Context, _ *spec.Env) ([]string, error) {
		if err := f.look(ctx); err != nil {
			return nil, err
		}
		var lines []string
		for _, m := range f.machines {
			for _, change := range do(m) {
				lines = append(lines, change.summary+" on "+m.Name)
			}
		}
		return lines, nil
	}
	if undo != nil {
		action.Undo = f.applier(undo)
	}
	return spec.Step{Name: name, Action: action}
}

func (f *fleet) applier(list func(*machine) []change) spec.Func {
	return func(ctx context.Context, env *spec.Env) error {
		if err := f.look(ctx); err != nil {
			return err
		}
		return f.each(func(m *machine) error {
			changes := list(m)
			if len(changes) == 0 {
				return nil
			}
			m.surveyed = false
			return m.connect(ctx, func(sh shell.Shell) error {
				for _, change := range changes {
					env.Progress(m.Name + ": " + change.summary)
					if err := change.apply(ctx, env, sh); err != nil {
						return fmt.Errorf("%s: %w", change.summary, err)
					}
				}
				return nil
			})
		})
	}
}

// scripted is a change that one script makes.
func scripted(summary, script string) change {
	return change{summary, func(ctx context.Context, _ *spec.Env, sh shell.Shell) error {
		_, err := sh.Run(ctx, script, nil)
		return err
	}}
}
