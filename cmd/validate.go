package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack"
)

// validation is the result of validate.
type validation struct {
	Stages int      `json:"stages"`
	Proved bool     `json:"proved"`
	Notes  []string `json:"notes"`
}

func (a *app) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate",
		Short: "Check the config, and prove the graph from the rendered objects",
		Long: "Check the config without a cluster or a network. With the charts in the cache, also render every\n" +
			"stage and check that each CRD and webhook that an object depends on comes from a stage that it needs.",
		Example: `  stackctl validate
  stackctl validate -f base.yaml -f site.yaml`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.load(); err != nil {
				return err
			}
			checked, err := prove(command.Context(), a.stack.Offline())
			if err != nil {
				return err
			}
			return result(a, checked, func(checked validation) string {
				for _, note := range checked.Notes {
					a.say("Note: %s", note)
				}
				return fmt.Sprintf("The config is valid: %d stages.\n", checked.Stages)
			})
		},
	}
}

// prove proves as much of the graph as can be rendered without a download.
func prove(ctx context.Context, offline *stack.Session) (checked validation, err error) {
	offline.Cache().Offline = true
	names := offline.Names()
	checked = validation{Stages: len(names), Proved: true}
	if checked.Notes, err = offline.Prove(ctx, names); !errors.Is(err, source.ErrOffline) {
		return checked, err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, err := offline.Render(ctx, offline.Stage(name))
		return errors.Is(err, source.ErrOffline)
	})
	_, err = offline.Prove(ctx, names)
	checked.Proved = false
	const note = "%d stages were not rendered, as their charts are not in the cache: run stackctl fetch"
	checked.Notes = []string{fmt.Sprintf(note, checked.Stages-len(names))}
	return checked, err
}
