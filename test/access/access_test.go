// Package access tests the commands that use an installed cloud.
package access

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/test/harness"
)

const cloudConfig = `profile: aio
domain: cloud.example.test
storage: {none: true}
cloud:
  networks:
    - {name: public, type: flat, external: true, subnets: [{cidr: 172.24.4.0/24}]}
    - {name: isolated, subnets: [{cidr: 192.0.2.0/24}]}
stages:
  keycloak: {enabled: false}
  kube-prometheus-stack: {enabled: false}
`

func TestMain(m *testing.M) { harness.Main(m) }

func TestAnInstalledCloud(t *testing.T) {
	site := harness.New(t, sandbox.Options{})
	site.Flags = []string{"--stand-ins"}
	site.Env = append(site.Env, "HOME="+site.Dir, "XDG_CONFIG_HOME=")
	site.Config(cloudConfig)
	site.Says(site.Fails("credentials"), "run stackctl up")
	site.OK("up", "--yes", "glance", "nova", "neutron")

	t.Run("CredentialsHoldThePasswordAndTheCAInPrivateFiles", func(t *testing.T) { credentials(site.In(t)) })
	t.Run("VerifyPassesAndBootsAServer", func(t *testing.T) { verifyPasses(site.In(t)) })
	t.Run("VerifyFailsOnAGuestWithoutNetwork", func(t *testing.T) { verifyNeedsTheNetwork(site.In(t)) })
	t.Run("VerifyCleansUpAfterAnInterrupt", func(t *testing.T) { verifyIsInterrupted(site.In(t)) })
	t.Run("VerifyShowsWhyADeletionFailed", func(t *testing.T) { verifyCannotDelete(site.In(t)) })
	t.Run("VerifyNamesWhatIsBroken", func(t *testing.T) { verifyFails(site.In(t)) })
}

func credentials(site *harness.Site) {
	secret := func(namespace, name, key string) string {
		data, err := site.Client.SecretData(site.T.Context(), namespace, name)
		if site.Check(err); len(data[key]) == 0 {
			site.T.Fatalf("%s has no %s", name, key)
		}
		return string(data[key])
	}
	private := func(path string) string {
		info, err := os.Stat(path)
		if site.Check(err); info.Mode().Perm() != 0o600 {
			site.T.Errorf("%s has mode %s", path, info.Mode())
		}
		content, err := os.ReadFile(path)
		site.Check(err)
		return string(content)
	}
	password, ca := secret("openstack", "keystone-keystone-admin", "OS_PASSWORD"), secret("cert-manager", "cert-manager-selfsigned-ca", "tls.crt")

	var parsed struct {
		Clouds map[string]struct {
			Auth   map[string]string
			CACert string
		}
	}
	site.WritesNothing(func() { site.Check(json.Unmarshal([]byte(site.OK("credentials", "-o", "json").Stdout), &parsed)) })
	cloud := parsed.Clouds["atmosphere"]
	if cloud.Auth["password"] != password || cloud.Auth["auth_url"] != "https://identity.cloud.example.test" || private(cloud.CACert) != ca {
		site.T.Errorf("got %v", cloud)
	}

	for range 2 {
		if said := site.OK("credentials", "--format", "openrc", "--file", "openrc", "--ca-file", "ca.crt"); strings.Contains(said.Text(), password) {
			site.T.Error("the password was printed as well")
		}
	}
	script := private(filepath.Join(site.Dir, "openrc"))
	if !strings.Contains(script, "OS_PASSWORD="+password+"\n") || private(filepath.Join(site.Dir, "ca.crt")) != ca {
		site.T.Errorf("got %s", script)
	}
	site.Says(site.Fails("credentials", "--file", "openrc"), "never overwritten")
}
