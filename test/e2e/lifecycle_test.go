package e2e

import (
	"fmt"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/action"

	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

var (
	ledgerAPI   = apps("Deployment", "books", "ledger")
	ledgerBooks = apps("StatefulSet", "books", "books")
	ledgerSync  = job("books", "ledger-db-sync")
	ledgerSeed  = job("books", "ledger-seed")
	ledgerMain  = kube.Ref{APIVersion: "example.test/v1", Kind: "Ledger", Namespace: "books", Name: "main"}
	ledgerCRD   = kube.CRD("ledgers.example.test")
	ledgerClaim = kube.Core("PersistentVolumeClaim", "books", "data-books-0")
	ledgerKeys  = kube.Core("Secret", "books", "ledger-keys")
	ledgerExtra = kube.Core("ConfigMap", "books", "ledger-extra")
	sideLedger  = kube.Ref{APIVersion: "example.test/v1", Kind: "Ledger", Namespace: "books", Name: "side"}
)

func ledgerWith(site *harness.Site, values string) {
	ownStages(site, `
  ledger: {namespace: books, chart: ./ledger, values: {`+values+`}}
  side: {needs: [ledger], namespace: books, manifests: ./side}`)
}

func ledgerSite(t *testing.T) *harness.Site {
	site := newSite(t, working)
	copyLedger(site)
	site.Write("side/ledger.yaml", "{apiVersion: example.test/v1, kind: Ledger, metadata: {name: side}, spec: {currency: USD}}")
	ledgerWith(site, "")
	return site
}

func ledgerConf(site *harness.Site) string {
	return secretText(site, "books", "ledger-etc", "ledger.conf")
}

func deleteHooks(site *harness.Site, args ...string) int {
	return len(site.Writes(func() { site.OK(args...) }).Where(func(r sandboxtest.Request) bool { return r.Verb == "create" && r.Resource == "jobs" }))
}

func TestAChartThroughItsChanges(t *testing.T) {
	story(ledgerSite(t), step{"plan works on an empty cluster and writes nothing", func(site *harness.Site) {
		site.WritesNothing(func() {
			plan := site.Run("plan", "--exit-code")
			equal(site, "the exit code", plan.Code, 2)
			site.Says(plan, "create   Deployment books/ledger", "known after ledger", "install  release books/ledger")
			site.Says(site.Fails("status"), "not installed")
			site.Flags = nil
			site.Says(site.Fails("up"), "pass --yes", site.Box.Config.Host)
		})
	}}, step{"up installs a release whose pods wait for its post hooks", func(site *harness.Site) {
		site.OK("up")
		equal(site, "the history", helmHistory(site, "books", "ledger"), " 1:deployed")
		settled(site)
	}}, step{"drift is put back without a hook or a revision", func(site *harness.Site) {
		token := site.Field(ledgerExtra, "data", "token")
		site.Delete(ledgerExtra)
		site.Edit(ledgerMain, `{"spec":{"currency":"GBP"}}`)
		site.Edit(sideLedger, `{"spec":{"currency":"GBP"}}`)
		site.Edit(ledgerAPI, `{"metadata":{"labels":{"team":"theirs"}},"spec":{"replicas":2}}`)
		site.Says(site.Run("status"), "3 objects")
		site.Says(site.OK("plan"), "(drift)", "-   currency: GBP", "+   replicas: 1")
		equal(site, "what was recreated", recreated(site, func() { site.OK("up") }, ledgerSync, ledgerAPI), "")
		equal(site, "the released random value", site.Field(ledgerExtra, "data", "token"), token)
		equal(site, "the chart's custom resource", site.Field(ledgerMain, "spec", "currency"), "EUR")
		equal(site, "the manifests' custom resource", site.Field(sideLedger, "spec", "currency"), "USD")
		equal(site, "someone else's label", site.Field(ledgerAPI, "metadata", "labels", "team"), "theirs")
		equal(site, "the history", helmHistory(site, "books", "ledger"), " 1:deployed")
	}}, step{"an autoscaler keeps its replicas", func(site *harness.Site) {
		site.Create(`{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: ledger, namespace: books},
  spec: {minReplicas: 2, maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ledger}}}`)
		site.Edit(ledgerAPI, `{"spec":{"replicas":2}}`)
		site.WritesNothing(func() { site.OK("up") })
	}}, step{"plan names a setting inside a Secret, and no password", func(site *harness.Site) {
		ledgerWith(site, "extra: false, seedImage: ledger.test/seed:2, conf: {workers: 10000000, password: second-Passw0rd, retired: null, absent: null}")
		plan := site.OK("plan")
		site.Says(plan, "workers: *** (differs)", "retired: *** (removed)", "restart  Deployment books/ledger", "recreate Job books/ledger-seed", "delete   ConfigMap books/ledger-extra")
		equal(site, "the plan's mention of a password", strings.Contains(plan.Text(), "Passw0rd"), false)
	}}, step{"upgrade recreates finished Jobs, prunes, and keeps types and nulls", func(site *harness.Site) {
		equal(site, "what was recreated", recreated(site, func() { site.OK("upgrade", "ledger") }, ledgerSeed, ledgerSync, ledgerAPI, ledgerKeys), " ledger-seed ledger-db-sync")
		equal(site, "the config", ledgerConf(site), "password = second-Passw0rd\nworkers = 10000000\n")
		exists(site, false, ledgerExtra)
		equal(site, "the history", helmHistory(site, "books", "ledger"), " 1:superseded 2:deployed")
	}}, step{"rollback returns to the previous revision", func(site *harness.Site) {
		site.Says(site.OK("rollback", "ledger"), "the config still asks")
		equal(site, "the config", ledgerConf(site), "password = first-Passw0rd\nretired = yes\nworkers = 1\n")
		ledgerWith(site, "")
		settled(site)
	}}, step{"helm can roll a release back, and up takes it forward again", func(site *harness.Site) {
		ledgerWith(site, "conf: {workers: 7}")
		site.OK("up")
		site.Check(action.NewRollback(helmFor(site, "books")).Run("ledger"))
		equal(site, "helm's result", strings.Contains(ledgerConf(site), "workers = 1\n"), true)
		site.OK("up")
		equal(site, "our result", strings.Contains(ledgerConf(site), "workers = 7\n"), true)
	}}, step{"an immutable field or a downgrade is refused before any write", func(site *harness.Site) {
		site.WritesNothing(func() {
			ledgerWith(site, "tier: web, currency: CHF")
			site.Says(site.Fails("upgrade", "ledger"), "Deployment books/ledger", "spec.selector", "immutable")
			ledgerWith(site, "")
			site.Write("ledger/Chart.yaml", "{apiVersion: v2, name: ledger, version: 1.0.9}")
			site.Says(site.Fails("upgrade", "ledger"), "downgrade", "1.1.0")
		})
		site.Write("ledger/Chart.yaml", "{apiVersion: v2, name: ledger, version: 1.2.0}")
	}}, step{"rollback undoes an upgrade whose migration never started", func(site *harness.Site) {
		ledgerWith(site, "image: ledger.test/missing:2")
		site.Says(site.Fails("upgrade", "ledger"), "ledger.test/missing:2")
		site.OK("rollback", "ledger")
	}}, step{"rollback is refused across a migration", func(site *harness.Site) {
		ledgerWith(site, "image: ledger.test/ledger:2")
		site.OK("upgrade", "ledger")
		site.WritesNothing(func() { site.Says(site.Fails("rollback", "ledger"), "ledger-db-sync", "migration") })
	}})
}

func TestAChartThroughItsRemoval(t *testing.T) {
	story(ledgerSite(t), step{"reinstall recreates the workloads, even an immutable one, and keeps the data", func(site *harness.Site) {
		site.OK("up")
		site.Edit(ledgerKeys, `{"stringData":{"0":"precious"}}`)
		ledgerWith(site, "tier: web")
		got := recreated(site, func() { site.OK("reinstall", "ledger") }, ledgerAPI, ledgerBooks, ledgerClaim, ledgerKeys, ledgerMain, ledgerCRD)
		equal(site, "what was recreated", got, " ledger books")
		owners := fmt.Sprint(site.Field(ledgerClaim, "metadata", "ownerReferences"))
		equal(site, "whether the namespace overrules the claim's retention policy", strings.Contains(owners, "Namespace"), false)
		settled(site)
	}}, step{"reinstall names an operator's daemon that it leaves running", func(site *harness.Site) {
		site.Create(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: clerk, namespace: books,
  ownerReferences: [{apiVersion: example.test/v1, kind: Ledger, name: side, uid: ` + site.UID(sideLedger) + `}]},
  spec: {selector: {matchLabels: {a: b}},
    template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}`)
		site.Says(site.OK("reinstall", "side"), "left running", "clerk")
	}}, step{"upgrade checks what the stage needs", func(site *harness.Site) {
		site.Delete(ledgerAPI)
		site.WritesNothing(func() { site.Says(site.Fails("upgrade", "side"), "side depends on ledger", "Deployment books/ledger") })
		site.OK("up")
	}}, step{"a stage dropped from the config is reported and left", func(site *harness.Site) {
		ownStages(site, "  ledger: {namespace: books, chart: ./ledger, values: {tier: web}}")
		site.WritesNothing(func() {
			site.Says(site.OK("up"), "side", "no longer in the config")
			site.Says(site.OK("status"), "not in config")
			site.Says(site.Fails("down", "ledger"), "ledger is still needed by side")
		})
		ledgerWith(site, "tier: web")
	}}, step{"down waits for a finalizer, with the controller still running", func(site *harness.Site) {
		site.Edit(ledgerMain, `{"metadata":{"finalizers":["example.test/audit"]}}`)
		site.Stalls("down", "Ledger books/main", "finalizer example.test/audit")
		exists(site, true, ledgerAPI, ledgerMain)
		site.Edit(ledgerMain, `{"metadata":{"finalizers":null}}`)
	}}, step{"down keeps the data, and up returns to it", func(site *harness.Site) {
		equal(site, "what was recreated", recreated(site, func() {
			equal(site, "the delete hooks that ran", deleteHooks(site, "down"), 0)
			exists(site, false, ledgerAPI, ledgerBooks, ledgerSync, sideLedger)
			site.OK("up")
		}, ledgerClaim, ledgerKeys, ledgerCRD), "")
		equal(site, "the key", secretText(site, "books", "ledger-keys", "0"), "precious")
		settled(site)
	}}, step{"a claim that someone else's pod mounts is not left half deleted", func(site *harness.Site) {
		reader := kube.Core("Pod", "books", "reader")
		site.Create(`{apiVersion: v1, kind: Pod, metadata: {name: reader, namespace: books},
  spec: {containers: [{name: a, image: a}], volumes: [{name: a, persistentVolumeClaim: {claimName: data-books-0}}]}}`)
		site.WritesNothing(func() {
			site.Says(site.Fails("down", "--delete-data", "--timeout=10s"), ledgerClaim.String(), "pod books/reader")
		})
		site.Delete(reader)
	}}, step{"deleting data lists it first and needs consent", func(site *harness.Site) {
		site.Create("{apiVersion: example.test/v1, kind: Ledger, metadata: {name: stray, namespace: default}}")
		volume, _ := site.Field(ledgerClaim, "spec", "volumeName").(string)
		defer exists(site, false, kube.Core("PersistentVolume", "", volume))
		site.Flags = nil
		site.WritesNothing(func() {
			site.Says(site.Fails("down", "--delete-data"), ledgerClaim.String(), ledgerKeys.String(), ledgerCRD.String(), "Ledger default/stray", "--yes")
		})
		equal(site, "the delete hooks that ran", deleteHooks(site, "down", "--delete-data", "--yes"), 2)
		exists(site, false, ledgerClaim, ledgerKeys, ledgerCRD, kube.Core("Secret", kube.Namespace, "secrets"))
	}})
}
