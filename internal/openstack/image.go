package openstack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/ensure"
)

// sizeProperty records how many bytes an upload meant to send, so that an active image of another
// size is known to have been cut short.
const sizeProperty = "stackctl_size"

// Download returns the path of a local copy of an image.
type Download func(ctx context.Context) (string, error)

type image struct {
	ref
	Status string   `json:"status"`
	Size   *int64   `json:"size"`
	Meant  string   `json:"stackctl_size"`
	Tags   []string `json:"tags"`
	// fields holds everything: an image's properties sit beside its attributes.
	fields map[string]json.RawMessage
}

func (i *image) UnmarshalJSON(data []byte) error {
	type plain image
	return errors.Join(json.Unmarshal(data, (*plain)(i)), json.Unmarshal(data, &i.fields))
}

func (i image) whole() bool {
	cutShort := i.Meant != "" && i.Size != nil && i.Meant != strconv.FormatInt(*i.Size, 10)
	return (i.Status == "active" || i.Status == "deactivated") && !cutShort
}

// EnsureImage converges an image of the session's project and returns its ID. The data of a whole
// image is never replaced, nor even downloaded; an image that an earlier run left unfinished is made again.
func (c *Cloud) EnsureImage(ctx context.Context, want config.GuestImage, download Download) (string, error) {
	return converge(ctx, c, ensure.Resource[image]{
		Name:   "image " + want.Name,
		Find:   func(ctx context.Context) ([]image, error) { return c.findImages(ctx, want.Name) },
		Create: func(ctx context.Context) (image, error) { return c.createImage(ctx, want, download) },
		Differs: func(have image) (ensure.Changes, error) {
			if !have.whole() {
				return ensure.Changes{"data": nil}, nil
			}
			return imageChanges(want, have)
		},
		Correct: func(ctx context.Context, have image, changes ensure.Changes) (image, error) {
			if have.whole() {
				return have, c.patchImage(ctx, have.ID, changes)
			}
			if err := remove(ctx, c.image, "images/"+have.ID); err != nil {
				return have, err
			}
			return c.createImage(ctx, want, download)
		},
	})
}

func (c *Cloud) findImages(ctx context.Context, name string) ([]image, error) {
	filter := url.Values{"name": {name}, "owner": {c.ProjectID}}
	if strings.Contains(name, ":") {
		// Glance would read what comes before the colon as an operator.
		filter.Set("name", "eq:"+name)
	}
	return read[[]image](ctx, c.image, "images?"+filter.Encode(), "images")
}

// imageChanges compares what the config sets. Tags and properties that others added stay.
func imageChanges(want config.GuestImage, have image) (ensure.Changes, error) {
	attributes := struct {
		Visibility string   `json:"visibility,omitempty"`
		MinDisk    int      `json:"min_disk,omitempty"`
		MinRAM     int      `json:"min_ram,omitempty"`
		Tags       []string `json:"tags,omitempty"`
	}{Visibility: want.Visibility, MinDisk: want.MinDisk, MinRAM: want.MinRAM}
	missing := slices.DeleteFunc(slices.Clone(want.Tags), func(tag string) bool { return slices.Contains(have.Tags, tag) })
	if len(missing) > 0 {
		attributes.Tags = slices.Concat(have.Tags, missing)
	}
	changes, err := ensure.Diff(attributes, have.fields)
	if err != nil {
		return nil, err
	}
	properties, err := ensure.Diff(want.Properties, have.fields)
	maps.Copy(changes, properties)
	return changes, err
}

func (c *Cloud) patchImage(ctx context.Context, id string, changes ensure.Changes) error {
	type operation struct {
		Op    string          `json:"op"`
		Path  string          `json:"path"`
		Value json.RawMessage `json:"value"`
	}
	var patch []operation
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		patch = append(patch, operation{"add", "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key), changes[key]})
	}
	return call(ctx, c.image, http.MethodPatch, "images/"+id, &gophercloud.RequestOpts{
		JSONBody: patch, MoreHeaders: map[string]string{"Content-Type": "application/openstack-images-v2.1-json-patch"},
	})
}

func (c *Cloud) createImage(ctx context.Context, want config.GuestImage, download Download) (created image, err error) {
	path, err := download(ctx)
	if err != nil {
		return created, ensure.Permanent(err)
	}
	data, err := openDisk(path, want.DiskFormat)
	if err != nil {
		return created, ensure.Permanent(err)
	}
	defer func() { err = errors.Join(err, data.Close()) }()

	want.Properties = maps.Collect(maps.All(want.Properties))
	maps.Copy(want.Properties, map[string]string{
		"name": want.Name, "owner": c.ProjectID, "disk_format": want.DiskFormat, "container_format": want.ContainerFormat(),
		sizeProperty: strconv.FormatInt(data.size, 10),
	})
	body, err := imageChanges(want, image{})
	if err != nil {
		return created, err
	}
	creation := &gophercloud.RequestOpts{JSONBody: body, JSONResponse: &created}
	if err := call(ctx, c.image, http.MethodPost, "images", creation); err != nil {
		return created, err
	}
	return created, c.upload(ctx, want.Name, created.ID, data)
}

// upload streams the data with its length, which gophercloud would leave out.
func (c *Cloud) upload(ctx context.Context, name, id string, data *disk) error {
	data.report = func(percent int64) { c.progress(fmt.Sprintf("uploading image %s: %d%%", name, percent)) }
	fileURL := c.image.ServiceURL("images", id, "file")
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, fileURL, io.NopCloser(data))
	if err != nil {
		return err
	}
	request.ContentLength = data.size
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("X-Auth-Token", c.image.Token())
	_, err = ensure.Send(&c.image.HTTPClient, request)
	return err
}
