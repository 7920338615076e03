package e2e

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func deployment(name, spec, pod string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[1]s}}, %s
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: example.test/app:1, %[3]s}]}}}}
`, name, spec, pod)
}

const database = `---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: example.test/db:1}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
`

func TestEditsHandObjectsOverAndKeepTheirData(t *testing.T) {
	set, claim := apps("StatefulSet", "shop", "db"), kube.Core("PersistentVolumeClaim", "shop", "data-db-0")
	password := func(site *harness.Site) string { return secretText(site, "shop", "login", "password") }
	const login = `{{ $password := randAlphaNum 12 }}
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: x{{ $password }},
  url: "db://app:{{ $password }}@{{ .Values.host | default "db" }}", key: x{{ randAscii 9 | sha256sum }} }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: sum}, data: {sum: x{{ sha256sum $password }} }}
`
	story(newSite(t, working), step{"a password that a chart made outlasts an upgrade, with all that follows from it", func(site *harness.Site) {
		writeChart(site, "db", login+database)
		ownStages(site, "  old: {chart: ./db, namespace: shop}")
		site.OK("up")
		made, key := password(site)[1:], secretText(site, "shop", "login", "key")
		ownStages(site, "  old: {chart: ./db, namespace: shop, values: {host: elsewhere}}")
		site.OK("up")
		equal(site, "the URL", secretText(site, "shop", "login", "url"), "db://app:"+made+"@elsewhere")
		equal(site, "the hashed key", secretText(site, "shop", "login", "key"), key)
		sum := site.Field(kube.Core("ConfigMap", "shop", "sum"), "data", "sum")
		equal(site, "the sum", sum, fmt.Sprintf("x%x", sha256.Sum256([]byte(made))))
		settled(site)
	}}, step{"a renamed stage keeps its objects, and its old name has none", func(site *harness.Site) {
		before := password(site)
		ownStages(site, "  new: {chart: ./db, namespace: shop, values: {host: elsewhere}}")
		site.Says(site.OK("plan"), "rename   stage old")
		equal(site, "what was recreated", recreated(site, func() {
			site.OK("up")
			site.OK("down", "old", "--delete-data")
		}, set, claim), "")
		equal(site, "the password", password(site), before)
		exists(site, false, kube.Core("Secret", "shop", "sh.helm.release.v1.old.v2"))
		settled(site)
	}}, step{"a stage leaves its data or loses its objects only with consent", func(site *harness.Site) {
		site.Flags = nil
		site.WritesNothing(func() {
			ownStages(site, "  new: {chart: ./db}")
			site.Says(site.Fails("up", "--yes"), "would move to namespace default", "--reconfigure")
			site.Says(site.Fails("plan"), "--reconfigure")
			ownStages(site, "  new: {chart: ./db, namespace: shop}")
			writeChart(site, "db", "")
			site.Says(site.Fails("up"), "Empty it?", "--yes")
			writeChart(site, "db", login)
			site.Says(site.Fails("up"), "would go on without "+claim.String(), "--yes")
		})
	}}, step{"two stages may want one object only in one form", func(site *harness.Site) {
		site.Write("a/all.yaml", configMap("shared", "1"))
		site.Write("b/all.yaml", configMap("shared", "2")+configMap("b", "1"))
		ownStages(site, "  a: {manifests: ./a}\n  b: {manifests: ./b}")
		site.WritesNothing(func() {
			for _, command := range []string{"validate", "plan", "up"} {
				site.Says(site.Fails(command), "ConfigMap default/shared is applied by both a and b")
			}
		})
		site.Write("b/all.yaml", configMap("shared", "1")+configMap("b", "1"))
		site.OK("up")
		site.OK("down", "a")
		exists(site, true, kube.Core("ConfigMap", "default", "shared"))
	}}, step{"a file that moves to a stage that is broken is not pruned meanwhile", func(site *harness.Site) {
		moved := kube.Core("ConfigMap", "default", "b")
		site.Write("b/all.yaml", configMap("shared", "1"))
		site.Write("a/all.yaml", configMap("b", "1")+"oops: [")
		equal(site, "what was recreated", recreated(site, func() {
			site.Says(site.Fails("up"), "left until a can be rendered")
			site.Write("a/all.yaml", configMap("b", "1"))
			site.OK("up")
		}, moved), "")
		settled(site)
	}}, step{"a bare down leaves another config's stage, and what someone made anew", func(site *harness.Site) {
		theirs := kube.Core("ConfigMap", "default", "b")
		site.Delete(theirs)
		site.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: default}}")
		site.Says(site.OK("down", "--delete-data"), "stackctl down new")
		exists(site, true, theirs, set, claim)
		exists(site, false, kube.Core("ConfigMap", "default", "shared"))
	}}, step{"a chart that becomes manifests keeps its claim, until its data is deleted", func(site *harness.Site) {
		site.Write("plain/all.yaml", configMap("sum", "1"))
		ownStages(site, "  new: {manifests: ./plain, namespace: shop}")
		site.OK("up")
		exists(site, false, set)
		equal(site, "the claim's owners", site.Field(claim, "metadata", "ownerReferences"), nil)
		equal(site, "Helm's marks", site.Field(kube.Core("ConfigMap", "shop", "sum"), "metadata", "annotations"), nil)
		site.OK("down", "--delete-data")
		exists(site, false, claim, kube.Core("Secret", "shop", "login"))
	}})
}

func TestAChangeEndsAsItWasWritten(t *testing.T) {
	app, service := apps("Deployment", "default", "app"), kube.Core("Service", "default", "dns")
	dns := func(name, ports string) string {
		return "---\n{apiVersion: v1, kind: Service, metadata: {name: " + name + "}, spec: {type: NodePort, ports: [" + ports + "]}}\n"
	}
	const tcp, udp = "{name: tcp, port: 53, nodePort: 30053}", "{name: udp, port: 53, protocol: UDP}"
	story(newSite(t, working), step{"a port opens and closes for a second protocol", func(site *harness.Site) {
		ownStages(site, "  dns: {chart: ./dns}")
		for _, ports := range []string{tcp, tcp + ", " + udp, tcp} {
			writeChart(site, "dns", dns("dns", ports))
			site.OK("up")
			equal(site, "the number of ports", len(site.Field(service, "spec", "ports").([]any)), strings.Count(ports, "name"))
		}
	}}, step{"a renamed Service gets the node port of the old one", func(site *harness.Site) {
		writeChart(site, "dns", dns("resolver", tcp))
		site.OK("up")
		exists(site, false, service)
	}}, step{"a default that no longer fits is dropped, and a misspelt field is named", func(site *harness.Site) {
		ownStages(site, "  app: {manifests: ./app}")
		site.Write("app/all.yaml", deployment("app", "", "envFrom: [{configMapRef: {name: first}}]")+configMap("first", "1"))
		site.OK("up")
		writeChart(site, "typo", deployment("typo", "replica: 2,", ""))
		ownStages(site, "  app: {manifests: ./app}\n  typo: {chart: ./typo}")
		site.Write("app/all.yaml", deployment("app", "strategy: {type: Recreate},", "")+configMap("first", "1"))
		site.Says(site.OK("up"), `unknown field "spec.replica"`)
		equal(site, "the strategy", fmt.Sprint(site.Field(app, "spec", "strategy")), "map[type:Recreate]")
		settled(site)
	}}, step{"old settings outlast a failed rollout, and rollback passes over every unready state", func(site *harness.Site) {
		for _, name := range []string{"second", "third"} {
			site.Write("app/all.yaml", deployment("app", "", "envFrom: [{secretRef: {name: absent}}]")+configMap(name, "1"))
			site.Eventually("up gets as far as its wait", func() bool {
				return strings.Contains(site.Fails("up", "--timeout=1s").Text(), "waiting for")
			})
		}
		exists(site, true, kube.Core("ConfigMap", "default", "first"))
		for range 2 {
			site.OK("rollback", "app")
			equal(site, "the strategy", site.Field(app, "spec", "strategy", "type"), "Recreate")
		}
		exists(site, false, kube.Core("ConfigMap", "default", "second"), kube.Core("ConfigMap", "default", "third"))
	}}, step{"reinstall leaves a workload running that could not be created again", func(site *harness.Site) {
		site.Write("app/all.yaml", deployment("app", "replicas: -1,", ""))
		site.WritesNothing(func() { site.Says(site.Fails("reinstall", "app"), "left running", "spec.replicas") })
		site.Write("app/all.yaml", deployment("app", "", ""))
		site.Edit(kube.Core("Namespace", "", "default"), `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"restricted"}}}`)
		site.WritesNothing(func() { site.Says(site.Fails("reinstall", "app"), "left running", "PodSecurity") })
	}})
}

func TestWhatAnotherStageNeedsStays(t *testing.T) {
	const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n"
	const nightly = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "0 0 1 1 *", jobTemplate: {spec:
  {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, envFrom: [{configMapRef: {name: base}}]}]}}}}}}`
	story(newSite(t, bare), step{"settings that a CronJob reads", func(site *harness.Site) {
		site.Write("base/all.yaml", namespace+configMap("base", "1"))
		site.Write("jobs/all.yaml", nightly+"\n---\n{apiVersion: v1, kind: Secret, metadata: {name: key}}")
		ownStages(site, "  base: {manifests: ./base, namespace: shop}\n  jobs: {manifests: ./jobs, namespace: shop}")
		site.OK("up")
		site.Says(site.OK("down", "base"), "These stay", "ConfigMap shop/base")
	}}, step{"a namespace with a Secret that was spared", func(site *harness.Site) {
		site.OK("down", "jobs")
		site.OK("down", "base", "--delete-data")
		exists(site, false, kube.Core("ConfigMap", "shop", "base"))
		equal(site, "the namespace's phase", site.Field(kube.Core("Namespace", "", "shop"), "status", "phase"), "Active")
	}}, step{"a part that the last ready state had", func(site *harness.Site) {
		writeChart(site, "two", configMap("chart", "{{ .Values.edition }}"))
		site.Write("part/all.yaml", configMap("part", "1"))
		ownStages(site, "  two: {manifests: ./part}")
		site.OK("up")
		ownStages(site, "  two: {chart: ./two, values: {edition: 2}, wait: [{service: absent}]}")
		site.Stalls("up", "Service default/absent")
		site.WritesNothing(func() { site.Says(site.Fails("rollback", "two"), "had a part manifests") })
	}}, step{"objects of a stage that could be rendered only in its turn", func(site *harness.Site) {
		site.Flags = nil
		site.Write("kind/crd.yaml", crd("size: {type: integer}", "v1"))
		writeChart(site, "two", `{{ $none := lookup "example.test/v1" "Widget" "" "" }}`)
		ownStages(site, "  kind: {manifests: ./kind}\n  two: {chart: ./two, needs: [kind]}")
		site.Says(site.Fails("up"), "Empty it?")
		exists(site, true, kube.Core("ConfigMap", "default", "chart"))
	}})
}
