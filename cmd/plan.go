package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/ui"
	"github.com/stackctl/stackctl/stack"
)

func (a *app) planCommand() *cobra.Command {
	var withExitCode bool
	command := &cobra.Command{
		Use:   "plan [STAGE...]",
		Short: "Show what up would change",
		Long: "Show, by stage and object, what up would create, change, restart or delete.\n" +
			"It writes nothing, and masks secrets.",
		Example: `  stackctl plan
  stackctl plan keystone --exit-code`,
		ValidArgsFunction: a.completeStages,
		RunE: func(command *cobra.Command, names []string) error {
			if err := a.propose(command.Context()); err != nil {
				return err
			}
			reports, err := a.inspect(command.Context(), names, false)
			if err != nil {
				return err
			}
			var problems *multierror.Error
			for _, report := range reports {
				if report.Error != "" {
					problems = multierror.Append(problems, fmt.Errorf("%s: %s", report.Stage, report.Error))
				}
				if report.Health == stack.Orphaned {
					a.say("%s %s", report.Stage, report.Reason)
				}
			}
			changes := slices.ContainsFunc(reports, hasChanges)
			if problems == nil || changes || a.output == outputJSON {
				problems = multierror.Append(problems, result(a, reports, ui.Plan))
			}
			if problems.ErrorOrNil() == nil && changes && withExitCode {
				return exitCode(exitChanges)
			}
			return problems.ErrorOrNil()
		},
	}
	command.Flags().BoolVar(&withExitCode, "exit-code", false, "exit with 2 if anything would change")
	a.changeFlags(command)
	return command
}

// inspect reports on the named stages and what they depend on, or on all, whether or not the cluster exists yet.
func (a *app) inspect(ctx context.Context, names []string, health bool) ([]stack.Report, error) {
	if err := a.reach(ctx); err != nil && !errors.Is(err, errNoCluster) {
		return nil, err
	}
	selected, err := a.stack.Select(names, !health)
	if err != nil {
		return nil, err
	}
	onNodes, inCluster := a.stack.Split(selected)
	reports, err := a.stack.PlanNodes(ctx, onNodes)
	if err != nil && health && a.target != nil && ctx.Err() == nil {
		// A machine that is down is when the rest of the status matters most.
		reason := a.redact(strings.Join(strings.Fields(err.Error()), " "))
		report := stack.Report{Stage: onNodes[0], Health: stack.Unhealthy, Reason: reason, Changes: []stack.Change{}}
		reports, err = []stack.Report{report}, nil
	}
	if err != nil || a.target == nil {
		return append(reports, stack.BeforeCluster(inCluster)...), err
	}
	session, err := a.target.Read(ctx)
	if err != nil {
		return nil, err
	}
	inspect := session.Plan
	if health {
		inspect = session.Status
	}
	found, err := inspect(ctx, inCluster)
	if len(names) > 0 {
		found = slices.DeleteFunc(found, func(report stack.Report) bool { return report.Health == stack.Orphaned })
	}
	return append(reports, found...), err
}
