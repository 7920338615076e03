package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"helm.sh/helm/v3/pkg/action"

	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

// crd defines Widget with the given fields. Of its versions, the last is stored.
func crd(fields string, versions ...string) string {
	text := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.test}\n" +
		"spec:\n  group: example.test\n  scope: Namespaced\n  names: {kind: Widget, plural: widgets}\n  versions:\n"
	for i, version := range versions {
		text += fmt.Sprintf("    - {name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {status: "+
			"{type: object, x-kubernetes-preserve-unknown-fields: true}, spec: {type: object, properties: {%s}}}}}}\n", version, i == len(versions)-1, fields)
	}
	return text
}

func widget(version, name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: example.test/%s, kind: Widget, metadata: {name: %s, namespace: default}, spec: {%s}}\n", version, name, spec)
}

func widgetRef(version, name string) kube.Ref {
	return kube.Ref{APIVersion: "example.test/" + version, Kind: "Widget", Namespace: "default", Name: name}
}

func configMap(name, value string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: %q}}\n", name, value)
}

func noise(size int) string {
	random := make([]byte, size)
	_, _ = rand.Read(random)
	return base64.StdEncoding.EncodeToString(random)
}

func TestCRDsMoveForwardAndAreNeverLost(t *testing.T) {
	const size, both = "size: {type: integer}", "size: {type: integer}, colour: {type: string}"
	widgets := kube.CRD("widgets.example.test")
	story(newSite(t, bare), step{"a large CRD stays out of the release, and its instance waits for it", func(site *harness.Site) {
		ownStages(site, "  shop: {chart: ./shop}")
		writeChart(site, "shop", widget("v1", "one", "size: 1"))
		site.Write("shop/crds/widgets.yaml", crd("size: {type: integer, description: '"+noise(900_000)+"'}", "v1"))
		site.OK("up")
		equal(site, "whether the release is small", len(secretText(site, "default", "sh.helm.release.v1.shop.v1", "release")) < 10_000, true)
	}}, step{"a release that is too large is refused before any write", func(site *harness.Site) {
		site.Write("shop/large.bin", noise(900_000))
		site.WritesNothing(func() { site.Says(site.Fails("up"), "release shop would take", ".helmignore") })
		site.Write("shop/.helmignore", "*.bin")
	}}, step{"a field that the CRD lacks is an error, not a loss", func(site *harness.Site) {
		writeChart(site, "shop", widget("v1", "one", "size: 1, colour: red"))
		site.Says(site.Fails("up"), "Widget default/one", "colour")
	}}, step{"a CRD's new field arrives with its instance", func(site *harness.Site) {
		site.Write("shop/crds/widgets.yaml", crd(both, "v1"))
		site.OK("up")
		equal(site, "the new field", site.Field(widgetRef("v1", "one"), "spec", "colour"), "red")
	}}, step{"dropping the storage version is refused before any write", func(site *harness.Site) {
		writeChart(site, "shop", widget("v2", "one", "size: 2"))
		site.Write("shop/crds/widgets.yaml", crd(size, "v2"))
		site.WritesNothing(func() { site.Says(site.Fails("upgrade", "shop"), "drops stored version v1", "both v1 and v2") })
	}}, step{"an old stored version is migrated away", func(site *harness.Site) {
		site.Create(widget("v1", "theirs", "size: 9"))
		equal(site, "what was recreated", recreated(site, func() {
			site.Write("shop/crds/widgets.yaml", crd(both, "v1", "v2"))
			site.OK("up")
			site.Write("shop/crds/widgets.yaml", crd(size, "v2"))
			site.OK("up")
		}, widgets), "")
		equal(site, "the stored versions", fmt.Sprint(site.Field(widgets, "status", "storedVersions")), "[v2]")
		equal(site, "someone else's object", site.Field(widgetRef("v2", "theirs"), "spec", "size"), int64(9))
	}}, step{"even helm uninstall leaves a templated CRD", func(site *harness.Site) {
		site.Write("shop/crds/widgets.yaml", "")
		writeChart(site, "shop", crd(size, "v2"))
		site.OK("up")
		_, err := action.NewUninstall(helmFor(site, "default")).Run("shop")
		site.Check(err)
		exists(site, true, widgets, widgetRef("v2", "theirs"))
	}}, step{"a CRD that is being deleted is waited out", func(site *harness.Site) {
		site.Edit(widgetRef("v2", "theirs"), `{"metadata":{"finalizers":["example.test/hold"]}}`)
		site.Delete(widgets)
		site.Stalls("up", "widgets.example.test", "is being deleted")
		site.Edit(widgetRef("v2", "theirs"), `{"metadata":{"finalizers":null}}`)
		site.OK("up")
		settled(site)
	}}, step{"data whose controller is removed is not left half deleted", func(site *harness.Site) {
		site.Create(widget("v2", "held", "size: 1"))
		site.Edit(widgetRef("v2", "held"), `{"metadata":{"finalizers":["example.test/hold"]}}`)
		site.OK("down")
		site.WritesNothing(func() { site.Says(site.Fails("down", "--delete-data"), "Widget default/held", "stackctl up shop") })
	}})
}

