//go:build upstream

package upstream

import (
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/test/harness"
)

// buildAtmosphere installs Keystone and what it stands on with the helm program, from the reference's values and objects.
func buildAtmosphere(t *testing.T, site *harness.Site, i install) {
	charts := map[string]*spec.Chart{}
	for _, stage := range i.stages {
		for _, step := range stage.Steps {
			if step.Chart != nil {
				charts[step.Chart.Release] = step.Chart
			}
		}
	}
	release := func(name string, flags ...string) {
		chart, dir := charts[name], filepath.Join(site.Dir, "charts", name)
		files, err := i.Cache().FS(t.Context(), chart.Source)
		check(t, err)
		files, err = fs.Sub(files, chart.Dir)
		check(t, err)
		check(t, os.CopyFS(dir, files))
		i.helm(t, &struct{}{}, append([]string{"install", name, dir, "--namespace", chart.Namespace, "--create-namespace", "--values", referencePath(t, "values/"+name+".json")}, flags...)...)
	}
	objects := func(role string) {
		text := strings.ReplaceAll(string(readFile(t, referencePath(t, "objects/"+role+".json"))), "<omitted>", base64.StdEncoding.EncodeToString([]byte("from-atmosphere")))
		site.Create(`{"apiVersion": "v1", "kind": "List", "items": ` + text + `}`)
	}

	nodes, err := site.Client.Core.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
	check(t, err)
	for _, node := range nodes.Items {
		site.Edit(kube.Core("Node", "", node.Name), `{"metadata": {"labels": {"openstack-control-plane": "enabled", "openstack-compute-node": "enabled", "openvswitch": "enabled"}}}`)
	}
	release("cilium")
	release("local-path-provisioner")
	release("cert-manager", "--wait")
	objects("cluster-issuer")
	release("ingress-nginx", "--wait")
	release("rabbitmq-cluster-operator")
	release("pxc-operator")
	objects("percona-xtradb-cluster")
	release("memcached")
	objects("memcached")
	release("keycloak")
	objects("keycloak")
	objects("keystone")
	broker := kube.Core("Secret", "openstack", "rabbitmq-keystone-default-user")
	site.Eventually("the operator has made the broker's user", func() bool { return site.Get(broker) != nil })
	user, err := site.Client.SecretData(t.Context(), broker.Namespace, broker.Name)
	check(t, err)
	flags := []string{"--set-string=endpoints.oslo_db.auth.admin.password=from-atmosphere"}
	for _, account := range []string{"admin", "user"} {
		for _, key := range []string{"username", "password"} {
			flags = append(flags, "--set-string=endpoints.oslo_messaging.auth."+account+"."+key+"="+string(user[key]))
		}
	}
	release("keystone", flags...)
}

// keepsakes are what a takeover must leave alone: each password, key and claim.
func keepsakes(t *testing.T, site *harness.Site) map[string]string {
	kept := map[string]string{}
	secrets, err := site.Client.Core.CoreV1().Secrets("").List(t.Context(), metav1.ListOptions{})
	check(t, err)
	for _, secret := range secrets.Items {
		settings := secret.Type == "helm.sh/release.v1" || strings.HasSuffix(secret.Name, "-etc")
		for key, value := range secret.Data {
			// A chart's default password, here of a test user that is never created, is replaced on purpose.
			if !settings && string(value) != "password" {
				kept[secret.Namespace+"/"+secret.Name+" "+key] = string(value)
			}
		}
	}
	claims, err := site.Client.Core.CoreV1().PersistentVolumeClaims("").List(t.Context(), metav1.ListOptions{})
	check(t, err)
	for _, claim := range claims.Items {
		kept["claim "+claim.Namespace+"/"+claim.Name] = string(claim.UID)
	}
	return kept
}

func TestImportLetsUpTakeOverWhatHelmInstalled(t *testing.T) {
	site := harness.New(t, sandbox.Options{Nodes: 3})
	i := install{loadStack(t, referenceStack), site.Box}
	buildAtmosphere(t, site, i)
	before := keepsakes(t, site)
	if before["openstack/keystone-credential-keys 0"] == "" {
		t.Fatal("Keystone has no credential key to lose")
	}

	i.file = filepath.Join(site.Dir, "imported.yaml")
	i.stackctl(t, "import", referencePath(t, "ansible-inventory"), "--yes")
	site.WritesNothing(func() { i.stackctl(t, "plan", "keystone") })
	i.stackctl(t, "up", "keystone", "--timeout", "3m")

	after := keepsakes(t, site)
	for name, value := range before {
		if diff := cmp.Diff(value, after[name]); diff != "" {
			t.Errorf("%s changed:\n%s", name, diff)
		}
	}
	var history []struct{ Status string }
	if i.helm(t, &history, "history", "keystone", "--namespace", "openstack"); len(history) != 2 || history[1].Status != "deployed" {
		t.Errorf("the release's history is %v", history)
	}
	site.WritesNothing(func() { i.stackctl(t, "up", "keystone") })
}
