package ui

import (
	"fmt"
	"strings"

	"github.com/stackctl/stackctl/stages"
)

// GraphText lists each stage with its edges.
func GraphText(graph *stages.Graph) string {
	var text strings.Builder
	for _, stage := range graph.Stages() {
		text.WriteString(stage.Name + "\n")
		if needs := stage.AllNeeds(); len(needs) > 0 {
			text.WriteString("  needs " + strings.Join(needs, ", ") + "\n")
		}
		if len(stage.Uses) > 0 {
			text.WriteString("  uses  " + strings.Join(stage.Uses, ", ") + "\n")
		}
	}
	return text.String()
}

// GraphDot is the graph for Graphviz; uses edges are dashed.
func GraphDot(graph *stages.Graph) string {
	return "digraph stackctl {\n  rankdir=LR;\n" +
		drawn(graph, "  %[1]q;\n", "  %q -> %q;\n", "  %q -> %q [style=dashed];\n") + "}\n"
}

// GraphMermaid is the graph for Mermaid; uses edges are dotted.
// The prefix keeps a stage named end from being a keyword.
func GraphMermaid(graph *stages.Graph) string {
	return "flowchart LR\n" + drawn(graph, "  s_%[1]s[%[1]q]\n", "  s_%s --> s_%s\n", "  s_%s -.-> s_%s\n")
}

func drawn(graph *stages.Graph, node, need, use string) string {
	var text strings.Builder
	for _, stage := range graph.Stages() {
		fmt.Fprintf(&text, node, stage.Name)
		for _, other := range stage.AllNeeds() {
			fmt.Fprintf(&text, need, other, stage.Name)
		}
		for _, other := range stage.Uses {
			fmt.Fprintf(&text, use, other, stage.Name)
		}
	}
	return text.String()
}
