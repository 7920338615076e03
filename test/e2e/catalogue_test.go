package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/stages/atmosphere"
	"github.com/stackctl/stackctl/test/harness"
)

func cloudWith(site *harness.Site, settings string) {
	site.Config("profile: aio\ndomain: cloud.example.test\nstorage: {ceph: {devices: [/dev/vdb]}}\nstages: {" + settings + "}")
}

func cloudSite(t *testing.T) *harness.Site { return withCatalogue(newSite(t, sandbox.Options{})) }

func withCatalogue(site *harness.Site) *harness.Site {
	if cloudWith(site, ""); !upstream {
		site.Flags = append(site.Flags, "--stand-ins")
	}
	return site
}

// within requires that every write is to stackctl's records, or to an object whose name or namespace holds the word.
func within(site *harness.Site, word string, writes sandboxtest.Requests) {
	site.T.Helper()
	equal(site, "whether anything was written", len(writes) > 0, true)
	for _, write := range writes {
		if write.Namespace != kube.Namespace && !strings.Contains(write.Namespace+"/"+write.Name, word) {
			site.T.Errorf("a write outside %s: %s", word, write)
		}
	}
}

func keystoneKeys(site *harness.Site) string {
	keys := secretText(site, "openstack", "keystone-fernet-keys", "0") + " " + secretText(site, "openstack", "keystone-credential-keys", "0")
	equal(site, "the number of keys", len(strings.Fields(keys)), 2)
	return keys
}

func passwords(site *harness.Site) string {
	return secretText(site, "openstack", "percona-xtradb", "root") + secretText(site, "openstack", "rabbitmq-keystone-default-user", "password") +
		secretText(site, "openstack", "internal-percona-xtradb", "root") +
		secretText(site, "openstack", "percona-xtradb-ca-cert", "tls.key") +
		secretText(site, "openstack", "keystone-etc", "keystone.conf") + keystoneKeys(site)
}

func TestTheWholeCatalogueComesUp(t *testing.T) {
	if upstream {
		t.Skip("test/upstream installs the real charts in every combination")
	}
	site := cloudSite(t)
	site.Says(site.OK("plan"), "known after octavia")
	site.Says(site.OK("up"), "stand-ins")
	equal(site, "the real writes that met a dead webhook", metDeadWebhook(site, false), 0)
	settled(site)

	// Envoy Gateway looks for the Gateway API's CRDs only when it starts.
	writes := site.Audit().Where(func(r sandboxtest.Request) bool { return r.Ours() && r.IsWrite() })
	controller := slices.IndexFunc(writes, func(r sandboxtest.Request) bool { return r.Resource == "deployments" && r.Name == "envoy-gateway" })
	equal(site, "a Gateway API CRD after its controller", slices.ContainsFunc(writes[controller:], func(r sandboxtest.Request) bool {
		return strings.HasSuffix(r.Name, ".gateway.networking.k8s.io")
	}), false)
	story(site, slices.Concat(cloudGuards(), cloudRemoval())...)
}

