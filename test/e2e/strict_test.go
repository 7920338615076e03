package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/deploy"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/internal/standins"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
	"github.com/stackctl/stackctl/test/harness"
)

// engineFor returns the site's stack after edit, which no config could ask for.
func engineFor(site *harness.Site, edit func(*spec.Stage)) *deploy.Engine {
	cfg, err := config.Load([]string{filepath.Join(site.Dir, "stackctl.yaml")}, atmosphere.Names())
	site.Check(err)
	all, err := atmosphere.Stages(cfg)
	site.Check(err)
	dir, err := source.DefaultDir()
	site.Check(err)
	var sources spec.Sources = &source.Cache{Dir: dir, Offline: true}
	if !upstream {
		all, sources = standins.Replace(all), standins.Sources()
	}
	for i := range all {
		edit(&all[i])
	}
	engine := deploy.Offline(cfg, sources)
	site.Check(engine.SetStages(all))
	_, err = engine.Connect(site.T.Context(), site.Client)
	site.Check(err)
	site.Check(engine.Load(site.T.Context()))
	return engine
}

func TestTheSandboxIsStrict(t *testing.T) {
	story(cloudSite(t), step{"without its edge to cert-manager the issuer fails", func(site *harness.Site) {
		site.OK("up", "cilium")
		engine := engineFor(site, func(stage *spec.Stage) {
			stage.Needs = slices.DeleteFunc(stage.Needs, func(name string) bool { return name == "cert-manager" })
		})
		err := engine.Up(site.T.Context(), []string{"cert-manager", "cluster-issuer"})
		if err == nil || !strings.Contains(err.Error(), "cluster-issuer: ") || !strings.Contains(err.Error(), "cert-manager.io/v1") {
			site.T.Errorf("got %v", err)
		}
	}}, step{"with Helm's Wait Keystone deadlocks, and without it it does not", func(site *harness.Site) {
		site.OK("up", "keystone")
		engine := engineFor(site, func(*spec.Stage) {})
		rendered, err := deploy.Render(site.T.Context(), engine, engine.Stage("keystone"))
		site.Check(err)
		keystone := rendered[slices.IndexFunc(rendered, func(step deploy.Rendered) bool { return step.Step.Chart != nil })]
		files := keystone.Step.Chart.Files
		if upstream {
			pinned, err := engine.Sources.FS(site.T.Context(), keystone.Step.Chart.Source)
			site.Check(err)
			files, err = fs.Sub(pinned, keystone.Step.Chart.Dir)
			site.Check(err)
		}
		site.Check(os.CopyFS(filepath.Join(site.Dir, "keystone"), files))
		chart, err := loader.Load(filepath.Join(site.Dir, "keystone"))
		site.Check(err)

		// Only the chart's own Jobs and Deployment are missing, so nothing else can be what Helm waits for.
		for _, object := range keystone.Objects {
			if ref := kube.RefOf(object); ref.Is("Job", "Deployment") {
				ref.Namespace = "openstack"
				site.Delete(ref)
			}
		}
		upgrade := action.NewUpgrade(helmFor(site, "openstack"))
		upgrade.Namespace, upgrade.Wait, upgrade.Timeout = "openstack", true, 6*time.Second
		// Atmosphere's three replicas: with one, Helm takes none for enough.
		values, err := config.ParseValues("replicas", []byte("pod: {replicas: {api: 3}}"))
		site.Check(err)
		if _, err = upgrade.Run("keystone", chart, config.Merge(keystone.Values, values)); err == nil || !strings.Contains(err.Error(), "deadline") {
			site.T.Errorf("got %v", err)
		}
		exists(site, true, apps("Deployment", "openstack", "keystone-api"))
		exists(site, false, job("openstack", "keystone-db-sync"))
		site.Says(site.OK("plan", "keystone"), "revision 2 is failed")
		site.OK("up", "keystone")
	}})
}
