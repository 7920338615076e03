package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/ui"
	"github.com/stackctl/stackctl/stack"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status [STAGE...]",
		Short: "Show each stage's health, version and drift",
		Long: "Show each stage's health, version and drift, and for an unready one the reason.\n" +
			"The exit code is 1 unless all are ready and could be compared with the config.",
		Example: `  stackctl status
  stackctl status keystone -o json`,
		ValidArgsFunction: a.completeStages,
		RunE: func(command *cobra.Command, names []string) error {
			reports, err := a.inspect(command.Context(), names, true)
			if err != nil {
				return err
			}
			if err := result(a, reports, ui.Status); err != nil {
				return err
			}
			if slices.ContainsFunc(reports, func(report stack.Report) bool {
				return report.Error != "" || report.Health != stack.Healthy && report.Health != stack.Orphaned
			}) {
				return exitCode(exitFailure)
			}
			return nil
		},
	}
}
