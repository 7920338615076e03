package cmd

import (
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/stack"
)

func (a *app) rollbackCommand() *cobra.Command {
	return a.stageCommand(stack.Rollback, &cobra.Command{
		Use:   "rollback STAGE...",
		Short: "Return a stage to its previous revision",
		Long: "Undo a stage's last change. CRDs stay as they are. It is refused where a database\n" +
			"migration has run with another image since.",
		Example: "  stackctl rollback keystone",
	})
}
