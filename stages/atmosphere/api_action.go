package atmosphere

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/incluster"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/stack/spec"
)

// The steps in the api_ files name the stages they need themselves. Those that talk to their own
// stage's API are AfterReady, and go last.

// AdminPasswordSecret is the name of the cloud administrator's password in the secret store.
const AdminPasswordSecret = "openstack_helm_endpoints_keystone_admin_password"

// administrator is the cloud's first user.
func administrator(cfg *config.Stack, password string) openstack.Credentials {
	return openstack.Credentials{
		Username: "admin-" + cfg.Region, Password: password,
		Project: "admin", Domain: "Default", Region: cfg.Region,
	}
}

type cloudWork func(ctx context.Context, env *spec.Env, cloud *openstack.Cloud) error

// cloudAction runs work as the cloud's administrator.
func (c *catalogue) cloudAction(summary string, inputs func(*spec.Env) []string, work cloudWork) *spec.Action {
	return &spec.Action{Summary: summary, Inputs: inputs, Run: func(ctx context.Context, env *spec.Env) error {
		client := serviceClient(env)
		defer client.CloseIdleConnections()
		admin := administrator(c.cfg, env.Secrets.Password(AdminPasswordSecret))
		cloud, err := openstack.Connect(ctx, client, admin, env.Progress)
		if err != nil {
			return err
		}
		return work(ctx, env, cloud)
	}}
}

func serviceClient(env *spec.Env) *http.Client {
	return incluster.Dial(env.Cluster.DialService).Client(env.Cluster.Config.UserAgent)
}

// asInput spells out settings as an action's input.
func asInput[T any](settings T) string {
	text, err := json.Marshal(settings)
	if err != nil {
		return fmt.Sprint(settings)
	}
	return string(text)
}

// dependsOn is the Inputs of an action that depends on settings alone.
func dependsOn[T any](settings T) func(*spec.Env) []string {
	return func(*spec.Env) []string { return []string{asInput(settings)} }
}
