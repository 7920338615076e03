package cmd

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack"
)

func (a *app) renderCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "render [STAGE...]",
		Short: "Print the stages' manifests, with secrets masked",
		Long: "Print the objects of every stage, or of the named ones, as YAML or as one JSON object per line.\n" +
			"It needs no cluster. Secrets are masked, so the output is for reading, not for applying.",
		Example: `  stackctl render keystone
  stackctl render -o json | jq -r .kind | sort | uniq -c`,
		Annotations:       map[string]string{formatsAnnotation: "yaml"},
		ValidArgsFunction: a.completeStages,
		RunE: func(command *cobra.Command, names []string) error {
			names, err := a.loadOnly(names)
			if err != nil {
				return err
			}
			// Nothing is masked until all is rendered: one stage may show a secret that another has brought.
			all := make([][]stack.Rendered, len(names))
			err = a.stack.Offline().RenderAll(command.Context(), names, func(position int, rendered []stack.Rendered) error {
				all[position] = rendered
				return nil
			})
			if err != nil {
				return err
			}
			texts := make([]string, len(names))
			var encoding errgroup.Group
			encoding.SetLimit(runtime.GOMAXPROCS(0))
			for i, name := range names {
				encoding.Go(func() (err error) {
					texts[i], err = a.manifestText(name, all[i])
					return err
				})
			}
			if err := encoding.Wait(); err != nil {
				return err
			}
			return a.print(strings.Join(texts, ""))
		},
	}
}

func (a *app) manifestText(stage string, rendered []stack.Rendered) (string, error) {
	var text []byte
	for _, step := range rendered {
		for _, object := range step.Objects {
			encode, frame := manifests.YAML, "---\n# Stage: "+stage+"\n%s"
			if a.output == outputJSON {
				encode, frame = manifests.Object.MarshalJSON, "%s"
			}
			encoded, err := encode(a.stack.Redactor.Object(object))
			if err != nil {
				return "", err
			}
			text = fmt.Appendf(text, frame, encoded)
		}
	}
	return string(text), nil
}