func TestManifestsAndOwnership(t *testing.T) {
	settings := kube.Core("ConfigMap", "site", "site-settings")
	kustomized := func(site *harness.Site, objects string) {
		site.Write("site/kustomization.yaml", "{namePrefix: site-, resources: [objects.yaml]}")
		site.Write("site/objects.yaml", objects)
	}
	story(newSite(t, bare), step{"a kustomization is patched, applied and pruned, and its claims are kept", func(site *harness.Site) {
		ownStages(site, `
  site:
    namespace: site
    manifests: ./site
    patches: [{target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "/data/patched", "value": "yes"}]'}]`)
		kustomized(site, configMap("settings", "1")+configMap("old", "1")+
			"---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}")
		writes := site.Writes(func() { site.OK("up") })
		first := func(name string) int {
			return slices.IndexFunc(writes, func(r sandboxtest.Request) bool { return r.Name == name })
		}
		equal(site, "whether the inventory came first", 0 <= first("stage.site") && first("stage.site") < first(settings.Name), true)
		equal(site, "the patched key", site.Field(settings, "data", "patched"), "yes")
		kustomized(site, configMap("settings", "2"))
		site.Says(site.OK("up"), "site-data holds data")
		exists(site, false, kube.Core("ConfigMap", "site", "site-old"))
		exists(site, true, kube.Core("PersistentVolumeClaim", "site", "site-data"))
		settled(site)
	}}, step{"rollback restores pruned and changed manifests", func(site *harness.Site) {
		config, err := os.ReadFile(filepath.Join(site.Dir, "stackctl.yaml"))
		site.Check(err)
		site.Write("stuck.yaml", string(config)+"\n    wait: [{service: absent}]")
		site.Stalls("rollback site -f stuck.yaml", "Service site/absent")
		site.OK("rollback", "site") // finishes that one, and does not undo it
		equal(site, "the value", site.Field(settings, "data", "value"), "1")
		exists(site, true, kube.Core("ConfigMap", "site", "site-old"))
		site.OK("down", "site")
	}}, step{"someone else's object is adopted only on request, and then changed", func(site *harness.Site) {
		site.Create(crd("size: {type: integer}", "v1") + widget("v1", "one", "size: 1"))
		ownStages(site, "  shop: {chart: ./shop}")
		writeChart(site, "shop", widget("v1", "one", "size: 2"))
		site.WritesNothing(func() { site.Says(site.Fails("up"), "Widget default/one", "written by test", "--adopt") })
		site.OK("up", "--adopt")
		equal(site, "the size", site.Field(widgetRef("v1", "one"), "spec", "size"), int64(2))
		equal(site, "the owner", site.Field(widgetRef("v1", "one"), "metadata", "annotations", "meta.helm.sh/release-name"), "shop")
	}}, step{"a declared condition is awaited", func(site *harness.Site) {
		ownStages(site, "  shop: {chart: ./shop, wait: [{resource: widgets.example.test/one, condition: Ready}]}")
		site.Stalls("up", "default/one", "no condition Ready")
		site.Edit(widgetRef("v1", "one"), `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`)
		site.OK("up")
	}}, step{"a part that leaves a stage is pruned", func(site *harness.Site) {
		site.Write("extra/map.yaml", configMap("extra", "1"))
		ownStages(site, "  extra: {manifests: ./extra}")
		site.OK("up")
		writeChart(site, "other", configMap("other", "1"))
		ownStages(site, "  extra: {chart: ./other}")
		site.Says(site.OK("plan"), "delete   ConfigMap default/extra")
		site.OK("up")
		exists(site, false, kube.Core("ConfigMap", "default", "extra"))
	}}, step{"a dead node does not hold a DaemonSet back", func(site *harness.Site) {
		agent := apps("DaemonSet", "default", "agent")
		site.Write("agent/agent.yaml", `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent},
  spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}`)
		ownStages(site, "  agent: {manifests: ./agent}")
		site.Stalls("up", "DaemonSet default/agent: its controller")
		site.Edit(agent, `{"status":{"observedGeneration":1,"desiredNumberScheduled":2,"updatedNumberScheduled":2,"numberAvailable":1}}`, "status")
		site.Create(`{apiVersion: v1, kind: Node, metadata: {name: dead}, status: {conditions: [{type: Ready, status: "False"}]}}
---
{apiVersion: v1, kind: Pod, spec: {nodeName: dead, containers: [{name: a, image: a}]}, metadata: {name: agent-1, namespace: default,
  ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, controller: true, uid: ` + site.UID(agent) + `}]}}`)
		site.Says(site.Fails("status"), "1 of 2 pods ready")
		site.Edit(kube.Core("Node", "", "dead"), `{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`, "status")
		site.Says(site.OK("up"), "except on unreachable nodes: dead")
	}}, step{"one chart goes into eight namespaces at once", func(site *harness.Site) {
		writeChart(site, "plain", configMap("where", "{{ .Release.Namespace }}"))
		stages := ""
		for i := range 8 {
			stages += fmt.Sprintf("  plain-%d: {chart: ./plain, namespace: space-%[1]d}\n", i)
		}
		ownStages(site, stages)
		site.OK("up")
		for i := range 8 {
			namespace := fmt.Sprint("space-", i)
			equal(site, "the namespace", site.Field(kube.Core("ConfigMap", namespace, "where"), "data", "value"), namespace)
		}
	}}, step{"a failure blocks its dependants only, and a missing value never reaches the cluster", func(site *harness.Site) {
		writeChart(site, "holey", `{apiVersion: v1, kind: Secret, metadata: {name: holey}, data: {a.conf: {{ "size = <no value>" | b64enc }}}}`)
		site.Write("unknown/thing.yaml", "{apiVersion: nowhere.test/v1, kind: Thing, metadata: {name: a}}")
		ownStages(site, "  holey: {chart: ./holey}\n  unknown: {manifests: ./unknown}\n  after: {needs: [holey], chart: ./plain, namespace: after}\n  beside: {chart: ./plain, namespace: beside}")
		site.Says(site.Fails("up"), "a.conf would hold <no value>", "does not serve Thing", "blocked")
		exists(site, false, kube.Core("Secret", "default", "holey"), kube.Core("ConfigMap", "after", "where"))
		exists(site, true, kube.Core("ConfigMap", "beside", "where"))
	}})
}
