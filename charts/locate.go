package charts

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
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
	"helm.sh/helm/v3/pkg/chart"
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

// Download returns the cached archive of a remote chart.
// An exact version is fetched once; any other is looked up each time.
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
	entry, err := indexEntry(text, location.Name, location.Version)
	if err != nil {
		return nil, err
	}
	address, err := repo.ResolveReferenceURL(location.Repo, entry.URLs[0])
	if err != nil {
		return nil, err
	}
	archive, manifestDigest, err := getEntry(ctx, address, entry.Version)
	if err != nil {
		return nil, err
	}
	want := strings.TrimPrefix(entry.Digest, "sha256:")
	if want != "" && want != fmt.Sprintf("%x", sha256.Sum256(archive)) && "sha256:"+want != manifestDigest {
		return nil, fmt.Errorf("the archive does not have the digest that the index gives, %s", want)
	}
	return archive, nil
}

// indexEntry finds a version in a repository's index. As in Helm, a bad entry spoils only itself.
func indexEntry(text []byte, name, version string) (*repo.ChartVersion, error) {
	var index struct {
		Entries map[string][]json.RawMessage `json:"entries"`
	}
	if err := yaml.Unmarshal(text, &index); err != nil {
		return nil, fmt.Errorf("read the repository's index: %w", err)
	}
	var incomplete error
	usable := repo.NewIndexFile()
	for _, raw := range index.Entries[name] {
		var entry struct {
			Version string   `json:"version"`
			Digest  string   `json:"digest"`
			URLs    []string `json:"urls"`
		}
		err := yaml.Unmarshal(raw, &entry)
		switch {
		case err == nil && entry.Version != "" && len(entry.URLs) > 0 && entry.URLs[0] != "":
			usable.Entries[name] = append(usable.Entries[name], &repo.ChartVersion{
				Metadata: &chart.Metadata{Name: name, Version: entry.Version}, Digest: entry.Digest, URLs: entry.URLs,
			})
		case version != "" && entry.Version == version:
			incomplete = fmt.Errorf("the repository's index has an incomplete entry for %s %s", name, version)
		}
	}
	usable.SortEntries()
	found, err := usable.Get(name, version)
	if err != nil {
		return nil, cmp.Or(incomplete, err)
	}
	return found, nil
}

// getEntry fetches what an index points at. An index may know a chart in a registry by its manifest's digest.
func getEntry(ctx context.Context, address, version string) (archive []byte, manifestDigest string, err error) {
	if !registry.IsOCI(address) {
		archive, err = get(ctx, address)
		return archive, "", err
	}
	// A tag or a digest in the address decides, and need not be spelt as the version is.
	if strings.Contains(filepath.Base(address), ":") {
		version = ""
	}
	pulled, err := pull(ctx, address, version)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", source.Redact(address), err)
	}
	return pulled.Chart.Data, pulled.Manifest.Digest, nil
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
	pulled, err := pull(ctx, location.OCI, location.Version)
	if err != nil {
		return nil, err
	}
	return pulled.Chart.Data, nil
}

func pull(ctx context.Context, reference, version string) (*registry.PullResult, error) {
	address, err := url.Parse(reference)
	if err != nil {
		return nil, err
	}
	options := []registry.ClientOption{
		registry.ClientOptWriter(io.Discard),
		registry.ClientOptHTTPClient(&http.Client{Transport: boundTransport{ctx}}),
	}
	// As with container engines, a registry on this machine speaks plain HTTP.
	if ip, _ := netip.ParseAddr(address.Hostname()); ip.IsLoopback() || address.Hostname() == "localhost" {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return nil, err
	}
	address, err = client.ValidateReference(reference, version, address)
	if err != nil {
		return nil, err
	}
	return client.Pull(address.Host + "/" + strings.TrimPrefix(address.Path, "/"))
}

// boundTransport gives Helm's requests, which take no context, ours. Helm retries only through a client of its own.
type boundTransport struct{ ctx context.Context }

func (t boundTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(t.ctx)
	request.Header.Set("User-Agent", "stackctl/charts")
	// Left to itself, net/http would unpack an archive that the server labels as an encoding.
	request.Header.Set("Accept-Encoding", "identity")
	return source.Transport{}.RoundTrip(request)
}
