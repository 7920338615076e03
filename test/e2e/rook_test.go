package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func rookRef(kind, name string) kube.Ref {
	return kube.Ref{APIVersion: "ceph.rook.io/v1", Kind: kind, Namespace: "openstack", Name: name}
}

func annotate(site *harness.Site, ref kube.Ref, name, value string) {
	site.Edit(ref, fmt.Sprintf(`{"metadata":{"annotations":{"sandbox.stackctl/%s":%s}}}`, name, value))
}

// reports repeats status until it fails with the phrase.
func reports(site *harness.Site, stage, phrase string) {
	site.T.Helper()
	site.Eventually("status says "+phrase, func() bool {
		result := site.Run("status", stage)
		return result.Code == 1 && strings.Contains(result.Text(), phrase)
	})
}

func TestRooksOwnCephOnDayTwo(t *testing.T) {
	ceph, pool, monitor := rookRef("CephCluster", "ceph"), rookRef("CephBlockPool", "kube"), kube.Core("Pod", "openstack", "rook-ceph-mon-0")
	site := cloudSite(t)
	with := func(site *harness.Site, stages string) {
		site.Config("profile: aio\ndomain: cloud.example.test\nstorage: {ceph: {devices: [/dev/vdb]}, claims: {driver: rbd}}\nstages: {" + stages + "}")
	}
	const tuned = "ceph: {values: {cephClusterSpec: {healthCheck: {daemonHealth: {osd: {interval: %s}}}, resources: {mgr: {requests: {cpu: 1000m}}}}}}"
	story(site, step{"the network is ready only once nodes take pods", func(site *harness.Site) {
		node := kube.Core("Node", "", "node-1")
		site.OK("up", "cilium")
		site.Edit(node, `{"spec":{"taints":[{"key":"node.cilium.io/agent-not-ready","effect":"NoSchedule"}]}}`)
		reports(site, "cilium", "is still on node node-1")
		site.Edit(node, `{"spec":{"taints":null}}`)
	}}, step{"objects that Rook rewrites turn ready, and are not drift", func(site *harness.Site) {
		with(site, fmt.Sprintf(tuned, "60s"))
		site.OK("up", "csi", "--timeout=2m")
		equal(site, "the pool's generation", site.Field(pool, "metadata", "generation"), int64(2))
		equal(site, "the one that Rook reports", site.Field(pool, "status", "observedGeneration"), int64(1))
		equal(site, "the interval", site.Field(ceph, "spec", "healthCheck", "daemonHealth", "osd", "interval"), "1m0s")
		settled(site, "csi", "ceph")
	}}, step{"a real change by hand is drift", func(site *harness.Site) {
		site.Edit(ceph, `{"spec":{"dashboard":{"enabled":true}}}`)
		site.Says(site.OK("plan", "ceph"), "change", "CephCluster openstack/ceph")
		site.OK("up", "ceph")
		equal(site, "whether the dashboard is on", site.Field(ceph, "spec", "dashboard", "enabled") == true, false)
	}}, step{"a write that Rook passes over is not waited for", func(site *harness.Site) {
		with(site, fmt.Sprintf(tuned, "1m"))
		site.OK("upgrade", "ceph", "--timeout=1m")
		equal(site, "whether Rook reports it", site.Field(ceph, "status", "observedGeneration") == site.Field(ceph, "metadata", "generation"), false)
	}}, step{"a change of meaning is", func(site *harness.Site) {
		site.Edit(ceph, `{"metadata":{"labels":{"do_not_reconcile":"true"}}}`)
		with(site, fmt.Sprintf(tuned, "2m"))
		site.Stalls("upgrade ceph", "has not seen generation")
		reports(site, "ceph", "has not seen generation")
		site.Edit(ceph, `{"metadata":{"labels":{"do_not_reconcile":null}}}`)
		site.OK("upgrade", "ceph")
	}}, step{"a dead Ceph is not ready, and nothing on it is deleted", func(site *harness.Site) {
		annotate(site, monitor, "hold", `"quorum"`)
		reports(site, "ceph", "HEALTH_ERR; failed to get status")
		equal(site, "the phase", site.Field(ceph, "status", "phase"), "Ready")
		site.WritesNothing(func() {
			site.Says(site.Fails("down", "csi", "--delete-data"), "CephBlockPool openstack/kube", "Repair Ceph")
		})
		annotate(site, monitor, "hold", "null")
		site.OK("up", "ceph")
	}}, step{"a pool is not deleted under someone's volume", func(site *harness.Site) {
		claim := kube.Core("PersistentVolumeClaim", "default", "theirs")
		site.Create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: theirs, namespace: default},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
		site.Eventually("it is bound", func() bool { return site.Field(claim, "status", "phase") == "Bound" })
		site.WritesNothing(func() { site.Says(site.Fails("down", "--delete-data"), claim.String()) })
		site.Delete(claim)
		site.Eventually("it is gone", func() bool { return site.Get(claim) == nil })
		site.OK("down", "--delete-data", "--timeout=1m")
		exists(site, false, ceph, pool, kube.Core("Secret", "openstack", "rook-ceph-mon"))
	}})
}