func TestKeystoneOnDayTwo(t *testing.T) {
	const setting = "keystone: {values: {conf: {keystone: {DEFAULT: {max_param_size: 10000000}}}}}"
	api := apps("Deployment", "openstack", "keystone-api")
	backup := filepath.Join(t.TempDir(), "secrets.age")
	var original string
	site := cloudSite(t)
	site.Env = append(site.Env, "STACKCTL_PASSPHRASE=correct horse")
	story(site, step{"up installs it with what it depends on", func(site *harness.Site) {
		site.OK("up", "keystone")
		exists(site, false, kube.Core("Namespace", "", "orc-system"))
		original = passwords(site)
	}}, step{"upgrade changes a setting and nothing outside the stage", func(site *harness.Site) {
		cloudWith(site, setting)
		site.Says(site.OK("plan", "keystone"), "keystone.conf", "+ max_param_size = 10000000", "restart  Deployment openstack/keystone-api")
		within(site, "keystone", site.Writes(func() { site.OK("upgrade", "keystone") }))
		equal(site, "whether the setting arrived", strings.Contains(passwords(site), "max_param_size = 10000000\n"), true)
		site.OK("rollback", "keystone")
		cloudWith(site, "")
		equal(site, "whether all is as before", passwords(site) == original, true)
	}}, step{"a choice that data rests on changes only with consent", func(site *harness.Site) {
		site.Write("other.yaml", "{apiVersion: stackctl/v1, kind: Stack, region: Elsewhere, database: {existing: {host: db.example.test, username: root, password: hunter2hunter2}}}")
		both := []string{"keystone", "-f", "stackctl.yaml", "-f", "other.yaml"}
		site.WritesNothing(func() {
			site.Says(site.Fails(append([]string{"up"}, both...)...), "region is Elsewhere, but was RegionOne", "database is db.example.test", "--reconfigure")
			site.OK(append([]string{"plan", "--reconfigure"}, both...)...)
		})
	}}, step{"a Job that pods wait for is put back alone", func(site *harness.Site) {
		site.Delete(job("openstack", "keystone-db-sync"))
		equal(site, "what was recreated", recreated(site, func() { site.OK("up", "keystone") }, job("openstack", "keystone-fernet-setup")), "")
		exists(site, true, job("openstack", "keystone-db-sync"))
	}}, step{"reinstall keeps the keys, even with Helm's history gone", func(site *harness.Site) {
		for _, revision := range []string{"1", "2", "3"} {
			site.Delete(kube.Core("Secret", "openstack", "sh.helm.release.v1.keystone.v"+revision))
		}
		broker := kube.Core("Pod", "openstack", "rabbitmq-keystone-server-0")
		got := recreated(site, func() { site.OK("reinstall", "keystone") }, api, broker)
		equal(site, "what was recreated", got, " keystone-api "+broker.Name)
		equal(site, "whether all is as before", passwords(site) == original, true)
	}}, step{"reinstall replaces an operator's broken pod before its sound one", func(site *harness.Site) {
		database := kube.Core("Pod", "openstack", "percona-xtradb-pxc-0")
		proxy := kube.Core("Pod", "openstack", "percona-xtradb-haproxy-0")
		site.Edit(proxy, `{"metadata":{"annotations":{"sandbox.stackctl/hold":"never"}}}`)
		site.Eventually("the proxy is unready", func() bool { return site.Run("status", "percona").Code == 1 })
		slowToEnd(site, "openstack", "percona-xtradb-haproxy")
		got := recreated(site, func() {
			early := recreated(site, func() { site.Stalls("reinstall percona", proxy.String()) }, database)
			equal(site, "what was replaced while the proxy was down", early, "")
			site.Edit(proxy, noFinalizer)
			site.OK("reinstall", "percona")
		}, database, proxy, kube.Core("PersistentVolumeClaim", "openstack", "datadir-"+database.Name))
		equal(site, "what was recreated", got, " "+database.Name+" "+proxy.Name)
		settled(site, "percona")
	}}, step{"the closing text names only what the config installs", func(site *harness.Site) {
		site.Create(`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: theirs, namespace: default},
  spec: {rules: [{host: dashboard.cloud.example.test}]}}`)
		result := site.OK("up", "keystone")
		site.Says(result, "https://identity.cloud.example.test")
		equal(site, "whether it names a dashboard", strings.Contains(result.Text(), "Dashboard"), false)
	}}, step{"down and up return to the same passwords and claims", func(site *harness.Site) {
		kept := []kube.Ref{
			kube.Core("Secret", "cert-manager", "cert-manager-selfsigned-ca"),
			kube.Core("Secret", "openstack", "keystone-api-certs"),
			{APIVersion: "cert-manager.io/v1", Kind: "Certificate", Namespace: "openstack", Name: "percona-xtradb-ssl"},
			kube.Core("PersistentVolumeClaim", "openstack", "datadir-percona-xtradb-pxc-0"),
			kube.Core("PersistentVolumeClaim", "openstack", "persistence-rabbitmq-keystone-server-0"),
		}
		equal(site, "what was recreated", recreated(site, func() {
			database := slowToEnd(site, "openstack", "percona-xtradb-pxc")
			site.Stalls("down keystone percona", "pod "+database.Name+" has not ended")
			site.Edit(database, noFinalizer)
			site.OK("down", "keystone", "percona")
			exists(site, false, api, apps("StatefulSet", "openstack", "rabbitmq-keystone-server"), apps("StatefulSet", "openstack", "percona-xtradb-pxc"))
			site.OK("up", "keystone")
		}, kept...), "")
		equal(site, "whether all is as before", passwords(site) == original, true)
		settled(site, "keystone")
	}}, step{"lost secrets are never made again, and a backup restores them", func(site *harness.Site) {
		site.OK("secrets", "export", backup)
		site.Says(site.Fails("secrets", "export", backup), "exists")
		key, err := age.GenerateX25519Identity()
		site.Check(err)
		site.Write("key.txt", key.String())
		site.OK("secrets", "export", "keyed.age", "--recipient", key.Recipient().String())
		file, err := os.Stat(backup)
		site.Check(err)
		equal(site, "the backup's mode", file.Mode().Perm(), os.FileMode(0o600))
		site.Delete(kube.Core("Secret", "openstack", "keystone-credential-keys"))
		store := kube.Core("Secret", kube.Namespace, "secrets")
		site.WritesNothing(func() {
			for _, command := range []string{"status", "up"} {
				site.Says(site.Fails(command, "keystone"), "keystone-credential-keys is gone", "secrets import")
			}
			site.Edit(store, `{"data":{"`+atmosphere.AdminPasswordSecret+`":null}}`)
			site.Says(site.Fails("up", "keystone"), "uses the secret "+atmosphere.AdminPasswordSecret, "a later backup")
		})
		site.Delete(store)
		site.WritesNothing(func() { site.Says(site.Fails("up", "keystone"), "will not invent new passwords") })
		site.Says(site.Fails("secrets", "import", backup, "--identity", "key.txt"), "read "+backup)
		site.OK("secrets", "import", "keyed.age", "--identity", "key.txt")
		site.WritesNothing(func() { site.OK("secrets", "import", backup) })
		site.OK("up", "keystone")
		equal(site, "whether all is as before", passwords(site) == original, true)
	}}, step{"down with its data leaves no claim or secret", func(site *harness.Site) {
		site.Says(site.OK("down", "keystone", "--delete-data"),
			"These keys stay", "\n  Secret openstack/keystone-fernet-keys")
		keystoneKeys(site) // its rows are still in the database
		exists(site, false, kube.Core("Secret", "openstack", "keystone-api-certs"))
		authority := kube.Core("Secret", "cert-manager", "cert-manager-selfsigned-ca")
		site.OK("down")
		exists(site, true, authority)
		site.Says(site.OK("down", "--delete-data"),
			"cluster-issuer: "+authority.String(), "percona: Secret openstack/internal-percona-xtradb")
		equal(site, "the Secrets that are left", fmt.Sprint(secretsIn(site, "")), "[]")
		exists(site, false, api, kube.Core("PersistentVolumeClaim", "openstack", "datadir-percona-xtradb-pxc-0"),
			kube.Core("Secret", "openstack", "keystone-fernet-keys"), kube.CRD("certificates.cert-manager.io"))
	}})
}

