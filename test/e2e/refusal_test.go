package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func TestAnOperatorsRefusalIsQuotedAtOnce(t *testing.T) {
	patched := func(stage, kind, spec string) string {
		return fmt.Sprintf("%s: {patches: [{target: {kind: %s}, patch: '{kind: %[2]s, metadata: {name: any}, spec: %s}'}]}", stage, kind, spec)
	}
	refused := func(site *harness.Site, stage, words string) {
		result := site.Fails("upgrade", stage, "--timeout=25s")
		site.Says(result, "its operator refuses it", words)
		equal(site, "whether it timed out", strings.Contains(result.Text(), "timed out"), false)
		site.Says(site.Fails("status", stage), words)
		site.Says(site.Run("diagnose"), words)
		cloudWith(site, "")
		site.OK("upgrade", stage)
	}
	story(cloudSite(t), step{"a broker's smaller volume", func(site *harness.Site) {
		site.OK("up", "keystone")
		cloudWith(site, patched("keystone", "RabbitmqCluster", "{persistence: {storage: 1Gi}}"))
		refused(site, "keystone", "shrinking persistent volumes is not supported")
	}}, step{"a database of an unsafe size", func(site *harness.Site) {
		cloudWith(site, patched("percona", "PerconaXtraDBCluster", "{unsafeFlags: null}"))
		refused(site, "percona", "check safe defaults")
	}}, step{"undoing a change replaces the pod that it left unready", func(site *harness.Site) {
		database := kube.Core("Pod", "openstack", "percona-xtradb-pxc-0")
		cloudWith(site, patched("percona", "PerconaXtraDBCluster", "{pxc: {annotations: {sandbox.stackctl/hold: never}}}"))
		site.Stalls("upgrade percona", database.Name, "running but not ready")
		cloudWith(site, "")
		site.Says(site.OK("upgrade", "percona", "--timeout=30s", "-o", "json"), "recreate "+database.String())
		settled(site, "percona")
	}}, step{"the database is not ready while its StatefulSet is not, whatever its operator last said", func(site *harness.Site) {
		site.Edit(apps("Deployment", "openstack", "pxc-operator"), `{"spec":{"replicas":0}}`)
		site.Eventually("the operator has stopped", func() bool {
			return site.Field(apps("Deployment", "openstack", "pxc-operator"), "status", "replicas") == nil
		})
		annotate(site, kube.Core("Pod", "openstack", "percona-xtradb-pxc-0"), "hold", `"rollout"`)
		reports(site, "percona", "openstack/percona-xtradb-pxc: 0 of 1 pods ready")
	}})
}

func TestAStallNamesWhatIsAtFault(t *testing.T) {
	site := newSite(t, working)
	const set = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {serviceName: db, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}, annotations: {%s}}, spec: {containers: [{name: db, image: "example.test/db:1"}]}}}}`
	ownStages(site, "  db: {manifests: ./db}\n  app: {manifests: ./app}")
	site.Write("db/all.yaml", fmt.Sprintf(set, "sandbox.stackctl/hold: never"))
	site.Write("app/all.yaml", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {selector: {matchLabels: {app: api}},
  template: {metadata: {labels: {app: api}, annotations: {sandbox.stackctl/hold: never}}, spec: {containers: [{name: api, image: "example.test/api:1"}]}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: sync}, spec: {backoffLimit: 100, template: {metadata: {annotations: {sandbox.stackctl/fail: locked}},
  spec: {restartPolicy: Never, containers: [{name: sync, image: "example.test/sync:1"}]}}}}`)
	site.Stalls("up", "container db is running but not ready", "of its pods failed")
	site.Says(site.Fails("status", "app"), "Job default/sync", "exited with 1")

	site.Write("db/all.yaml", fmt.Sprintf(set, ""))
	site.Stalls("up db", "pod db-0", "it has an earlier spec")
	site.Says(site.Fails("up", "db", "--timeout=3s"), "it has an earlier spec") // long enough to be taken for stranded
	site.Delete(kube.Core("Pod", "default", "db-0"))
	site.OK("up", "db")
}
