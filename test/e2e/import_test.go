package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
)

func TestImportTakesOverACloudThatHelmInstalled(t *testing.T) {
	site := withCatalogue(newSite(t, sandbox.Options{Nodes: 3}))
	site.Check(os.CopyFS(site.Dir, os.DirFS("../../internal/importer/testdata")))
	writeChart(site, "keystone", "{apiVersion: v1, kind: Secret, metadata: {name: keystone-etc}, stringData: {keystone.conf: old}}")
	chart, err := loader.Load(filepath.Join(site.Dir, "keystone"))
	site.Check(err)
	install := action.NewInstall(helmFor(site, "openstack"))
	install.ReleaseName, install.Namespace, install.CreateNamespace, install.DisableOpenAPIValidation = "keystone", "openstack", true, true
	chart.Metadata.Version = "0.0.1"
	_, err = install.Run(chart, map[string]any{"conf": map[string]any{"wsgi_keystone": "  OIDCCryptoPassphrase planted-phrase\n"}})
	site.Check(err)
	site.Create(`
{apiVersion: v1, kind: Secret, metadata: {name: percona-xtradb, namespace: openstack}, stringData: {root: planted-root}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keystone-fernet-keys, namespace: openstack}, stringData: {"0": planted-fernet}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keystone-credential-keys, namespace: openstack}, stringData: {"0": planted-credential}}
---
{apiVersion: v1, kind: Secret, metadata: {name: pvc-ceph-client-key, namespace: openstack}, type: kubernetes.io/rbd, stringData: {key: planted-ceph}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: ceph-mon, namespace: openstack}, subsets: [{addresses: [{ip: 192.0.2.7}], ports: [{port: 6789}]}]}`)
	settings := kube.Core("Secret", "openstack", "keystone-etc")
	before := site.UID(settings)

	site.Says(site.Fails("up", "keystone"), "stackctl import")
	site.WritesNothing(func() {
		site.Says(site.Fails("import", "inventory", "--vault-password-file", "vault-password"), "never overwritten")
		site.Check(os.Remove(filepath.Join(site.Dir, "stackctl.yaml")))
		site.Says(site.Fails("import", "inventory"), "--vault-password-file")
	})
	imported := site.OK("import", "inventory", "--vault-password-file", "vault-password")
	site.Says(imported, "made_up_setting", "stored 4 secrets", "keystone_oidc_crypto_passphrase, so it was taken from openstack/keystone")
	written, err := os.ReadFile(filepath.Join(site.Dir, "stackctl.yaml"))
	site.Check(err)
	equal(site, "whether the config has the cluster's monitor", strings.Contains(string(written), "192.0.2.7"), true)

	site.Write("claims.yaml", "storage: {claims: {driver: local-path}}")
	taken := site.OK("up", "keystone", "-f", "stackctl.yaml", "-f", "claims.yaml", "--verbose", "--timeout", "1m")
	equal(site, "whether a secret was shown", strings.Contains(imported.Text()+string(written)+taken.Text(), "planted"), false)
	equal(site, "the UID of Keystone's settings", site.UID(settings), before)
	equal(site, "the database's password", secretText(site, "openstack", "percona-xtradb", "root"), "planted-root")
	equal(site, "Keystone's keys", keystoneKeys(site), "planted-fernet planted-credential")
	equal(site, "the release's history", helmHistory(site, "openstack", "keystone"), " 1:superseded 2:deployed")
	values, err := action.NewGetValues(helmFor(site, "openstack")).Run("keystone")
	site.Check(err)
	for _, password := range []string{"planted-admin", "planted-database", "planted-root", "planted-phrase"} {
		equal(site, "whether Keystone was given "+password, strings.Contains(fmt.Sprint(values), password), true)
	}
}
