package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"
)

// Images counts the container images in the bundle.
func (b *Bundle) Images() int { return len(b.index.Images) }

// Push copies each image to prefix + its name, which is where a config with that
// images.prefix looks for it. What the registry already has is not sent again.
func (b *Bundle) Push(ctx context.Context, prefix string, plainHTTP bool, progress func(string)) error {
	if b.Images() == 0 {
		return errors.New("the bundle holds no container images: make it with --images")
	}
	pusher, err := remote.NewPusher(registryOptions()...)
	if err != nil {
		return err
	}
	var options []name.Option
	if plainHTTP {
		options = append(options, name.Insecure)
	}
	// A pinned image gets its tag too, so that the registry keeps it.
	// One that is known only by that tag goes last and wins.
	for _, pinned := range []bool{true, false} {
		for _, image := range b.index.Images {
			if strings.Contains(image.Name, "@") != pinned {
				continue
			}
			target := strings.TrimSuffix(prefix, "/") + "/" + withoutPort(image.Name)
			progress(target)
			reference, err := destination(target, options)
			if err == nil {
				err = b.pushManifest(ctx, pusher, reference, image.Manifest)
			}
			if err != nil {
				return fmt.Errorf("push %s: %w", target, err)
			}
		}
	}
	return nil
}

// withoutPort makes a registry's host fit into the path of a repository.
func withoutPort(reference string) string {
	if host, path, found := strings.Cut(reference, "/"); found {
		return strings.ReplaceAll(host, ":", "-") + "/" + path
	}
	return reference
}

func destination(target string, options []name.Option) (name.Reference, error) {
	// Without a host, the library would send the image to Docker Hub.
	host, _, _ := strings.Cut(target, "/")
	namesHost := strings.ContainsAny(host, ".:") || host == "localhost"
	if !namesHost || strings.Contains(target, "://") {
		return nil, errors.New("expected a registry such as registry.example.test or registry:5000, without a scheme")
	}
	tagged, _, _ := strings.Cut(target, "@")
	if strings.LastIndex(tagged, ":") > strings.LastIndex(tagged, "/") {
		target = tagged
	}
	return name.ParseReference(target, options...)
}

func (b *Bundle) pushManifest(
	ctx context.Context, pusher *remote.Pusher, reference name.Reference, link v1.Descriptor,
) error {
	var raw bytes.Buffer
	if entry := b.entries[blobName(link.Digest)]; entry != nil && entry.UncompressedSize64 > maxIndexSize {
		return fmt.Errorf("manifest %s is over the limit of %d MiB", link.Digest, maxIndexSize>>20)
	}
	if err := b.copyEntry(ctx, &raw, blobName(link.Digest)); err != nil {
		return err
	}
	manifests, blobs, err := links(raw.Bytes())
	if err != nil {
		return err
	}
	repository := reference.Context()
	for _, inner := range manifests {
		if err := b.pushManifest(ctx, pusher, repository.Digest(inner.Digest.String()), inner); err != nil {
			return err
		}
	}
	var uploads errgroup.Group
	uploads.SetLimit(parallelRequests)
	for _, inner := range blobs {
		uploads.Go(func() error {
			copyBlob := func(w io.Writer) error { return b.copyEntry(ctx, w, blobName(inner.Digest)) }
			layer, err := partial.CompressedToLayer(storedBlob{inner, copyBlob})
			if err != nil {
				return err
			}
			return pusher.Upload(ctx, repository, layer)
		})
	}
	if err := uploads.Wait(); err != nil {
		return err
	}
	return pusher.Put(ctx, reference, &remote.Descriptor{Descriptor: link, Manifest: raw.Bytes()})
}

// storedBlob is a partial.CompressedLayer that streams from the bundle.
type storedBlob struct {
	link v1.Descriptor
	copy func(io.Writer) error
}

func (s storedBlob) Digest() (v1.Hash, error)            { return s.link.Digest, nil }
func (s storedBlob) Size() (int64, error)                { return s.link.Size, nil }
func (s storedBlob) MediaType() (types.MediaType, error) { return s.link.MediaType, nil }

func (s storedBlob) Compressed() (io.ReadCloser, error) {
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(s.copy(writer)) }()
	return reader, nil
}
