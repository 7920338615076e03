package model

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stage is a stage as the user has written it. Its items name no namespace.
type stage struct {
	name, namespace string
	chart           bool
	items           objects
}

// wants lists the stage's objects. A Widget brings its CRD along.
func (s *stage) wants() objects {
	wanted := objects{}
	for item, value := range s.items {
		if !item.communal() {
			item.namespace = s.namespace
		}
		if item.kind == widget {
			wanted[widgets] = ""
		}
		wanted[item] = value
	}
	return wanted
}

func (s *stage) source() string {
	if s.chart {
		return "chart"
	}
	return "manifests"
}

func (s *stage) String() string {
	return fmt.Sprintf("%s (%s in %s) %v", s.name, s.source(), s.namespace, s.items)
}

type config struct {
	file   string
	stages []*stage
}

func (c *config) find(name string) *stage {
	for _, stage := range c.stages {
		if stage.name == name {
			return stage
		}
	}
	return nil
}

func (c *config) names() (names []string) {
	for _, stage := range c.stages {
		names = append(names, stage.name)
	}
	return names
}

func sorted[V any](m map[ref]V) []ref {
	return slices.SortedFunc(maps.Keys(m), func(a, b ref) int { return strings.Compare(a.String(), b.String()) })
}

func (s *sequence) writeConfig() {
	text := "apiVersion: stackctl/v1\nkind: Stack\nprofile: none\nstages:\n"
	for _, stage := range s.config.stages {
		text += fmt.Sprintf("  %s: {%s: ./%[1]s, namespace: %[3]s}\n", stage.name, stage.source(), stage.namespace)
		s.writeStage(stage)
	}
	s.Write(s.config.file, text)
}

func (s *sequence) writeStage(stage *stage) {
	s.Check(os.RemoveAll(filepath.Join(s.Dir, stage.name)))
	wanted, documents := stage.wants(), "# "+stage.source()+"\n"
	for _, object := range sorted(wanted) {
		if stage.chart && object == widgets {
			s.Write(stage.name+"/crds/widgets.yaml", object.yaml(""))
		} else {
			documents += "---\n" + object.yaml(wanted[object])
		}
	}
	if stage.chart {
		s.Write(stage.name+"/Chart.yaml", "{apiVersion: v2, name: own, version: 1.0.0}")
		s.Write(stage.name+"/templates/all.yaml", documents)
	} else {
		s.Write(stage.name+"/all.yaml", documents)
	}
}
