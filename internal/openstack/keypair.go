package openstack

import (
	"context"
	"net/http"
	"strings"

	"github.com/stackctl/stackctl/internal/ensure"
)

type keyPair struct {
	Name      string `json:"name"`
	PublicKey string `json:"public_key"`
}

// EnsureKeyPair registers a public key for the session's user.
func (c *Cloud) EnsureKeyPair(ctx context.Context, name, publicKey string) error {
	keyPairs := kind{api: c.compute, path: "os-keypairs", key: "keypair"}
	want := keyPair{Name: name, PublicKey: strings.TrimSpace(publicKey)}
	resource := addressed(keyPairs, name, want)
	resource.Create = func(ctx context.Context) (keyPair, error) {
		return write[keyPair](ctx, c.compute, http.MethodPost, keyPairs.path, keyPairs.key, want)
	}
	resource.Differs = func(have keyPair) (ensure.Changes, error) {
		have.PublicKey = strings.TrimSpace(have.PublicKey)
		return ensure.Diff(want, have)
	}
	resource.Correct = func(ctx context.Context, have keyPair, _ ensure.Changes) (keyPair, error) {
		if err := remove(ctx, c.compute, keyPairs.item(name)); err != nil {
			return have, err
		}
		return resource.Create(ctx)
	}
	_, err := ensure.Converge(ctx, c.progress, resource)
	return err
}
