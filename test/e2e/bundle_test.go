package e2e

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/stackctl/stackctl/internal/bundle"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func serveRegistry(t *testing.T) *httptest.Server {
	return serve(t, registry.New(registry.Logger(log.New(io.Discard, "", 0))))
}

func TestABundleCarriesAnInstallAcrossAnAirGap(t *testing.T) {
	site := newSite(t, bare)
	site.Env = append(site.Env, "STACKCTL_CACHE="+t.TempDir(), "DOCKER_CONFIG="+t.TempDir())
	served := t.TempDir()
	repository, outside, inside := serve(t, http.FileServer(http.Dir(served))), serveRegistry(t), serveRegistry(t)
	prefix := outside.Listener.Addr().String() + "/"
	reference := func(text string) name.Reference {
		parsed, err := name.ParseReference(text)
		site.Check(err)
		return parsed
	}
	image, err := random.Image(1000, 2)
	site.Check(err)
	site.Check(remote.Write(reference(prefix+"example.test/app:v1"), image))
	writeChart(site, "app", "{apiVersion: v1, kind: PodTemplate, metadata: {name: app}, template: {spec: {containers: [{name: app, image: '"+prefix+"example.test/app:v1'}]}}}")
	chart, err := loader.Load(filepath.Join(site.Dir, "app"))
	site.Check(err)
	_, err = chartutil.Save(chart, served)
	site.Check(err)
	index, err := repo.IndexDirectory(served, "")
	site.Check(err)
	site.Check(index.WriteFile(filepath.Join(served, "index.yaml"), 0o600))
	ownStages(site, "  app: {chart: {repo: "+repository.URL+", name: app}}\nimages: {prefix: '"+prefix+"'}")

	equal(site, "the list of images", site.OK("images").Stdout, prefix+"example.test/app:v1\n")
	site.OK("bundle", "--images")
	outside.Close()
	site.Env = append(site.Env, "STACKCTL_CACHE="+t.TempDir())

	site.OK("bundle", "push", inside.Listener.Addr().String())
	pushed, err := remote.Head(reference(inside.Listener.Addr().String() + "/example.test/app:v1"))
	site.Check(err)
	digest, err := image.Digest()
	site.Check(err)
	equal(site, "the pushed digest", pushed.Digest, digest)

	site.Write("more.yaml", "stages: {app: {version: 1.0.0}}")
	site.Says(site.Fails("up", "--bundle", "stackctl-bundle.zip", "-f", "stackctl.yaml", "-f", "more.yaml"), "not in the bundle")
	repository.Close()
	site.OK("up", "--bundle", "stackctl-bundle.zip")
	exists(site, true, kube.Core("PodTemplate", "default", "app"))
}

func TestABundleHoldsTheGuestImages(t *testing.T) {
	t.Parallel()
	site := withCatalogue(harness.Offline(t))
	if !upstream {
		site.Env = append(site.Env, "STACKCTL_CACHE="+t.TempDir())
	}
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "a disk") }))
	site.Config("domain: a.test\ncloud: {images: [{name: a, url: " + server.URL + "}]}\nstages: {octavia: {enabled: false}, manila: {enabled: false}, magnum: {enabled: false}}")
	site.OK("bundle", "site.zip")
	server.Close()

	opened, err := bundle.Open(filepath.Join(site.Dir, "site.zip"))
	site.Check(err)
	cache, err := opened.Unpack(t.Context(), t.TempDir())
	site.Check(errors.Join(err, opened.Close()))
	path, err := cache.Download(t.Context(), server.URL, "", nil)
	site.Check(err)
	disk, err := os.ReadFile(path)
	site.Check(err)
	equal(site, "the guest image", string(disk), "a disk")
}
