package cmd

import (
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/stack"
)

func (a *app) reinstallCommand() *cobra.Command {
	return a.stageCommand(stack.Reinstall, &cobra.Command{
		Use:   "reinstall STAGE...",
		Short: "Recreate a stage's workloads and keep its data",
		Long: "Delete and recreate the stage's workloads, and put back whatever else is missing.\n" +
			"The pods of a database or broker that an operator runs are replaced one at a time.\n" +
			"CRDs, custom resources, claims and Secrets are kept.",
		Example: "  stackctl reinstall orc",
	})
}
