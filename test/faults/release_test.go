package faults

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
)

func TestAStoppedRunIsCarriedOn(t *testing.T) {
	r := newRig(t)
	r.each("an interrupt during a hook leaves a clean state", interruptHook)
	r.each("an interrupt ends any request that hangs", interruptRequests)
	r.each("in an outage one interrupt still ends the run, and a second at once", interruptInOutage)
	r.each("a revision that helm left unfinished is repaired", repairHelm)
	r.each("a migration that outlasts the timeout is waited for, never deleted", slowMigration)
	r.each("a migration that someone deletes is no success", deletedMigration)
	r.each("a resumed revision keeps what it rendered and what others filled in", resumeRevision)
	r.each("a killed rollback still goes back", resumeRollback)
	r.each("a hook left by an earlier install is not taken for this one's", staleHook)
}

func repairHelm(r rig) {
	r.chart("helmed", keysHook, configMap("settings"))
	r.stages("", "helmed")
	r.OK("up")
	keys, settings := kube.Core("Secret", "helmed", "keys"), kube.Core("ConfigMap", "helmed", "settings")
	r.Edit(keys, `{"data":{"0":"a2V5"}}`)
	original := r.UID(settings)
	store := storage.Init(driver.NewSecrets(r.Client.Core.CoreV1().Secrets("helmed")))
	for _, status := range []release.Status{release.StatusPendingInstall, release.StatusPendingUpgrade, release.StatusPendingRollback, release.StatusUninstalling} {
		left, err := store.Last("helmed")
		r.Check(err)
		left.Info.Status, left.Labels = status, nil
		if status == release.StatusPendingInstall || status == release.StatusUninstalling {
			r.Check(store.Update(left))
		} else {
			left.Version++
			r.Check(store.Create(left))
		}
		r.OK("up")
		if deployed, err := store.DeployedAll("helmed"); err != nil || len(deployed) != 1 || deployed[0].Version != left.Version+1 {
			r.T.Errorf("after %s: %d deployed revisions, want only revision %d (%v)", status, len(deployed), left.Version+1, err)
		}
		if now, err := store.Get("helmed", left.Version); err != nil || now.Info.Status.IsPending() {
			r.T.Errorf("revision %d, left %s, is gone or still pending (%v)", left.Version, status, err)
		}
	}
	if r.Field(keys, "data", "0") != "a2V5" || r.UID(settings) != original {
		r.T.Error("a repair emptied the keys or recreated an object")
	}
}

func slowMigration(r rig) {
	r.migration("slow")
	r.stages("timeout: 1s", "slow")
	r.Eventually("a run times out in the migration", func() bool {
		return strings.Contains(r.Fails("up").Text(), "timed out after 1s, waiting for:\n  Job slow/b-sync")
	})
	r.awaitPod("slow", "b-sync")

	// Other values make a new revision, whose hook replaces the old one only once that has ended.
	r.stages("values: {changed: true}", "slow")
	old := r.UID(jobRef("slow", "b-sync"))
	process := r.Start("up")
	r.Eventually("the new revision begins", func() bool { return r.Get(kube.Core("Secret", "slow", "sh.helm.release.v1.slow.v2")) != nil })
	r.awaitQuiet()
	if r.UID(jobRef("slow", "b-sync")) != old {
		r.T.Error("the running migration was replaced")
	}
	r.letGo("slow")
	r.exits(0, process)
	if r.UID(jobRef("slow", "b-sync")) == old || r.Get(jobRef("slow", "c-bootstrap")) == nil {
		r.T.Error("the new revision's hooks did not all run")
	}
	r.requireHistory("slow", "failed", "deployed")
}

func deletedMigration(r rig) {
	r.migration("cut")
	r.stages("", "cut")
	process := r.Start("up")
	r.awaitPod("cut", "b-sync")
	r.Delete(jobRef("cut", "b-sync"))
	r.exits(1, process, "Job cut/b-sync: was deleted before it completed")
	r.letGo("cut")
	r.OK("up")
}

// killAtFinish kills a command just before it marks a revision deployed.
func (r rig) killAtFinish(revision string, args ...string) {
	r.kill(r.startUntil(func(request *http.Request) bool {
		return request.Method == http.MethodPut && strings.HasSuffix(request.URL.Path, revision)
	}, args...))
	r.skipLeaseWait()
}

func resumeRevision(r rig) {
	r.chart("resumed",
		"{apiVersion: v1, kind: Secret, metadata: {name: random}, stringData: {password: x{{ randAlphaNum 20 }} }}",
		`{apiVersion: v1, kind: Secret, metadata: {name: filled}, data: {key: ""}}`)
	r.stages("", "resumed")
	r.killAtFinish("resumed.v1", "up")
	random, filled := kube.Core("Secret", "resumed", "random"), kube.Core("Secret", "resumed", "filled")
	password := r.Field(random, "data", "password")
	r.Edit(filled, `{"data":{"key":"a2V5"}}`)
	r.OK("up")
	if r.Field(random, "data", "password") != password {
		r.T.Error("the password that the chart made has changed")
	}
	if r.Field(filled, "data", "key") != "a2V5" {
		r.T.Error("the key that a controller filled in was emptied")
	}
}

func resumeRollback(r rig) {
	r.chart("back", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: {{ .Values.colour }} }}")
	for _, colour := range []string{"red", "blue"} {
		r.stages("values: {colour: "+colour+"}", "back")
		r.OK("up")
	}
	r.killAtFinish("back.v3", "rollback", "back")
	r.OK("rollback", "back")
	if colour := r.Field(kube.Core("ConfigMap", "back", "settings"), "data", "colour"); colour != "red" {
		r.T.Errorf("the colour is %v, want red", colour)
	}
}

func staleHook(r rig) {
	r.chart("stale", "{apiVersion: v1, kind: Secret, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}, data: {colour: {{ b64enc .Values.colour }} }}")
	r.stages("values: {colour: red}", "stale")
	r.OK("up")
	r.OK("down", "stale")
	r.stages("values: {colour: blue}", "stale")
	r.OK("up")
	data, err := r.Client.SecretData(r.T.Context(), "stale", "hook")
	if r.Check(err); string(data["colour"]) != "blue" {
		r.T.Errorf("the hook holds %s, want blue", data["colour"])
	}
}

func lostReplyToUnnamedHook(r rig) {
	r.chart("unnamed", strings.Replace(job("sync-", postHook, ""), "{name: sync-", "{generateName: sync-", 1))
	r.stages("", "unnamed")
	var lost atomic.Bool
	r.Inject(when(func(request *http.Request) bool {
		return isWrite(request) && pathHas("/jobs")(request) && !lost.Swap(true)
	}, unseen(hangUp)))
	r.OK("up")
	jobs, err := r.Client.Core.BatchV1().Jobs("unnamed").List(r.T.Context(), metav1.ListOptions{})
	if r.Check(err); len(jobs.Items) != 1 || !lost.Load() {
		r.T.Errorf("the hook ran %d times", len(jobs.Items))
	}
}
