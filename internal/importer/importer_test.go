package importer_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/importer"
	"github.com/stackctl/stackctl/internal/importer/ansible"
	"github.com/stackctl/stackctl/internal/redact"
)

func stageNames() []string {
	return []string{"ironic", "keystone", "neutron-coredns", "nova", "percona", "staffeln"}
}

func convert(files fs.FS, cloud importer.Cloud) (*importer.Result, error) {
	inventory, err := ansible.Read(files, func() ([]string, error) { return []string{"another", "test-only"}, nil })
	if err != nil {
		return nil, err
	}
	return importer.Convert(inventory, importer.Options{Stages: stageNames(), SecretsDir: importer.SecretsDir("c.yaml"), Cloud: cloud})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// The encrypted files in testdata were written by ansible-vault 2.14.
func TestAnInventoryBecomesALoadableConfigAndItsSecrets(t *testing.T) {
	ceph := config.ExistingCeph{Monitors: []string{"192.0.2.1"}, AdminKey: "planted-ceph"}
	result, err := convert(os.DirFS("testdata/inventory"), importer.Cloud{UID: "abc", Ceph: ceph, Optional: []string{"ironic"}})
	must(t, err)
	want, err := os.ReadFile("testdata/imported.yaml")
	must(t, err)
	equal(t, string(result.Config), string(want))
	equal(t, result.Secrets, map[string]string{
		"keepalived_password":                                "planted {{ inline }}",
		"openstack_helm_endpoints_keystone_admin_password":   "planted-admin",
		"openstack_helm_endpoints_keystone_mariadb_password": "planted-database",
	})
	var skipped []string
	for _, entry := range result.Skipped {
		skipped = append(skipped, entry.File+" "+entry.Variable)
	}
	equal(t, skipped, []string{
		"group_vars/all/settings.yml keystone_helm_values.conf.keystone.DEFAULT.host",
		"group_vars/all/settings.yml kubernetes_keepalived_vip",
		"group_vars/all/settings.yml made_up_setting",
		"group_vars/all/settings.yml nova_flavors[0].rxtx_factor",
		"host_vars/kvm1.yml nova_helm_values",
		"hosts.ini ansible_host",
		"hosts.ini ansible_user",
	})

	path := filepath.Join(t.TempDir(), "c.yaml")
	must(t, result.Write(path))
	stack, err := config.Load([]string{path}, stageNames())
	must(t, err)
	var redactor redact.Redactor
	redactor.AddConfig(stack)
	equal(t, redactor.Redact("planted-ceph planted-token"), "*** ***")
	for _, file := range []string{path, filepath.Dir(path) + "/c-secrets/ceph-admin-key"} {
		info, err := os.Stat(file)
		must(t, err)
		equal(t, info.Mode().Perm(), 0o600)
	}
	if importer.CheckFree(path) == nil || result.Write(path) == nil {
		t.Error("a second import may overwrite the first")
	}
}

func TestASecretThatCannotBeReadStopsTheImport(t *testing.T) {
	const known = "openstack_helm_endpoints_keystone_api_host: a.test\nopenstack_helm_endpoints_keystone_admin_password: a\n"
	for vars, want := range map[string]string{
		"a: 1": "lacks openstack_helm_endpoints_keystone_admin_password",
		known + `barbican_kek: "{{ lookup('env', 'A') }}"`: "secret barbican_kek: it needs Jinja",
		known + `barbican_kek: "{{ absent }}"`:             "secret barbican_kek: it refers to absent",
		known + `barbican_kek: [a]`:                        "secret barbican_kek: it is not text",
	} {
		_, err := convert(fstest.MapFS{"hosts": {Data: []byte("[controllers]\na")}, "group_vars/all.yml": {Data: []byte(vars)}}, importer.Cloud{})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestNoSecretInUseChangesUnannounced(t *testing.T) {
	const (
		known    = "openstack_helm_endpoints_keystone_api_host: a.test\nopenstack_helm_endpoints_keystone_admin_password: a\n"
		database = "openstack_helm_endpoints_nova_mariadb_password"
	)
	for _, test := range []struct {
		name, listed, live, stored, says string
		refused                          bool
	}{
		{"barbican_kek", "", "running", "running", "barbican_kek, so it was taken from openstack/barbican", false},
		{"barbican_kek", "same", "same", "same", "", false},
		{"barbican_kek", "listed", "", "listed", "", false},
		{"barbican_kek", "stale", "running", "", "barbican_kek is not the one that openstack/barbican uses", true},
		{"heat_auth_encryption_key", "", "", "", "lacks the secret heat_auth_encryption_key", true},
		{database, "", "running", "running", database + ", so it was taken", false},
		{database, "", "", "", database + ", so up would make a new one", false},
		{database, "stale", "running", "stale", database + " is not the one", false},
	} {
		vars := known
		if test.listed != "" {
			vars += test.name + ": " + test.listed
		}
		result, err := convert(fstest.MapFS{"hosts": {Data: []byte("[controllers]\na")}, "group_vars/all.yml": {Data: []byte(vars)}},
			importer.Cloud{Secrets: map[string]string{test.name: test.live}})
		said := fmt.Sprint(err)
		if err == nil {
			said = fmt.Sprint(result.Notes)
			equal(t, result.Secrets[test.name], test.stored)
		}
		if (err != nil) != test.refused || !strings.Contains(said, test.says) || strings.Contains(said, test.name) != (test.says != "") {
			t.Errorf("%+v: %s", test, said)
		}
	}
}
