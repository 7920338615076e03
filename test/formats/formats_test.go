// Package formats tests that today's program reads what an earlier one stored.
package formats

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func secret(namespace, name string) kube.Ref { return kube.Core("Secret", namespace, name) }

func keystoneKeys() []kube.Ref {
	return []kube.Ref{secret("openstack", "keystone-fernet-keys"), secret("openstack", "keystone-credential-keys")}
}

// oldSecrets returns the data of the old cluster's Secrets, but for records and histories.
func oldSecrets(site *harness.Site) map[kube.Ref]any {
	data := map[kube.Ref]any{}
	for _, object := range oldObjects(site) {
		kind, _ := object.Object["type"].(string)
		if slices.Contains([]string{"Opaque", "kubernetes.io/tls", "stackctl.io/secrets.v1"}, kind) {
			data[kube.RefOf(object)] = object.Object["data"]
		}
	}
	return data
}

// unchanged requires the old data in the given Secrets, or in all.
func unchanged(site *harness.Site, refs ...kube.Ref) {
	site.T.Helper()
	for ref, data := range oldSecrets(site) {
		if (len(refs) == 0 || slices.Contains(refs, ref)) && !reflect.DeepEqual(site.Field(ref, "data"), data) {
			site.T.Errorf("%s has changed", ref)
		}
	}
}

func rollsBack(site *harness.Site, stage string) {
	site.T.Helper()
	site.OK("rollback", stage)
	edition := site.Field(kube.Core("ConfigMap", "own", stage), "data", "edition")
	if edition != "first" {
		site.T.Errorf("%s is at edition %v after its rollback, want first", stage, edition)
	}
}

func TestUpOnOldRecordsChangesNoPassword(t *testing.T) {
	site := oldSite(t)
	site.WritesNothing(func() {
		// The catalogue moves on, so only the config's own stages are sure to have nothing to do.
		site.OK("status", "shop", "notes")
		site.Says(site.OK("plan", "shop", "notes", "--exit-code"), "No changes")
		site.OK("plan")
	})
	for _, write := range site.Writes(func() { site.OK("up") }) {
		if write.Namespace == "own" {
			t.Errorf("up wrote to an unchanged stage: %s", write)
		}
	}
	unchanged(site)
	site.WritesNothing(func() { site.OK("up") })

	// Records in today's form still lead to the old revisions.
	rollsBack(site, "notes")
	rollsBack(site, "shop")
}

func TestOldRecordsServeWithoutAnUp(t *testing.T) {
	site := oldSite(t)
	rollsBack(site, "notes")
	rollsBack(site, "shop")

	config, err := os.ReadFile("testdata/site/stackctl.yaml")
	site.Check(err)
	site.Config("profile: none\nstages: {notes: {namespace: own, manifests: ./notes}}")
	exportHolds(site, keystoneKeys())

	site.Write("stackctl.yaml", strings.Replace(string(config), "  keystone: {enabled: true}\n", "", 1))
	site.OK("down", "keystone", "--delete-data")
	if site.Get(secret("openstack", "sh.helm.release.v1.keystone.v1")) != nil {
		t.Error("down left Keystone's release")
	}
	unchanged(site, keystoneKeys()...)

	kept := append(keystoneKeys(), secret("own", "attic"), kube.Core("PersistentVolumeClaim", "own", "attic"))
	site.Write("stackctl.yaml", string(config))
	site.Says(site.OK("down", "--delete-data"), "attic is not in the config, and keeps its data")
	unchanged(site, kept...)
	site.OK("down", "attic", "--delete-data")
	// The keys go only with the last of the data.
	site.OK("down", "--delete-data")
	for _, ref := range kept {
		if site.Get(ref) != nil {
			t.Errorf("down --delete-data left %s", ref)
		}
	}
}

func exportHolds(site *harness.Site, keys []kube.Ref) {
	identity, err := age.GenerateX25519Identity()
	site.Check(err)
	site.OK("secrets", "export", "new.age", "--recipient", identity.Recipient().String())
	file, err := os.ReadFile(filepath.Join(site.Dir, "new.age"))
	site.Check(err)
	backup, err := secrets.Decrypt(strings.NewReader(string(file)), identity)
	site.Check(err)
	exported := map[kube.Ref]any{}
	for _, one := range backup.Secrets {
		data := map[string]any{}
		for name, value := range one.Data {
			data[name] = base64.StdEncoding.EncodeToString(value)
		}
		exported[secret(one.Namespace, one.Name)] = data
	}
	old := oldSecrets(site)
	for _, key := range keys {
		if exported[key] == nil || !reflect.DeepEqual(exported[key], old[key]) {
			site.T.Errorf("the backup lacks the data of %s", key)
		}
	}
}

func TestAnOldBackupRebuildsTheCloudWithItsPasswords(t *testing.T) {
	site := emptySite(t)
	site.Says(site.OK("secrets", "import", "old.age"), "14 values and 3 key Secrets")
	site.OK("up")
	unchanged(site, keystoneKeys()...)
	unchanged(site, secret(kube.Namespace, "secrets"), secret("cert-manager", "cert-manager-selfsigned-ca"),
		secret("openstack", "keystone-keystone-admin"), secret("openstack", "percona-xtradb"))
}