func TestAnExistingCephOutlastsDown(t *testing.T) {
	ceph, store, pool := rookRef("CephCluster", "ceph"), rookRef("CephObjectStore", "ceph"), rookRef("CephBlockPool", "kube")
	kept := []kube.Ref{ceph, store, pool, rookRef("CephClient", "kube"), kube.Core("ConfigMap", "openstack", "rook-ceph-mon-endpoints")}
	site := cloudSite(t)
	site.Config(`profile: aio
domain: cloud.example.test
storage:
  existingCeph: {fsid: 00000000-0000-4000-8000-000000000000, monitors: [192.0.2.21], adminKey: c2ltdWxhdGVkLWtleQ==}
  claims: {driver: rbd}`)
	refused := func(site *harness.Site, phrases ...string) {
		for _, write := range site.Writes(func() { site.Says(site.Fails("down", "--delete-data"), phrases...) }) {
			equal(site, "whether this only lists buckets: "+write.String(), strings.Contains(write.String(), "command=list"), true)
		}
	}
	story(site, step{"a pool that is there keeps its size", func(site *harness.Site) {
		site.OK("up", "ceph")
		annotate(site, ceph, "pools", `"images=4 kube=2"`)
		site.OK("up", "object-store", "csi")
		equal(site, "the pool's size", site.Field(pool, "spec", "replicated", "size"), int64(2))
		settled(site, "object-store", "csi", "ceph")
	}}, step{"buckets refuse --delete-data before any write", func(site *harness.Site) {
		annotate(site, store, "buckets", `"tenant/photos backups"`)
		refused(site, "tenant/photos, backups", "radosgw-admin bucket rm")
	}}, step{"down leaves what Rook would hold, and up follows it", func(site *harness.Site) {
		equal(site, "what was recreated", recreated(site, func() {
			site.OK("down", "--timeout=1m")
			site.OK("up", "object-store", "csi")
		}, kept...), "")
	}}, step{"Ceph is not deleted under what an earlier down left", func(site *harness.Site) {
		site.OK("down", "object-store", "keystone", "keycloak", "percona", "csi")
		site.WritesNothing(func() { site.Says(site.Fails("down", "ceph", "--delete-data"), "still serves", store.String()) })
		refused(site, "run stackctl up csi first")
	}}, step{"without buckets and users all of it goes", func(site *harness.Site) {
		annotate(site, store, "buckets", "null")
		site.Create("{apiVersion: ceph.rook.io/v1, kind: CephObjectStoreUser, metadata: {name: theirs, namespace: openstack}, spec: {store: ceph}}")
		site.Says(site.Fails("down", "object-store", "--delete-data"), "CephObjectStoreUser openstack/theirs")
		site.Delete(rookRef("CephObjectStoreUser", "theirs"))
		site.OK("up", "csi")
		site.OK("down", "--delete-data", "--timeout=1m")
		exists(site, false, kept...)
	}})
}

func TestThreeCopiesNeedOSDsOnTwoNodes(t *testing.T) {
	site := withCatalogue(newSite(t, sandbox.Options{Nodes: 2}))
	site.Config("profile: ha\ndomain: cloud.example.test\nnetwork: {vip: 192.0.2.10}\nstorage: {ceph: {devices: [/dev/vdb]}}")
	site.OK("up", "ceph")
	annotate(site, kube.Core("Pod", "openstack", "rook-ceph-osd-1"), "hold", `"disk"`)
	reports(site, "ceph", "are ready on 1 of the 2 nodes")
}
