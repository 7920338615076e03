package atmosphere

import (
	"context"
	"errors"
	"fmt"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
)

// AdminAccess returns how the administrator of an installed cloud logs in from outside.
func AdminAccess(cfg *config.Stack, store *secrets.Store) (openstack.Access, error) {
	c := &catalogue{cfg: cfg}
	if !c.enabled("keystone") {
		return openstack.Access{}, errors.New("the stage keystone is off, so there is no cloud to log in to")
	}
	password := store.All()[AdminPasswordSecret]
	if password == "" {
		return openstack.Access{}, errors.New("this cluster has no cloud administrator yet: run stackctl up")
	}
	return openstack.Access{Credentials: administrator(cfg, password), AuthURL: "https://" + c.hostname("identity")}, nil
}

// Authority returns, in PEM, the cloud's own certificate authority. It is empty with a public ACME server.
func Authority(ctx context.Context, cfg *config.Stack, client *kube.Client) (string, error) {
	outputs, err := (&catalogue{cfg: cfg}).readCA(ctx, &spec.Env{Cluster: client})
	if err != nil {
		return "", fmt.Errorf("read the cloud's CA certificate: %w", err)
	}
	return outputs[caOutput], nil
}

// PublicNames lists the hostnames under which the stages publish themselves.
func PublicNames(cfg *config.Stack) []string {
	var names []string
	for _, key := range HostnameKeys() {
		names = append(names, (&catalogue{cfg: cfg}).hostname(key))
	}
	return names
}
