//go:build bench

package main

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/stages/atmosphere"
	"github.com/stackctl/stackctl/test/harness"
)

type helmfileRelease struct {
	Name      string   `json:"name"`
	Namespace string   `json:"namespace"`
	Chart     string   `json:"chart"`
	Values    []string `json:"values"`
	Needs     []string `json:"needs,omitempty"`
	Wait      bool     `json:"wait,omitempty"`
	NoOpenAPI bool     `json:"disableOpenAPIValidation"`
}

// outsideHelm holds, step by step, the objects that the releases need and that helmfile is not asked to apply.
type outsideHelm [][]manifests.Object

func (b *bench) engineOn(ctx context.Context, r *rig) (*stack.Session, error) {
	cfg, err := config.Load([]string{b.config}, atmosphere.Names())
	if err != nil {
		return nil, err
	}
	loaded, err := stack.Load(cfg, stack.Options{})
	if err != nil {
		return nil, err
	}
	target, err := loaded.Connect(ctx, r.client)
	if err != nil {
		return nil, err
	}
	return target.Read(ctx)
}

// describeForHelmfile writes a helmfile with the installed cloud's charts, values and edges.
func (b *bench) describeForHelmfile(ctx context.Context, r *rig) error {
	engine, err := b.engineOn(ctx, r)
	if err != nil {
		return err
	}
	graph := engine.Graph().Ordered(func(string) bool { return true })
	var releases []helmfileRelease
	byStage := map[string][]string{}
	b.outside = nil
	for _, name := range engine.Names() {
		for _, step := range engine.Stage(name).Steps {
			if step.Chart != nil {
				byStage[name] = append(byStage[name], step.Chart.Namespace+"/"+step.Chart.Release)
			}
		}
	}
	for _, name := range engine.Names() {
		// No release needs these, so helmfile's cluster is spared them altogether.
		if slices.Contains([]string{"orc", "cluster-api", "openstack-exporter", "ipmi-exporter", "keepalived"}, name) {
			continue
		}
		rendered, err := engine.Render(ctx, engine.Stage(name))
		if err != nil {
			return err
		}
		var before []string
		for _, other := range slices.Sorted(maps.Keys(graph.Reach(stages.Stage.Edges, graph.Stage(name).Edges()...))) {
			before = append(before, byStage[other]...)
		}
		for _, step := range rendered {
			if step.Step.Chart == nil {
				if _, err := manifests.Place(ctx, r.client, step.Objects, nil, step.Step.Namespace()); err != nil {
					return err
				}
				b.outside = append(b.outside, step.Objects)
				continue
			}
			release, err := b.writeRelease(ctx, engine, step)
			if err != nil {
				return err
			}
			release.Needs, before = slices.Clone(before), append(before, release.Namespace+"/"+release.Name)
			releases = append(releases, release)
		}
	}
	defaults := config.Values{"timeout": 600, "createNamespace": true, "skipDeps": true}
	text, err := yaml.Marshal(config.Values{"helmDefaults": defaults, "releases": releases})
	return errors.Join(err, b.write("helmfile.yaml", string(text)), b.write("setting-values.yaml", oneSetting))
}

func (b *bench) writeRelease(ctx context.Context, engine *stack.Session, step stack.Rendered) (helmfileRelease, error) {
	chart := step.Step.Chart
	release := helmfileRelease{
		Name: chart.Release, Namespace: chart.Namespace, Chart: "./charts/" + chart.Release,
		Values: []string{"values/" + chart.Release + ".yaml"}, NoOpenAPI: true,
		// A later release holds Ingresses, which this one's webhook must answer.
		Wait: chart.Release == "ingress-nginx",
	}
	files, err := engine.Cache().FS(ctx, chart.Source)
	if err == nil {
		files, err = fs.Sub(files, chart.Dir)
	}
	if err != nil {
		return release, err
	}
	values, err := yaml.Marshal(step.Values)
	folder := filepath.Join(b.dir, release.Chart)
	return release, errors.Join(err, os.RemoveAll(folder), os.CopyFS(folder, files),
		b.write(release.Values[0], string(values)))
}

func (b *bench) theirs(ctx context.Context) error {
	return b.onSandbox(ctx, sandbox.Options{}, func(r *rig) error {
		engine, err := b.engineOn(ctx, r)
		if err != nil {
			return err
		}
		if err := harness.Up(ctx, engine.Stack, r.client, spec.LabelStage); err != nil {
			return err
		}
		group, groupCtx := errgroup.WithContext(ctx)
		for _, objects := range b.outside {
			group.Go(func() error { return supply(groupCtx, r.client, objects) })
		}
		sync := []string{"sync", "--skip-deps", "--concurrency=0"}
		group.Go(func() error { return b.measure(groupCtx, "helmfile: first install", r, "helmfile", sync...) })
		if err := group.Wait(); err != nil {
			return err
		}
		time.Sleep(quiet)
		if err := b.measure(ctx, "helmfile: nothing to do", r, "helmfile", sync...); err != nil {
			return err
		}
		time.Sleep(quiet)
		upgrade := append(sync, "-l", "name=keystone", "--values", "setting-values.yaml")
		return b.measure(ctx, "helmfile: upgrade keystone", r, "helmfile", upgrade...)
	})
}

// supply applies objects as soon as the cluster takes them, at no cost to helmfile's process.
func supply(ctx context.Context, client *kube.Client, objects []manifests.Object) error {
	view := client.View()
	for _, object := range objects {
		ref := kube.RefOf(object)
		// Watching spares the API server a stream of failed attempts.
		for ref.Custom() {
			ofGroup := func(crd metav1.Object) bool { return strings.HasSuffix(crd.GetName(), "."+ref.GVK().Group) }
			crds, err := view.List(ctx, kube.CRD(""), ofGroup)
			if err != nil || len(crds) > 0 {
				break
			}
			select {
			case <-view.Changed():
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		body, err := object.MarshalJSON()
		for err == nil {
			if _, err = client.Send(ctx, kube.Write{Ref: ref, Patch: types.ApplyPatchType, Body: body}); !kube.Absent(err) {
				break
			}
			time.Sleep(200 * time.Millisecond)
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
