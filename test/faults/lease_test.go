package faults

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
)

const keysHook = "{apiVersion: v1, kind: Secret, metadata: {name: keys, annotations: {helm.sh/hook: pre-install}}}"

// migration is a chart with three hooks in a row, of which the second runs until letGo.
func (r rig) migration(name string) {
	r.chart(name, keysHook, job("a-init", postHook, ""), job("b-sync", postHook, held), job("c-bootstrap", postHook, ""))
}

func TestTheLeaseAdmitsOneWriter(t *testing.T) {
	r := newRig(t)
	r.each("a live run is named and a killed one is taken over", takeOver)
	r.each("a run that cannot renew holds its writes, and stops once another has the Lease", loseLease)
	r.each("a run that waited for the Lease sees what the other recorded", recheckUnderLease)
}

func takeOver(r rig) {
	r.migration("killed")
	r.stages("", "killed")
	first := r.Start("up")
	r.awaitPod("killed", "b-sync")
	keys, migration := kube.Core("Secret", "killed", "keys"), r.UID(jobRef("killed", "b-sync"))
	r.Edit(keys, `{"data":{"0":"a2V5"}}`)
	r.WritesNothing(func() {
		r.Says(r.Fails("down"), "another run is changing this cluster", fmt.Sprintf("process %d,", first.Process.Pid))
	})

	r.kill(first)
	killed := time.Now()
	r.requireHistory("killed", "pending-install")
	writes := r.Writes(func() {
		second := r.Start("up")
		r.Eventually("the Lease is taken over", func() bool {
			return strings.Contains(r.leaseHolder(), fmt.Sprintf("process %d,", second.Process.Pid))
		})
		r.T.Logf("taken over %s after the kill", time.Since(killed).Round(100*time.Millisecond))
		r.awaitQuiet()
		r.letGo("killed")
		r.exits(0, second)
	})
	if deleted := writes.Where(func(write sandboxtest.Request) bool { return write.Verb == "delete" }); len(deleted) > 0 {
		r.T.Errorf("the repair deleted %v", deleted)
	}
	if r.UID(jobRef("killed", "b-sync")) != migration || r.Field(keys, "data", "0") != "a2V5" || r.Get(jobRef("killed", "c-bootstrap")) == nil {
		r.T.Error("the repair must keep the migration and the keys, and run the last hook")
	}
	r.requireHistory("killed", "deployed")
}

// awaitQuiet returns once a whole renewal of the Lease has passed with no other request: the run is waiting.
func (r rig) awaitQuiet() {
	var renewals atomic.Int64
	r.Inject(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		if !isLease(request) {
			renewals.Store(0)
		} else if request.Method == http.MethodPut {
			renewals.Add(1)
		}
		server.ServeHTTP(w, request)
	})
	r.Eventually("the run only renews its Lease", func() bool { return renewals.Load() >= 2 })
	r.Inject(pass)
}

func loseLease(r rig) {
	r.migration("lost")
	r.stages("", "lost")
	process := r.Start("up")
	r.awaitPod("lost", "b-sync")
	r.WritesNothing(func() {
		r.Inject(when(isLease, answer(http.StatusServiceUnavailable, "cut off")))
		// No other run may take over sooner than this.
		time.Sleep(11 * time.Second)
		r.letGo("lost")
		r.Eventually("the next hook is due", func() bool { return r.Field(jobRef("lost", "b-sync"), "status", "completionTime") != nil })
		time.Sleep(500 * time.Millisecond)
		r.Edit(leaseRef(), `{"spec":{"holderIdentity":"the other run"}}`)
		r.Inject(pass)
		r.exits(1, process, `lost its Lease to "the other run"`)
	})
	if holder := r.leaseHolder(); holder != "the other run" {
		r.T.Errorf("the Lease is now held by %q", holder)
	}
	r.skipLeaseWait()
	r.OK("up")
	r.requireHistory("lost", "deployed")
}

func recheckUnderLease(r rig) {
	r.chart("raced", configMap("settings"))
	r.stages("", "raced")
	r.Write("one.yaml", "domain: one.example.test")
	r.Write("two.yaml", "domain: two.example.test")
	arrived, proceed := make(chan struct{}), make(chan struct{})
	var first atomic.Bool
	r.Inject(when(func(request *http.Request) bool { return isLease(request) && !first.Swap(true) },
		func(w http.ResponseWriter, request *http.Request, server http.Handler) {
			close(arrived)
			<-proceed
			server.ServeHTTP(w, request)
		}))
	late := r.Start("up", "-f", "stackctl.yaml", "-f", "two.yaml")
	reaches(late, arrived)
	r.OK("up", "-f", "stackctl.yaml", "-f", "one.yaml")
	close(proceed)
	r.exits(1, late, "wrong cluster", "one.example.test")
}
