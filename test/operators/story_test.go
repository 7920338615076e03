//go:build cloud

package operators

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

const identity = `profile: none
domain: operators.example.test
storage: {claims: {class: standard}}
stages:
  cert-manager: {enabled: true}
  cluster-issuer: {enabled: true}
  ingress-nginx: {enabled: true}
  memcached: {enabled: true}
  rabbitmq-operator: {enabled: true}
  percona-operator: {enabled: true, values: {disableTelemetry: true}}
  percona: {enabled: true}
  keystone: {enabled: true}
`

var (
	percona = kube.Ref{
		APIVersion: "pxc.percona.com/v1", Kind: "PerconaXtraDBCluster", Namespace: "openstack", Name: "percona-xtradb",
	}
	certManagerLease = kube.Ref{
		APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: "cert-manager", Name: "cert-manager-controller",
	}
	databasePod = kube.Core("Pod", "openstack", "percona-xtradb-pxc-0")
)

func newSite(t *testing.T) *harness.Site {
	var site *harness.Site
	process := func(name, port string, launch launcher) func(context.Context, *corev1.Pod) error {
		p := newProgram(t, name, port)
		return func(ctx context.Context, pod *corev1.Pod) error { return p.start(ctx, site, pod, launch) }
	}
	site = harness.New(t, sandbox.Options{CNI: true, StorageClass: "standard",
		Real: map[string]func(context.Context, *corev1.Pod) error{
			"cert-manager":              process("cert-manager-controller", "9403", (*program).operator),
			"rabbitmq-cluster-operator": process("rabbitmq-operator", "9782", (*program).operator),
			"pxc-operator":              process("percona-operator", "8080", (*program).operator),
			"percona-xtradb-pxc":        process("mysqld", "33062", (*program).database),
		},
	})
	site.Config(identity)
	return site
}

func TestADatabaseAndABrokerOnTheirRealOperators(t *testing.T) {
	site := newSite(t)
	for _, chapter := range []struct {
		name string
		test func(*harness.Site)
	}{
		{"up turns ready", install},
		{"a second up writes nothing", func(site *harness.Site) { site.WritesNothing(func() { up(site) }) }},
		{"a smaller broker volume is refused in the operator's words", shrinkBroker},
		{"an unsafe database is refused in the operator's words", dropUnsafeFlags},
		{"a smaller database volume is refused before the operator can undo it", shrinkDatabase},
		{"an upgrade waits for the database's new pod", reconfigureDatabase},
		{"down and up keep Secrets and claims", downAndUp},
		{"deleting the database's data leaves nothing of it to the next", deleteDatabase},
		{"deleting all data leaves no password or CA", deleteAll},
	} {
		if !t.Run(chapter.name, func(t *testing.T) { chapter.test(site.In(t)) }) {
			return
		}
	}
}

func up(site *harness.Site) {
	site.T.Helper()
	site.OK("up", "--yes", "--timeout=3m")
}

func install(site *harness.Site) {
	up(site)
	site.OK("status")
	site.Check(asRoot(site, "CREATE DATABASE kept"))
	site.Eventually("Percona's operator has logged in and read the version", func() bool {
		return site.Field(percona, "status", "pxc", "version") != nil
	})
	// The audit log leaves out the simulators, so these writes are the real programs'.
	for _, resource := range []string{"certificates", "perconaxtradbclusters", "rabbitmqclusters"} {
		if !slices.ContainsFunc(site.Audit(), func(r sandboxtest.Request) bool {
			return r.Resource == resource && r.Subresource == "status" && r.IsWrite()
		}) {
			site.T.Errorf("no real operator wrote the status of %s", resource)
		}
	}
}

// patch gives a stage a JSON patch for its object of one kind.
func patch(site *harness.Site, stage, kind, operation string) {
	plain := stage + ": {enabled: true"
	site.Config(strings.Replace(identity, plain,
		plain+", patches: [{target: {kind: "+kind+"}, patch: '- "+operation+"'}]", 1))
}

// refused requires that an upgrade ends on the operator's words and not on its timeout, and that up undoes it.
func refused(site *harness.Site, stage, words string) {
	result := site.Fails("upgrade", stage, "--yes", "--timeout=2m")
	site.Says(result, words)
	if strings.Contains(result.Text(), "timed out") {
		site.T.Errorf("the upgrade waited for its timeout:\n%s", result.Text())
	}
	site.Says(site.Fails("status", stage), words)
	site.Config(identity)
	up(site)
}

