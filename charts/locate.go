package charts

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/renameio/v2"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
)

// largestDownload bounds a repository's index and a chart's archive.
const largestDownload = 256 << 20

// Locate returns a user's chart: from a path, a Helm repository or an OCI registry.
func Locate(ctx context.Context, location config.Chart, cache *source.Cache) (Chart, error) {
	name := location.Path
	if name == "" {
		var err error
		if name, err = Download(ctx, location, cache); err != nil {
			return Chart{}, err
		}
	}
	located, err := fromLoaded(loader.Load(name))
	if err != nil {
		return Chart{}, fmt.Errorf("load chart %s: %w", name, err)
	}
	return located, nil
}

// Download returns the cached archive of a remote chart. An exact version is fetched once; any other is looked up each time.
func Download(ctx context.Context, location config.Chart, cache *source.Cache) (string, error) {
	fetch, address, version := fromRepository, location.Repo+"/"+location.Name, location.Version
	if location.OCI != "" {
		fetch, address = fromRegistry, location.OCI
		if _, tag, tagged := strings.Cut(filepath.Base(address), ":"); tagged {
			version = tag
		}
	}
	name := filepath.Join(cache.Dir, "charts", fmt.Sprintf("%x.tgz", sha256.Sum256([]byte(address+" "+version))))
	_, inexact := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	if _, err := os.Stat(name); err == nil && (inexact == nil || cache.Offline || strings.Contains(address, "@sha256:")) {
		return name, nil
	}
	var archive []byte
	err := source.ErrOffline
	if !cache.Offline {
		archive, err = fetch(ctx, location)
	}
	if err == nil {
		_, err = loader.LoadArchiveFiles(strings.NewReader(string(archive)))
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(name), 0o755)
	}
	if err == nil {
		err = renameio.WriteFile(name, archive, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("download chart %s: %w", strings.TrimSpace(source.Redact(address)+" "+location.Version), err)
	}
	return name, nil
}

func fromRepository(ctx context.Context, location config.Chart) ([]byte, error) {
	text, err := get(ctx, strings.TrimSuffix(location.Repo, "/")+"/index.yaml")
	if err != nil {
		return nil, err
	}
	var index repo.IndexFile
	if err := yaml.Unmarshal(text, &index); err != nil {
		return nil, fmt.Errorf("read the repository's index: %w", err)
	}
	for _, entry := range index.Entries[location.Name] {
		if entry == nil || entry.Metadata == nil || len(entry.URLs) == 0 {
			return nil, fmt.Errorf("the repository's index has an incomplete entry for %s", location.Name)
		}
	}
	index.SortEntries()
	entry, err := index.Get(location.Name, location.Version)
	if err != nil {
		return nil, err
	}
	address, err := repo.ResolveReferenceURL(location.Repo, entry.URLs[0])
	if err != nil {
		return nil, err
	}
	archive, err := get(ctx, address)
	if want := strings.TrimPrefix(entry.Digest, "sha256:"); err == nil && want != "" && want != fmt.Sprintf("%x", sha256.Sum256(archive)) {
		return nil, fmt.Errorf("the archive does not have the digest that the index gives, %s", want)
	}
	return archive, err
}

func get(ctx context.Context, address string) (content []byte, err error) {
	err = source.Get(ctx, address, func(body io.Reader, _ int64) (err error) {
		content, err = io.ReadAll(http.MaxBytesReader(nil, io.NopCloser(body), largestDownload))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Redact(address), err)
	}
	return content, nil
}

func fromRegistry(ctx context.Context, location config.Chart) ([]byte, error) {
	address, err := url.Parse(location.OCI)
	if err != nil {
		return nil, err
	}
	options := []registry.ClientOption{registry.ClientOptWriter(io.Discard), registry.ClientOptHTTPClient(&http.Client{Transport: boundTransport{ctx}})}
	// As with container engines, a registry on this machine speaks plain HTTP.
	if ip, _ := netip.ParseAddr(address.Hostname()); ip.IsLoopback() || address.Hostname() == "localhost" {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return nil, err
	}
	if address, err = client.ValidateReference(location.OCI, location.Version, address); err != nil {
		return nil, err
	}
	pulled, err := client.Pull(address.Host + "/" + strings.TrimPrefix(address.Path, "/"))
	if err != nil {
		return nil, err
	}
	return pulled.Chart.Data, nil
}

// boundTransport gives Helm's requests, which take no context, ours. Helm retries only through a client of its own.
type boundTransport struct{ ctx context.Context }

func (t boundTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(t.ctx)
	request.Header.Set("User-Agent", "stackctl/charts")
	return source.Transport{}.RoundTrip(request)
}
