package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/bundle/contents"
)

func (a *app) imagesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "images [STAGE...]", Short: "List the container images that the config needs",
		Long: "List the images of every stage, or of the named ones: those of their pods, and those that their\n" +
			"operators will start. It needs no cluster.",
		Example: `  stackctl images
  stackctl images keystone -o json`,
		ValidArgsFunction: a.completeStages,
		RunE: func(command *cobra.Command, names []string) error {
			names, err := a.loadOnly(names)
			if err != nil {
				return err
			}
			images, err := contents.Images(command.Context(), a.stack, names)
			if err != nil {
				return err
			}
			return result(a, images, lines)
		},
	}
}

func lines(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return strings.Join(texts, "\n") + "\n"
}
