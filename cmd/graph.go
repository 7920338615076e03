package cmd

import (
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/ui"
	"github.com/stackctl/stackctl/stages"
)

// graphNode is a stage in the JSON form of the graph.
type graphNode struct {
	Name  string   `json:"name"`
	Needs []string `json:"needs"`
	// Late are those of Needs that hold back only the stage's later steps.
	Late []string `json:"lateNeeds"`
	Uses []string `json:"uses"`
}

func (a *app) graphCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "graph [STAGE...]",
		Short: "Show the stages and their edges",
		Long:  "Show every stage, or the named ones and what they depend on, as text, json, dot or mermaid.",
		Example: `  stackctl graph keystone
  stackctl graph -o dot | dot -Tsvg > stages.svg`,
		Annotations:       map[string]string{formatsAnnotation: "dot mermaid"},
		ValidArgsFunction: a.completeStages,
		RunE: func(_ *cobra.Command, names []string) error {
			if err := a.load(); err != nil {
				return err
			}
			names, err := a.stack.Select(names, true)
			if err != nil {
				return err
			}
			graph := a.stack.Graph().Only(a.stack.Graph().Reach(stages.Stage.Edges, names...))
			nodes := []graphNode{}
			for _, stage := range graph.Stages() {
				nodes = append(nodes, graphNode{
					Name:  stage.Name,
					Needs: append([]string{}, stage.AllNeeds()...),
					Late:  append([]string{}, stage.Later...),
					Uses:  append([]string{}, stage.Uses...),
				})
			}
			draw := map[string]func(*stages.Graph) string{
				outputText: ui.GraphText, "dot": ui.GraphDot, "mermaid": ui.GraphMermaid,
			}[a.output]
			return result(a, nodes, func([]graphNode) string { return draw(graph) })
		},
	}
}
