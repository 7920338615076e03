package cmd

import (
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/config/schema"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the config's JSON Schema", Args: cobra.NoArgs,
		Example: "  stackctl schema > stackctl.schema.json",
		RunE: func(*cobra.Command, []string) error {
			text, err := schema.JSON(atmosphere.Names())
			if err != nil {
				return err
			}
			return a.print(string(text))
		},
	}
}
