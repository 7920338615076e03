package cmd

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	if !command.Hidden {
		visit(command)
	}
	for _, child := range command.Commands() {
		eachCommand(child, visit)
	}
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	eachCommand((&app{}).rootCommand(), func(command *cobra.Command) {
		if command.Short == "" || !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s lacks a summary, or an example that uses it", command.CommandPath())
		}
	})
}

func TestCompletionOffersStageNames(t *testing.T) {
	offered := func(args ...string) []string {
		var out strings.Builder
		Run(t.Context(), slices.Concat([]string{cobra.ShellCompRequestCmd}, args, []string{""}), Streams{Out: &out, Err: io.Discard})
		return strings.Fields(out.String())
	}
	eachCommand((&app{}).rootCommand(), func(command *cobra.Command) {
		if !strings.Contains(command.Use, "STAGE") {
			return
		}
		if got := offered(command.Name()); !slices.Contains(got, "keystone") {
			t.Errorf("with no config, %s offers %v", command.Name(), got)
		}
		got := offered(command.Name(), "-f", "../examples/own-stages/stackctl.yaml", "greeter")
		if !slices.Contains(got, "greeter-check") || slices.Contains(got, "greeter") || slices.Contains(got, "keystone") {
			t.Errorf("after greeter, %s offers %v", command.Name(), got)
		}
	})
}
