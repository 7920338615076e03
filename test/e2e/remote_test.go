package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/stackctl/stackctl/kube"
)

func TestChartsComeFromARepositoryOrARegistry(t *testing.T) {
	site := newSite(t, bare)
	site.Env = append(site.Env, "STACKCTL_CACHE="+t.TempDir())
	served := t.TempDir()
	repository, oci := serve(t, http.FileServer(http.Dir(served))), serveRegistry(t)
	address := strings.TrimPrefix(oci.URL, "http://") + "/charts/greeter"

	writeChart(site, "greeter", configMap(`"{{ .Release.Name }}"`, "{{ .Chart.Version }}"))
	chart, err := loader.Load(filepath.Join(site.Dir, "greeter"))
	site.Check(err)
	pusher, err := registry.NewClient(registry.ClientOptPlainHTTP(), registry.ClientOptWriter(io.Discard))
	site.Check(err)
	for _, chart.Metadata.Version = range []string{"1.0.0", "1.1.0", "2.0.0"} {
		name, err := chartutil.Save(chart, served)
		site.Check(err)
		archive, err := os.ReadFile(name)
		site.Check(err)
		_, err = pusher.Push(archive, address+":"+chart.Metadata.Version)
		site.Check(err)
	}
	index, err := repo.IndexDirectory(served, "")
	site.Check(err)
	site.Check(index.WriteFile(filepath.Join(served, "index.yaml"), 0o600))

	site.Check(os.WriteFile(filepath.Join(served, "greeter-2.0.0.tgz"), []byte("altered"), 0o600))
	ownStages(site, "  altered: {chart: {repo: "+repository.URL+", name: greeter, version: 2.0.0}}\n  absent: {chart: {repo: "+repository.URL+", name: greeter, version: 3.0.0}}")
	site.Says(site.Fails("up"), "does not have the digest", "3.0.0")

	busy := serve(t, busyAtFirst(oci.Config.Handler))
	address = strings.TrimPrefix(busy.URL, "http://") + "/charts/greeter"
	exact := "  exact: {chart: {repo: " + repository.URL + ", name: greeter, version: 1.0.0}}\n  tagged: {chart: 'oci://" + address + ":1.1.0'}\n"
	ownStages(site, exact+"  ranged: {chart: {repo: "+repository.URL+", name: greeter, version: ^1.0.0}}\n  latest: {chart: 'oci://"+address+"'}")
	site.OK("up")
	for release, version := range map[string]string{"exact": "1.0.0", "tagged": "1.1.0", "ranged": "1.1.0", "latest": "2.0.0"} {
		equal(site, release+"'s version", site.Field(kube.Core("ConfigMap", "default", release), "data", "value"), version)
	}

	repository.Close()
	busy.Close()
	ownStages(site, exact)
	settled(site)
}

// busyAtFirst turns down the first request for each path.
func busyAtFirst(server http.Handler) http.Handler {
	var asked sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, again := asked.LoadOrStore(r.URL.Path, true); again {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	})
}