func TestORCAndClusterAPIOnDayTwo(t *testing.T) {
	controller, namespace := apps("Deployment", "orc-system", "orc-controller-manager"), kube.Core("Namespace", "", "orc-system")
	network := kube.Ref{APIVersion: "openstack.k-orc.cloud/v1alpha1", Kind: "Network", Namespace: "default", Name: "tenant"}
	reinstall := func(site *harness.Site) {
		equal(site, "what was recreated", recreated(site, func() {
			within(site, "orc", site.Writes(func() { site.OK("reinstall", "orc") }))
		}, network, kube.CRD("networks.openstack.k-orc.cloud")), "")
		equal(site, "the ready controllers", site.Field(controller, "status", "readyReplicas"), int64(1))
	}
	image := func(site *harness.Site) string {
		containers, _ := site.Field(controller, "spec", "template", "spec", "containers").([]any)
		return containers[0].(map[string]any)["image"].(string)
	}
	story(cloudSite(t), step{"reinstall leaves objects with finalizers alone", func(site *harness.Site) {
		site.OK("up", "orc")
		site.Create(`{apiVersion: openstack.k-orc.cloud/v1alpha1, kind: Network,
  metadata: {name: tenant, namespace: default, finalizers: [openstack.k-orc.cloud/network]},
  spec: {cloudCredentialsRef: {cloudName: openstack, secretName: clouds}, resource: {description: a tenant's}}}`)
		equal(site, "what was recreated", recreated(site, func() { reinstall(site) }, controller), " orc-controller-manager")
	}}, step{"reinstall works with the Deployment missing", func(site *harness.Site) {
		site.Delete(controller)
		reinstall(site)
	}}, step{"reinstall waits for a terminating namespace, and names what holds it", func(site *harness.Site) {
		site.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: anchor, namespace: orc-system, finalizers: [example.test/anchor]}}")
		site.Delete(namespace)
		site.Eventually("the namespace says what holds it", func() bool { return strings.Contains(fmt.Sprint(site.Field(namespace, "status")), "anchor") })
		site.Stalls("reinstall orc", "Namespace orc-system", "example.test/anchor")
		site.Edit(kube.Core("ConfigMap", "orc-system", "anchor"), `{"metadata":{"finalizers":null}}`)
		reinstall(site)
	}}, step{"reinstall works with the namespace deleted", func(site *harness.Site) {
		site.Delete(namespace)
		site.Eventually("the namespace is gone", func() bool { return site.Get(namespace) == nil })
		reinstall(site)
	}}, step{"ORC goes up a version and rolls back, but is not downgraded", func(site *harness.Site) {
		cloudWith(site, "orc: {version: v2.6.0}")
		site.OK("upgrade", "orc")
		equal(site, "whether the image is new", strings.HasSuffix(image(site), ":v2.6.0"), true)
		site.Says(site.OK("status", "orc"), "v2.6.0")
		cloudWith(site, "")
		site.WritesNothing(func() { site.Says(site.Fails("upgrade", "orc"), "downgrade") })
		site.OK("rollback", "orc")
		equal(site, "whether the image is old", strings.HasSuffix(image(site), ":v2.2.0"), true)
		site.OK("up", "orc")
		settled(site, "orc")
	}}, step{"Cluster API goes from one provider version to the next", func(site *harness.Site) {
		provider := kube.Ref{APIVersion: "clusterctl.cluster.x-k8s.io/v1alpha3", Kind: "Provider", Namespace: "capi-system", Name: "cluster-api"}
		cloudWith(site, "cluster-api: {version: v1.10.5}")
		site.OK("up", "cluster-api")
		equal(site, "the provider's version", site.Field(provider, "version"), "v1.10.5")
		cloudWith(site, "orc: {version: v2.6.0}, cluster-api: {version: v1.9.6}")
		site.WritesNothing(func() { site.Says(site.Fails("up", "cluster-api"), "cluster-api", "downgrade") })
		cloudWith(site, "cluster-api: {version: v1.10.5}")
		site.Edit(provider, `{"version":"v1.13.2"}`) // as clusterctl upgrade does
		site.WritesNothing(func() {
			for _, command := range []string{"up", "up --allow-downgrade", "plan", "status"} {
				site.Says(site.Fails(strings.Fields(command+" cluster-api")...),
					"cannot downgrade Cluster API from v1.13.2 to v1.10.5: set stages.cluster-api.version to v1.13.2")
			}
		})
		cloudWith(site, "")
		equal(site, "what was recreated", recreated(site, func() { site.OK("upgrade", "cluster-api") }, kube.CRD("clusters.cluster.x-k8s.io")), "")
		equal(site, "the provider's version", site.Field(provider, "version"), "v1.13.2")
		equal(site, "the real writes that met a dead webhook", metDeadWebhook(site, false), 0)
		settled(site, "cluster-api")
	}}, step{"a stage's credentials are not deleted under someone else's object", func(site *harness.Site) {
		credentials := kube.Core("Secret", "default", "shared")
		site.Write("tenant/all.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: shared}}\n---\n"+orcNetwork("own", credentials))
		cloudWith(site, "tenant: {manifests: ./tenant, needs: [orc]}")
		site.OK("up", "tenant")
		theirs := network
		theirs.Name = "theirs"
		site.Create(orcNetwork(theirs.Name, credentials))
		site.Eventually("ORC guards the credentials", func() bool { return len(site.Get(credentials).GetFinalizers()) > 0 })
		site.WritesNothing(func() {
			for _, command := range []string{"down tenant", "down"} {
				site.Says(site.Fails(strings.Fields(command+" --delete-data --timeout=10s")...), credentials.String(), "ORC's "+theirs.String())
			}
		})
		site.Edit(theirs, `{"metadata":{"ownerReferences":[{"apiVersion":"`+network.APIVersion+`","kind":"Network","name":"own","uid":"`+
			site.UID(kube.Ref{APIVersion: network.APIVersion, Kind: "Network", Namespace: "default", Name: "own"})+`"}]}}`)
		site.OK("down", "tenant", "--delete-data")
		exists(site, false, credentials, theirs)
		cloudWith(site, "")
	}}, step{"ORC leaves no finalizer on the credentials when its data goes", func(site *harness.Site) {
		credentials := kube.Core("Secret", "default", "clouds")
		useORC(site, credentials)
		site.Says(site.OK("down", "cluster-api", "orc", "--delete-data"), "off "+credentials.String())
		equal(site, "the finalizers", len(site.Get(credentials).GetFinalizers()), 0)
	}})
}

func TestOnACrampedNodeAChartWaitsForWhatItUses(t *testing.T) {
	site := withCatalogue(newSite(t, sandbox.Options{MaxPods: 110}))
	var order []string
	for line := range strings.Lines(site.OK("up", "keystone", "-o", "json").Stdout) {
		var event stages.Event
		site.Check(json.Unmarshal([]byte(line), &event))
		order = append(order, event.Stage+" "+string(event.Type))
	}
	ready, applying := slices.Index(order, "percona ready"), slices.Index(order, "keystone applying")
	equal(site, "whether Keystone waited for the database", 0 <= ready && ready < applying, true)
}

func TestStandInsAreOnlyForASandbox(t *testing.T) {
	site := newSite(t, bare)
	cloudWith(site, "")
	site.Delete(kube.Core("ConfigMap", "kube-public", "stackctl-sandbox"))
	site.WritesNothing(func() { site.Says(site.Fails("up", "--stand-ins"), "only for a sandbox") })
}
