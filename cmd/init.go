package cmd

import (
	"errors"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/config/schema"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Write a short, commented stackctl.yaml", Args: cobra.NoArgs,
		Long: "Write a first config, and beside it a JSON Schema with which editors complete it.\n" +
			"An existing config is never overwritten.",
		Example: `  stackctl init
  stackctl init -f site.yaml`,
		RunE: func(*cobra.Command, []string) error {
			path, err := a.newConfigPath()
			if err != nil {
				return err
			}
			schemaPath, err := schema.WriteStarter(path, atmosphere.Names())
			if err == nil {
				a.say("Wrote %s and %s.\nSet the domain, or rehearse it as it is: stackctl up --sandbox --stand-ins%s",
					path, schemaPath, a.configFlag())
			}
			return err
		},
	}
}

// newConfigPath is where a command that makes a config writes it.
func (a *app) newConfigPath() (string, error) {
	switch len(a.configs) {
	case 0:
		return defaultConfig, nil
	case 1:
		return a.configs[0], nil
	}
	return "", errors.New("this command writes one config: give -f once")
}

// configFlag repeats the user's -f in a command that stackctl suggests.
func (a *app) configFlag() (flags string) {
	for _, path := range a.configs {
		flags += " -f " + shellescape.Quote(path)
	}
	return flags
}
