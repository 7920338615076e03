package sandbox_test

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/database"
	"github.com/stackctl/stackctl/internal/incluster"
	"github.com/stackctl/stackctl/internal/keycloak"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c space) client() *kube.Client {
	client, err := kube.New(c.sandbox.Config)
	check(c.T, err)
	c.Cleanup(client.Close)
	return client
}

// convergesOnce demands that the first run changes something and the second nothing.
func convergesOnce(t *testing.T, run func(progress func(string)) error) {
	t.Helper()
	for _, first := range []bool{true, false} {
		var changes []string
		check(t, run(func(message string) {
			if !strings.HasPrefix(message, "waiting") {
				changes = append(changes, message)
			}
		}))
		if first != (len(changes) > 0) {
			t.Fatalf("first run: %v, changes: %q", first, changes)
		}
	}
}

func apisRememberWhatTheyAreTold(c space) {
	for name, port := range map[string]int{"keystone-api": 5000, "glance-api": 9292, "neutron-server": 9696, "keycloak": 80, "db": 3306} {
		c.expose(name, port)
		c.run(name)
	}
	ctx, client := c.Context(), c.client()
	web := incluster.Dial(client.DialService).Client("test")
	defer web.CloseIdleConnections()
	outside := sandbox.Outside(spec.Outside{Database: database.Connector(client)}, c.TempDir())

	convergesOnce(c.T, func(progress func(string)) error {
		cloud, err := openstack.Connect(ctx, web, openstack.Credentials{Username: "admin", Password: "x", Project: "admin", Domain: "Default"}, progress)
		if err != nil {
			return err
		}
		user, userErr := cloud.EnsureUser(ctx, "default", "swift", "secret")
		network, networkErr := cloud.EnsureNetwork(ctx, config.CloudNetwork{Name: "net", Subnets: []config.Subnet{{Name: "net", CIDR: "192.0.2.0/24"}}})
		_, portErr := cloud.EnsurePort(ctx, openstack.Port{Name: "port", NetworkID: network, Node: "node-1"})
		_, imageErr := cloud.EnsureImage(ctx, config.GuestImage{Name: "guest", DiskFormat: "raw"}, func(ctx context.Context) (string, error) {
			return outside.Download(ctx, "https://images.example.test/guest.qcow2", "", nil)
		})
		admin := keycloak.Admin{HTTP: web, URL: "http://keycloak.openstack.svc:80", Progress: progress}
		return errors.Join(userErr, networkErr, portErr, imageErr,
			cloud.EnsureGrant(ctx, cloud.ProjectID, user, "admin"),
			cloud.EnsureFederation(ctx, "staff", "default", "https://keycloak.example.test"),
			admin.EnsureRealm(ctx, config.Domain{Name: "staff"}),
			admin.EnsureRolesInIDToken(ctx, "staff"),
			admin.EnsureClient(ctx, "staff", keycloak.Client{ID: "keystone", Roles: []string{"member"}, Audience: true, ManagementRoles: []string{"view-users"}}),
			database.Admin{Connect: outside.Database, Server: config.Server{Host: "db.openstack.svc", Username: "root"}, Progress: progress}.
				EnsureAccount(ctx, database.Account{Database: "key_cloak", User: "keycloak", Password: `it's "odd"`}),
		)
	})
	if !slices.Contains(c.sandbox.Statements(), "CREATE DATABASE IF NOT EXISTS `key_cloak`") {
		c.Errorf("the cluster's database was sent %q", c.sandbox.Statements())
	}
}

func execIsRecorded(c space) {
	c.run("broker")
	_, err := c.client().Exec(c.Context(), c.namespace, "broker", "main", strings.NewReader("input"), "rabbitmqctl", "status")
	check(c.T, err)
	if execs := c.sandbox.Execs(); len(execs) != 1 || execs[0].Stdin != "input" || !slices.Equal(execs[0].Command, []string{"rabbitmqctl", "status"}) {
		c.Errorf("recorded %+v", execs)
	}
}

func TestAnOutsideDatabaseIsNeverReached(t *testing.T) {
	outside := sandbox.Outside(spec.Outside{Database: func(context.Context, config.Server) (driver.Connector, error) {
		return nil, errors.New("the real database was asked for")
	}}, t.TempDir())
	for _, password := range []string{"first", "changed"} {
		convergesOnce(t, func(progress func(string)) error {
			admin := database.Admin{Connect: outside.Database, Server: config.Server{Host: "db.example.test", Username: "root"}, Progress: progress}
			return admin.EnsureAccount(t.Context(), database.Account{Database: "keycloak", User: "keycloak", Password: password})
		})
	}
}
