//go:build upstream

package upstream

import (
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	engine "github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard) // Helm warns of every old chart it loads
	m.Run()
}

// referenceStack names the config with the choices of the install that the reference records.
const referenceStack = "ha-ovs-existing"

// stack is a config under testdata/matrix with the real sources. Between them, those configs
// hold each pair of profile, network backend and storage.
type stack struct {
	name, file string
	stages     []spec.Stage
	*engine.Session
}

func eachStack(t *testing.T, test func(t *testing.T, s stack)) {
	t.Helper()
	files, err := filepath.Glob("testdata/matrix/*.yaml")
	check(t, err)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) { test(t, loadStack(t, name)) })
	}
}

// loadStack reads a config of the matrix, with more settings laid over it for tests that only render.
func loadStack(t *testing.T, name string, more ...string) stack {
	t.Helper()
	dir, err := source.DefaultDir()
	check(t, err)
	cache := &source.Cache{Dir: dir}
	for _, id := range source.All() {
		if !cache.Has(id) {
			t.Fatalf("%s lacks source %s: run stackctl fetch", dir, id)
		}
	}
	s := stack{name: name, file: "testdata/matrix/" + name + ".yaml"}
	files := []string{s.file}
	for _, settings := range more {
		files = append(files, filepath.Join(t.TempDir(), "more.yaml"))
		check(t, os.WriteFile(files[len(files)-1], []byte(settings), 0o600))
	}
	cfg, err := config.Load(files, atmosphere.Names())
	check(t, err)
	s.stages, err = engine.Declare(cfg)
	check(t, err)
	loaded, err := engine.New(cfg, s.stages, engine.Options{})
	check(t, err)
	s.Session = loaded.Offline()
	return s
}

func (s stack) render(t *testing.T, stage spec.Stage) []engine.Rendered {
	t.Helper()
	steps, err := s.Render(t.Context(), stage)
	check(t, err)
	return steps
}

func (s stack) objects(t *testing.T, stage spec.Stage) (objects []*unstructured.Unstructured) {
	t.Helper()
	for _, step := range s.render(t, stage) {
		objects = append(objects, step.Objects...)
	}
	return objects
}

// serviceChart is the stage's OpenStack-Helm chart, or nil.
func serviceChart(stage spec.Stage) *spec.Chart {
	for _, step := range stage.Steps {
		if step.Chart != nil && step.Chart.SelfOrderedHooks {
			return step.Chart
		}
	}
	return nil
}
