package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/stack"
)

func (a *app) upgradeCommand() *cobra.Command {
	return a.stageCommand(stack.Upgrade, &cobra.Command{
		Use:   "upgrade STAGE...",
		Short: "Change only the named stages",
		Long: "Converge the named stages after checking that what they depend on is ready.\n" +
			"Nothing else is changed; dependants whose inputs now differ are named.",
		Example: `  stackctl plan keystone && stackctl upgrade keystone
  stackctl upgrade nova neutron`,
	})
}

// stageCommand completes a command that changes the named stages of an installed cloud, and no others.
func (a *app) stageCommand(goal stack.Goal, command *cobra.Command) *cobra.Command {
	command.Args, command.ValidArgsFunction = cobra.MinimumNArgs(1), a.completeStages
	command.RunE = func(command *cobra.Command, names []string) error {
		names, err := a.loadOnly(names)
		if err != nil {
			return err
		}
		if onNodes, _ := a.stack.Split(names); len(onNodes) > 0 {
			return fmt.Errorf("stage %s runs on the machines: use stackctl up %[1]s", onNodes[0])
		}
		if err := a.connect(command.Context()); err != nil {
			return err
		}
		if a.target.First {
			return fmt.Errorf("nothing is installed on cluster %s: use stackctl up", a.target.name)
		}
		return a.converge(command.Context(), goal, names)
	}
	a.changeFlags(command)
	return command
}
