package atmosphere

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

var updateDocs = flag.Bool("update", false, "rewrite the generated part of docs/stages.md")

func TestTheStagesPageIsCurrent(t *testing.T) {
	const page, marker = "../../docs/stages.md", "<!-- Generated from here on: go test ./stages/atmosphere -run StagesPage -update -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	written, generated, _ := strings.Cut(string(text), marker)
	const everything = "stages: {designate: {enabled: true}, ironic: {enabled: true}}\n"
	usual, err := stagesOf(haProfile + "storage: {ceph: {devices: [/dev/vdb]}, claims: {driver: local-path}}\n" + everything)
	if err != nil {
		t.Fatal(err)
	}
	ovn := layerOf(t, "profile: ha\nnetwork: {backend: ovn, vip: 192.0.2.10}\n"+rookStorage).stages["ovn"]
	all := slices.Insert(slices.Clone(usual), slices.Index(Names(), "ovn"), ovn)
	want := stageTable(all) + needsDiagram(t, usual)
	if *updateDocs {
		if err := os.WriteFile(page, []byte(written+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if generated != want {
		t.Errorf("%s is out of date; see %s", page, marker)
	}
}

func stageTable(all []spec.Stage) string {
	var table strings.Builder
	table.WriteString("\n## The catalogue\n\n| Stage | What it is | Steps | Needs | Needs later | Uses |\n|---|---|---|---|---|---|\n")
	for _, stage := range all {
		var steps, later []string
		for _, step := range stage.Steps {
			if step.Chart != nil {
				step.Name = "**" + step.Name + "**"
			}
			steps, later = append(steps, step.Name), append(later, step.Needs...)
		}
		slices.Sort(later)
		fmt.Fprintf(&table, "| `%s` | %s |", stage.Name, stage.Summary)
		for _, list := range [][]string{steps, stage.Needs, slices.Compact(later), stage.Uses} {
			fmt.Fprintf(&table, " %s |", strings.Join(list, ", "))
		}
		table.WriteString("\n")
	}
	return table.String()
}

// needsDiagram leaves out each need that another implies.
func needsDiagram(t *testing.T, declared []spec.Stage) string {
	graph, err := graphOf(declared)
	if err != nil {
		t.Fatal(err)
	}
	var diagram strings.Builder
	diagram.WriteString("\n## The graph\n\nNeeds only, without those that others imply. A dotted one is needed later.\n\n```mermaid\nflowchart LR\n")
	for _, stage := range declared {
		needs := slices.Compact(slices.Sorted(slices.Values(graph.Stage(stage.Name).AllNeeds())))
		for _, need := range needs {
			if slices.ContainsFunc(needs, func(other string) bool { return other != need && graph.Reach(stages.Stage.AllNeeds, other)[need] }) {
				continue
			}
			arrow := "-.->"
			if slices.Contains(stage.Needs, need) {
				arrow = "-->"
			}
			fmt.Fprintf(&diagram, "  %s %s %s\n", need, arrow, stage.Name)
		}
	}
	return diagram.String() + "```\n"
}
