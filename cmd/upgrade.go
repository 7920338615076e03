package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/deploy"
)

func (a *app) upgradeCommand() *cobra.Command {
	return a.stageCommand((*deploy.Engine).Upgrade, &cobra.Command{
		Use:   "upgrade STAGE...",
		Short: "Change only the named stages",
		Long:  "Converge the named stages after checking that what they depend on is ready.\nNothing else is changed; dependants whose inputs now differ are named.",
		Example: `  stackctl plan keystone && stackctl upgrade keystone
  stackctl upgrade nova neutron`,
	})
}

// stageCommand completes a command that changes the named stages of an installed cloud, and no others.
func (a *app) stageCommand(change func(*deploy.Engine, context.Context, []string) error, command *cobra.Command) *cobra.Command {
	command.Args, command.ValidArgsFunction = cobra.MinimumNArgs(1), a.completeStages
	command.RunE = func(command *cobra.Command, names []string) error {
		engine, names, err := a.loadOnly(names)
		if err != nil {
			return err
		}
		if onNodes, _ := engine.Split(names); len(onNodes) > 0 {
			return fmt.Errorf("stage %s runs on the machines: use stackctl up %[1]s", onNodes[0])
		}
		target, err := a.connect(command.Context())
		if err != nil {
			return err
		}
		if target.First {
			return fmt.Errorf("nothing is installed on cluster %s: use stackctl up", target.name)
		}
		return a.follow(command.Context(), func(ctx context.Context) error {
			return a.locked(ctx, func(ctx context.Context) error { return change(engine, ctx, names) })
		})
	}
	a.changeFlags(command)
	return command
}
