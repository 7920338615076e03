package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/stack/spec"
)

// finding is something that stands in the way, with what to do about it.
type finding struct {
	// check is its name in host.ignore, or one of fatal and advice.
	check, message string
}

const (
	fatal  = ""
	advice = "advice"
)

type findings []finding

func (list *findings) add(check, format string, args ...any) {
	*list = append(*list, finding{check, fmt.Sprintf(format, args...)})
}

// preflight reports all that is wrong with all nodes, and changes nothing.
func (f *fleet) preflight(ctx context.Context, env *spec.Env) error {
	unreachable := f.look(ctx)
	found := f.check()
	if unreachable != nil {
		found.add(fatal, "%v", unreachable)
	} else {
		if _, err := f.pendingKubeconfig(ctx, env); err != nil {
			found.add(fatal, "%v", err)
		}
		if f.find(func(m *machine) bool { return !m.started() }) != nil {
			workload, err := f.workload(ctx)
			if err != nil {
				return err
			}
			found.checkCapacity(f.machines, workload)
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	notices, err := found.judge(f.cfg.Host.Ignore)
	if !f.noticed {
		for _, notice := range notices {
			env.Notice(notice)
		}
	}
	f.noticed = true
	return err
}

// check makes the findings that follow from the surveys alone.
func (f *fleet) check() findings {
	var found findings
	if _, err := containerdFiles(f.cfg); err != nil {
		found.add(fatal, "%v", err)
	}
	found.checkRanges(f.cfg)
	for _, m := range f.machines {
		if !m.surveyed {
			continue
		}
		var own findings
		own.checkIdentity(m)
		own.checkMembership(m, f.seed())
		if !m.joined() {
			own.checkSystem(m)
			own.checkProcessor(m)
			own.checkModules(m)
			own.checkHypervisor(m)
			own.checkFiles(m)
		}
		if !m.started() {
			own.checkOccupants(m)
			own.checkRoutes(m)
		}
		for _, finding := range own {
			found.add(finding.check, "node %s: %s", m.Name, finding.message)
		}
	}
	return found
}

func (list findings) judge(ignored []string) (notices []string, err error) {
	var problems []string
	for _, finding := range list {
		switch {
		case finding.check == advice || slices.Contains(ignored, finding.check):
			notices = append(notices, finding.message)
		case finding.check == fatal:
			problems = append(problems, finding.message)
		default:
			problems = append(problems,
				fmt.Sprintf("%s (to go on regardless, add %s to host.ignore)", finding.message, finding.check))
		}
	}
	if len(problems) > 0 {
		err = errors.New("preflight failed, and nothing was changed:\n  - " + strings.Join(problems, "\n  - "))
	}
	return notices, err
}
