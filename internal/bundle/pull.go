package bundle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"

	"github.com/stackctl/stackctl/internal/source"
)

const parallelRequests = 4

// image is a reference as the config names it, and its manifest.
type image struct {
	Name     string        `json:"name"`
	Manifest v1.Descriptor `json:"manifest"`
}

// manifest has the links of both an image's manifest and an index of platforms.
type manifest struct {
	Manifests []v1.Descriptor `json:"manifests"`
	Config    *v1.Descriptor  `json:"config"`
	Layers    []v1.Descriptor `json:"layers"`
}

// links returns what a registry must hold before it accepts the manifest.
func links(raw []byte) (manifests, blobs []v1.Descriptor, err error) {
	var m manifest
	if err := json.Unmarshal(raw, &m); err != nil {
		return nil, nil, err
	}
	if m.Config != nil {
		m.Layers = append(m.Layers, *m.Config)
	}
	foreign := func(d v1.Descriptor) bool { return !d.MediaType.IsDistributable() }
	return m.Manifests, slices.DeleteFunc(m.Layers, foreign), nil
}

func blobName(digest v1.Hash) string { return "blobs/" + digest.Algorithm + "/" + digest.Hex }

// registryOptions use the logins of docker and podman.
func registryOptions() []remote.Option {
	return []remote.Option{remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithUserAgent("stackctl/bundle")}
}

func (w *writer) addImages(ctx context.Context, contents Contents, progress func(string)) error {
	// The library's own attempts ignore Retry-After, and a layer that breaks off or stalls.
	puller, err := remote.NewPuller(append(registryOptions(),
		remote.WithTransport(source.Transport{}), remote.WithRetryPredicate(func(error) bool { return false }))...)
	if err != nil {
		return err
	}
	// Every reference is looked up first, so that all wrong ones are known before gigabytes are copied.
	count := len(contents.Images)
	found, repositories, errs := make([]*remote.Descriptor, count), make([]name.Repository, count), make([]error, count)
	var lookups errgroup.Group
	lookups.SetLimit(parallelRequests)
	for i, reference := range contents.Images {
		lookups.Go(func() (err error) {
			if repositories[i], found[i], err = resolve(ctx, puller, reference, contents.Arch); err != nil {
				errs[i] = fmt.Errorf("image %s: %w", reference, err)
			}
			return errs[i]
		})
	}
	if lookups.Wait() != nil {
		return errors.Join(errs...)
	}
	for i, reference := range contents.Images {
		progress(fmt.Sprintf("image %d of %d: %s", i+1, count, reference))
		if err := w.addManifest(ctx, puller, repositories[i], found[i]); err != nil {
			return fmt.Errorf("image %s: %w", reference, err)
		}
		w.index.Images = append(w.index.Images, image{strings.TrimPrefix(reference, contents.Prefix), found[i].Descriptor})
	}
	return nil
}

// resolve narrows a tag to one platform. A digest covers every platform, so such an image stays whole.
func resolve(
	ctx context.Context, puller *remote.Puller, text, arch string,
) (name.Repository, *remote.Descriptor, error) {
	reference, err := name.ParseReference(text)
	if err != nil {
		return name.Repository{}, nil, err
	}
	repository := reference.Context()
	found, err := puller.Get(ctx, reference)
	if err != nil {
		return repository, nil, err
	}
	narrowed, err := builtFor(ctx, puller, repository, found, v1.Platform{OS: "linux", Architecture: arch})
	if err == nil && narrowed == nil {
		err = fmt.Errorf("it is not built for linux/%s", arch)
	}
	if _, pinned := reference.(name.Digest); pinned {
		return repository, found, err
	}
	return repository, narrowed, err
}

// builtFor returns the image for a platform, which is found itself or one in its index, or nil.
func builtFor(ctx context.Context, puller *remote.Puller, repository name.Repository, found *remote.Descriptor,
	platform v1.Platform) (*remote.Descriptor, error) {
	if !found.MediaType.IsIndex() {
		single, err := found.Image()
		if err != nil {
			return nil, err
		}
		config, err := single.ConfigFile()
		if err != nil || config.Architecture != "" && !config.Platform().Satisfies(platform) {
			return nil, err
		}
		return found, nil
	}
	candidates, _, err := links(found.Manifest)
	for _, candidate := range candidates {
		if candidate.Platform != nil && !candidate.Platform.Satisfies(platform) {
			continue
		}
		inner, err := puller.Get(ctx, repository.Digest(candidate.Digest.String()))
		// The index has the last word: a cross-built image's config may name the builder's platform.
		if err == nil && candidate.Platform == nil {
			inner, err = builtFor(ctx, puller, repository, inner, platform)
		}
		if err != nil || inner != nil {
			return inner, err
		}
	}
	return nil, err
}

func (w *writer) addManifest(
	ctx context.Context, puller *remote.Puller, repository name.Repository, found *remote.Descriptor,
) error {
	manifests, blobs, err := links(found.Manifest)
	if err != nil {
		return err
	}
	for _, link := range manifests {
		inner, err := puller.Get(ctx, repository.Digest(link.Digest.String()))
		if err == nil {
			err = w.addManifest(ctx, puller, repository, inner)
		}
		if err != nil {
			return err
		}
	}
	for _, link := range blobs {
		// The library checks each blob against its digest as it is read.
		layer, err := puller.Layer(ctx, repository.Digest(link.Digest.String()))
		if err == nil {
			err = w.add(ctx, blobName(link.Digest), layer.Compressed)
		}
		if err != nil {
			return err
		}
	}
	return w.add(ctx, blobName(found.Digest), func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(found.Manifest)), nil
	})
}
