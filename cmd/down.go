package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/node"
	"github.com/stackctl/stackctl/stack"
)

func (a *app) downCommand() *cobra.Command {
	var deleteData, resetNodes bool
	command := &cobra.Command{
		Use:   "down [STAGE...]",
		Short: "Remove stages, in reverse order",
		Long: "Remove the config's stages, or the named ones. CRDs, claims and Secrets stay unless\n" +
			"--delete-data is given, so that up returns to the same data and passwords.",
		Example: `  stackctl down manila
  stackctl down --delete-data --yes
  sudo stackctl down --reset-nodes --delete-data`,
		ValidArgsFunction: a.completeStages,
		RunE: func(command *cobra.Command, names []string) error {
			if err := a.load(); err != nil {
				return err
			}
			if !resetNodes {
				if err := a.connect(command.Context()); err != nil {
					return err
				}
				return a.down(command.Context(), names, deleteData)
			}
			if !deleteData || len(names) > 0 {
				return errors.New("--reset-nodes destroys the whole cluster: it needs --delete-data, and takes no stage names")
			}
			return a.resetNodes(command.Context())
		},
	}
	command.Flags().BoolVar(&deleteData, "delete-data", false,
		"also delete CRDs with all their objects, claims and Secrets")
	command.Flags().BoolVar(&resetNodes, "reset-nodes", false, "undo what up did to the config's nodes")
	return command
}

func (a *app) down(ctx context.Context, names []string, deleteData bool) error {
	if a.target.First {
		a.say("Nothing is installed on cluster %s.", a.target.name)
		return nil
	}
	return a.locked(ctx, func(ctx context.Context, writer stack.Writer) error {
		removal, err := writer.PrepareRemoval(ctx, names, deleteData)
		if err != nil {
			return err
		}
		for _, other := range removal.Others {
			a.say("%s %s", other.Stage, other.Reason)
		}
		if len(removal.Stages) == 0 && (!removal.Secrets || len(names) > 0) {
			a.say("Nothing to remove.")
			return nil
		}
		if err := a.confirmRemoval(ctx, removal); err != nil {
			return err
		}
		if err := a.follow(ctx, removal.Apply); err != nil {
			return err
		}
		for _, remains := range removal.Remains {
			a.say("%s", remains)
		}
		return nil
	})
}

func (a *app) confirmRemoval(ctx context.Context, removal *stack.Removal) error {
	what := cmp.Or(strings.Join(removal.Stages, ", "), "the stored secrets")
	question := fmt.Sprintf("Remove %s from cluster %s", what, a.target.name)
	if len(removal.Lost) > 0 || removal.Secrets {
		a.say("This data will be lost:")
		question += ", and delete this data"
	}
	for _, stage := range removal.Stages {
		for _, ref := range removal.Lost[stage] {
			if ref.Is("Namespace") {
				a.say("  %s: %s, if nothing else is left in it", stage, ref)
			} else {
				a.say("  %s: %s", stage, ref)
			}
		}
	}
	if removal.Secrets {
		a.say("  all stored passwords and keys, as no stage is left")
	}
	return a.confirm(ctx, question+"?")
}

func (a *app) resetNodes(ctx context.Context) error {
	if len(a.stack.Config.Nodes) == 0 {
		return errors.New("--reset-nodes needs `nodes` in the config")
	}
	// A cluster that was never finished has no kubeconfig. One that does not answer may be a stopped sandbox.
	if err := a.connect(ctx); err != nil && !errors.Is(err, errNoCluster) {
		return fmt.Errorf("%w; to reset the machines regardless, move the kubeconfig %s away", err, a.nodeKubeconfig())
	}
	if a.rehearsing {
		return a.down(ctx, nil, true)
	}
	var machines []string
	for _, node := range a.stack.Config.Nodes {
		machines = append(machines, node.Name)
	}
	lost, err := node.GuestsLost(ctx, a.stack.Config)
	if err != nil {
		return err
	}
	if len(lost) > 0 {
		a.say("This data will be lost too:\n  %s", strings.Join(lost, "\n  "))
	}
	question := "Destroy the cluster on " + strings.Join(machines, ", ") + ", with every database, image and volume in it?"
	if err := a.confirm(ctx, question); err != nil {
		return err
	}
	onNodes, _ := a.stack.Split(a.stack.Names())
	return a.follow(ctx, func(ctx context.Context) error { return a.stack.ResetNodes(ctx, onNodes) })
}