func shrinkBroker(site *harness.Site) {
	patch(site, "keystone", "RabbitmqCluster", "{op: replace, path: /spec/persistence/storage, value: 5Gi}")
	refused(site, "keystone", "shrinking persistent volumes is not supported")
}

func dropUnsafeFlags(site *harness.Site) {
	patch(site, "percona", percona.Kind, "{op: remove, path: /spec/unsafeFlags}")
	refused(site, "percona", "PXC size must be at least 3")
}

func shrinkDatabase(site *harness.Site) {
	const size = "/spec/pxc/volumeSpec/persistentVolumeClaim/resources/requests/storage"
	patch(site, "percona", percona.Kind, "{op: replace, path: "+size+", value: 5Gi}")
	site.WritesNothing(func() { site.Says(site.Fails("upgrade", "percona", "--yes", "--timeout=2m"), "160Gi", "5Gi") })
}

func reconfigureDatabase(site *harness.Site) {
	before := site.UID(databasePod)
	patch(site, "percona", percona.Kind, `{op: replace, path: /spec/pxc/configuration, value: "[mysqld]\nmax_connections=99"}`)
	site.OK("upgrade", "percona", "--yes", "--timeout=2m")
	if site.UID(databasePod) == before {
		site.T.Error("the upgrade ended with the old pod")
	}
	site.Check(asRoot(site, "USE kept"))
}

func secrets(site *harness.Site) map[string]corev1.Secret {
	list, err := site.Client.Core.CoreV1().Secrets("").List(site.T.Context(), metav1.ListOptions{})
	site.Check(err)
	found := map[string]corev1.Secret{}
	for _, secret := range list.Items {
		found[secret.Namespace+"/"+secret.Name] = secret
	}
	return found
}

func claims(site *harness.Site) map[string]types.UID {
	list, err := site.Client.Core.CoreV1().PersistentVolumeClaims("").List(site.T.Context(), metav1.ListOptions{})
	site.Check(err)
	found := map[string]types.UID{}
	for _, claim := range list.Items {
		found[claim.Name] = claim.UID
	}
	return found
}

func downAndUp(site *harness.Site) {
	secretsBefore, claimsBefore := secrets(site), claims(site)
	site.OK("down", "--yes", "--timeout=2m")
	if site.Get(percona) != nil {
		site.T.Fatal("down left the database")
	}
	if holder := site.Field(certManagerLease, "spec", "holderIdentity"); holder != "" {
		site.T.Errorf("cert-manager could not give up its lease, which %v holds", holder)
	}
	up(site)
	secretsAfter := secrets(site)
	for _, name := range []string{
		"cert-manager/cert-manager-selfsigned-ca",
		"openstack/percona-xtradb", "openstack/internal-percona-xtradb", "openstack/percona-xtradb-ca-cert",
		"openstack/rabbitmq-keystone-default-user", "openstack/rabbitmq-keystone-erlang-cookie",
	} {
		before, after := secretsBefore[name], secretsAfter[name]
		if before.UID == "" || before.UID != after.UID || !cmp.Equal(before.Data, after.Data) {
			site.T.Errorf("Secret %s (UID %q) was not kept as it was (now %q)", name, before.UID, after.UID)
		}
	}
	if diff := cmp.Diff(claimsBefore, claims(site)); diff != "" || len(claimsBefore) != 2 {
		site.T.Errorf("the claims %v have changed:\n%s", claimsBefore, diff)
	}
	site.Check(asRoot(site, "USE kept"))
}

// Here the operators stay, and cert-manager would issue again for any Certificate that is left.
func deleteDatabase(site *harness.Site) {
	site.OK("down", "keystone", "percona", "--delete-data", "--yes", "--timeout=2m")
	for name := range secrets(site) {
		if strings.Contains(name, "percona-xtradb") || strings.Contains(name, "rabbitmq-keystone") {
			site.T.Errorf("Secret %s is left", name)
		}
	}
	if left := claims(site); len(left) > 0 {
		site.T.Errorf("claims are left: %v", left)
	}
	up(site)
	// This name is free only on an empty volume.
	site.Check(asRoot(site, "CREATE DATABASE kept"))
}

func deleteAll(site *harness.Site) {
	site.OK("down", "--delete-data", "--yes", "--timeout=2m")
	if left := secrets(site); len(left) > 0 {
		site.T.Errorf("Secrets are left: %v", slices.Sorted(maps.Keys(left)))
	}
	if left := claims(site); len(left) > 0 {
		site.T.Errorf("claims are left: %v", left)
	}
}
