package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/deploy"
	"github.com/stackctl/stackctl/manifests"
)

func (a *app) renderCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "render [STAGE...]",
		Short: "Print the stages' manifests, with secrets masked",
		Long:  "Print the objects of every stage, or of the named ones, as YAML or as one JSON object per line.\nIt needs no cluster. Secrets are masked, so the output is for reading, not for applying.",
		Example: `  stackctl render keystone
  stackctl render -o json | jq -r .kind | sort | uniq -c`,
		Annotations:       map[string]string{formatsAnnotation: "yaml"},
		ValidArgsFunction: a.completeStages,
		RunE: func(command *cobra.Command, names []string) error {
			engine, names, err := a.loadOnly(names)
			if err != nil {
				return err
			}
			texts := make([]string, len(names))
			err = engine.RenderAll(command.Context(), names, func(position int, rendered []deploy.Rendered) (err error) {
				texts[position], err = a.manifestText(names[position], rendered)
				return err
			})
			for i := 0; i < len(texts) && err == nil; i++ {
				err = a.print(a.redact(texts[i]))
			}
			return err
		},
	}
}

func (a *app) manifestText(stage string, rendered []deploy.Rendered) (string, error) {
	var text []byte
	for _, step := range rendered {
		for _, object := range step.Objects {
			encode, frame := manifests.YAML, "---\n# Stage: "+stage+"\n%s"
			if a.output == outputJSON {
				encode, frame = manifests.Object.MarshalJSON, "%s"
			}
			encoded, err := encode(manifests.Masked(object))
			if err != nil {
				return "", err
			}
			text = fmt.Appendf(text, frame, encoded)
		}
	}
	return string(text), nil
}
