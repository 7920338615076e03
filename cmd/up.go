package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/ui"
	"github.com/stackctl/stackctl/stack"
)

func (a *app) upCommand() *cobra.Command {
	var throwAway bool
	command := &cobra.Command{
		Use:   "up [STAGE...]",
		Short: "Install, finish or repair the cloud",
		Long: "Converge every stage, or the named ones and what they depend on.\n" +
			"Whatever happened to the last run, running it again finishes the job.",
		Example: `  stackctl up
  stackctl up keystone --yes          # identity, and all that it needs
  stackctl up --sandbox --stand-ins   # a rehearsal that needs no network`,
		ValidArgsFunction: a.completeStages,
		RunE: func(command *cobra.Command, names []string) error {
			ctx := command.Context()
			if !throwAway {
				if err := a.propose(ctx); err != nil {
					return err
				}
			}
			if err := a.load(); err != nil {
				return err
			}
			if _, err := a.stack.Select(names, true); err != nil {
				return err
			}
			if throwAway {
				if err := a.startThrowAway(ctx); err != nil {
					return err
				}
			}
			return a.up(ctx, names)
		},
	}
	command.Flags().BoolVar(&throwAway, "sandbox", false, "run on a throw-away control plane with simulated nodes")
	a.changeFlags(command)
	return command
}

// changeFlags adds the consents of the commands that compare the config with the cluster.
func (a *app) changeFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&a.options.Adopt, "adopt", false, "take over existing objects and Helm releases")
	flags.BoolVar(&a.options.AllowDowngrade, "allow-downgrade", false, "allow a lower version than the installed one")
	flags.BoolVar(&a.options.Reconfigure, "reconfigure", false,
		"allow another profile, region, database, storage, network backend, kind of TLS or namespace, or new keys")
	flags.BoolVar(&a.options.ChangeDomain, "change-domain", false,
		"allow a domain other than the one that the cluster has recorded")
}

func (a *app) up(ctx context.Context, names []string) error {
	if err := a.connect(ctx); err != nil && !errors.Is(err, errNoCluster) {
		return err
	}
	selected, err := a.stack.Select(names, true)
	if err != nil {
		return err
	}
	onNodes, inCluster := a.stack.Split(selected)
	pending, err := a.consentToNodes(ctx, onNodes)
	if err == nil && !pending && a.target != nil && a.target.First {
		err = a.confirmFirstInstall(ctx, len(inCluster))
	}
	if err == nil {
		err = a.saveProposal()
	}
	if err == nil && (pending || len(inCluster) == 0) {
		err = a.follow(ctx, func(ctx context.Context) error {
			if !pending {
				return nil
			}
			return a.stack.UpNodes(ctx, onNodes)
		})
	}
	if err != nil || len(inCluster) == 0 {
		return err
	}
	if a.target == nil {
		if err := a.connect(ctx); err != nil {
			return err
		}
	}
	return a.converge(ctx, stack.Up, inCluster)
}

// consentToNodes shows what would change on the machines, if anything, and asks.
func (a *app) consentToNodes(ctx context.Context, onNodes []string) (pending bool, err error) {
	reports, err := a.stack.PlanNodes(ctx, onNodes)
	if err != nil || !slices.ContainsFunc(reports, hasChanges) {
		return false, err
	}
	a.say("%s", ui.Plan(reports))
	return true, a.confirm(ctx, "Make these changes to the machines?")
}

func hasChanges(report stack.Report) bool { return len(report.Changes) > 0 }

func (a *app) confirmFirstInstall(ctx context.Context, stages int) error {
	what := fmt.Sprintf("%d stages on cluster %s, UID %s", stages, a.target.name, a.target.UID)
	if a.yes {
		a.say("Installing %s.", what)
	}
	return a.confirm(ctx, "Install "+what+"?")
}
