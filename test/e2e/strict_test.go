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
	"github.com/stackctl/stackctl/internal/standins"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
	"github.com/stackctl/stackctl/test/harness"
)

// stackFor returns the site's stack after edit, which no config could ask for.
func stackFor(site *harness.Site, edit func(*spec.Stage)) *stack.Stack {
	cfg, err := config.Load([]string{filepath.Join(site.Dir, "stackctl.yaml")}, atmosphere.Names())
	site.Check(err)
	all, err := stack.Declare(cfg)
	site.Check(err)
	for i := range all {
		edit(&all[i])
	}
	var options stack.Options
	if !upstream {
		options.Sources = standins.Sources()
	}
	loaded, err := stack.New(cfg, all, options)
	site.Check(err)
	loaded.Cache().Offline = true
	return loaded
}

func TestTheSandboxIsStrict(t *testing.T) {
	story(cloudSite(t), step{"without its edge to cert-manager the issuer fails", func(site *harness.Site) {
		site.OK("up", "cilium")
		edited := stackFor(site, func(stage *spec.Stage) {
			stage.Needs = slices.DeleteFunc(stage.Needs, func(name string) bool { return name == "cert-manager" })
		})
		selected, err := edited.Select([]string{"cluster-issuer"}, true)
		site.Check(err)
		err = harness.Up(site.T.Context(), edited, site.Client, selected...)
		if err == nil || !strings.Contains(err.Error(), "cluster-issuer: ") || !strings.Contains(err.Error(), "cert-manager.io/v1") {
			site.T.Errorf("got %v", err)
		}
	}}, step{"with Helm's Wait Keystone deadlocks, and without it it does not", func(site *harness.Site) {
		site.OK("up", "keystone")
		target, err := stackFor(site, func(*spec.Stage) {}).Connect(site.T.Context(), site.Client)
		site.Check(err)
		engine, err := target.Read(site.T.Context())
		site.Check(err)
		rendered, err := engine.Render(site.T.Context(), engine.Stage("keystone"))
		site.Check(err)
		keystone := rendered[slices.IndexFunc(rendered, func(step stack.Rendered) bool { return step.Step.Chart != nil })]
		pinned, err := engine.Env().Sources.FS(site.T.Context(), keystone.Step.Chart.Source)
		site.Check(err)
		files, err := fs.Sub(pinned, keystone.Step.Chart.Dir)
		site.Check(err)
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
