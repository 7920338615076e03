package openstack

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackctl/stackctl/internal/ensure"
)

// ref is embedded in each thing to which the server gives an ID.
type ref struct {
	ID string `json:"id,omitempty"`
}

func (r ref) id() string { return r.ID }

type identified interface{ id() string }

// kind is a collection in the style that Keystone and Neutron share.
type kind struct {
	api *gophercloud.ServiceClient
	// key wraps one item in JSON, and with an s a list.
	path, key string
	// update is the method that changes an item.
	update string
	// fixed are the fields that cannot be changed.
	fixed []string
}

// listed describes a thing that is found by a filter and created by POST.
func listed[T identified](k kind, name string, filter url.Values, want T) ensure.Resource[T] {
	return ensure.Resource[T]{
		Name: k.key + " " + name,
		Find: func(ctx context.Context) ([]T, error) {
			return read[[]T](ctx, k.api, k.path+"?"+filter.Encode(), k.key+"s")
		},
		Create: func(ctx context.Context) (T, error) {
			return write[T](ctx, k.api, http.MethodPost, k.path, k.key, want)
		},
		Differs: func(have T) (ensure.Changes, error) {
			changes, err := ensure.Diff(want, have)
			for _, field := range k.fixed {
				if value, differs := changes[field]; differs {
					return nil, fmt.Errorf("%s cannot be changed to %s: delete the %s, or describe it as it is", field, value, k.key)
				}
			}
			return changes, err
		},
		Correct: func(ctx context.Context, have T, changes ensure.Changes) (T, error) {
			return write[T](ctx, k.api, k.update, k.item(have.id()), k.key, changes)
		},
	}
}

// addressed describes a thing whose ID the caller chooses, and which is created by PUT.
func addressed[T any](k kind, id string, want T) ensure.Resource[T] {
	return ensure.Resource[T]{
		Name: k.key + " " + id,
		Find: func(ctx context.Context) ([]T, error) { return ensure.Single(read[T](ctx, k.api, k.item(id), k.key)) },
		Create: func(ctx context.Context) (T, error) {
			return write[T](ctx, k.api, http.MethodPut, k.item(id), k.key, want)
		},
		Differs: ensure.Like(want),
		Correct: func(ctx context.Context, _ T, changes ensure.Changes) (T, error) {
			return write[T](ctx, k.api, k.update, k.item(id), k.key, changes)
		},
	}
}

func (k kind) item(id string) string { return k.path + "/" + url.PathEscape(id) }

// converge ensures a thing and returns its ID.
func converge[T identified](ctx context.Context, c *Cloud, resource ensure.Resource[T]) (string, error) {
	have, err := ensure.Converge(ctx, c.progress, resource)
	return have.id(), err
}

func read[T any](ctx context.Context, api *gophercloud.ServiceClient, path, key string) (T, error) {
	return exchange[T](ctx, api, http.MethodGet, path, key, &gophercloud.RequestOpts{})
}

func write[T, Body any](
	ctx context.Context, api *gophercloud.ServiceClient, method, path, key string, body Body,
) (T, error) {
	return act[T](ctx, api, method, path, key, map[string]Body{key: body})
}

// act sends a body that is not wrapped.
func act[T, Body any](ctx context.Context, api *gophercloud.ServiceClient, method, path, key string,
	body Body) (T, error) {
	return exchange[T](ctx, api, method, path, key, &gophercloud.RequestOpts{JSONBody: body})
}

// exchange makes a request and unwraps key from the reply.
func exchange[T any](
	ctx context.Context, api *gophercloud.ServiceClient, method, path, key string, options *gophercloud.RequestOpts,
) (T, error) {
	var reply map[string]json.RawMessage
	var value T
	options.JSONResponse = &reply
	if err := call(ctx, api, method, path, options); err != nil {
		return value, err
	}
	if err := json.Unmarshal(reply[key], &value); err != nil {
		return value, fmt.Errorf("%s %s: read %q from the reply: %w", method, path, key, err)
	}
	return value, nil
}

func call(
	ctx context.Context, api *gophercloud.ServiceClient, method, path string, options *gophercloud.RequestOpts,
) error {
	options.OkCodes = []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent}
	_, err := api.Request(ctx, method, api.ServiceURL(path), options)
	return err
}

// remove deletes a thing; one that is already gone is no error.
func remove(ctx context.Context, api *gophercloud.ServiceClient, path string) error {
	err := call(ctx, api, http.MethodDelete, path, &gophercloud.RequestOpts{})
	if ensure.Status(err) == http.StatusNotFound {
		return nil
	}
	return err
}

// retry reads with patience.
func retry[T any](
	ctx context.Context, c *Cloud, subject string, api *gophercloud.ServiceClient, path, key string,
) (value T, err error) {
	err = ensure.Retry(ctx, c.progress, subject, func() (err error) {
		value, err = read[T](ctx, api, path, key)
		return err
	})
	return value, err
}
