package faults

import (
	"net/http"
	"os"
	"strings"
	"syscall"

	"github.com/stackctl/stackctl/test/harness"
)

func (r rig) stopsCleanly(process *harness.Process, signal os.Signal) {
	r.T.Helper()
	r.signal(process, signal)
	r.exits(130, process, "Interrupted")
	if holder := r.leaseHolder(); holder != "" {
		r.T.Errorf("the Lease is still held by %s", holder)
	}
}

func interruptHook(r rig) {
	r.migration("stopped")
	r.stages("", "stopped")
	process := r.Start("up")
	r.awaitPod("stopped", "b-sync")
	migration := r.UID(jobRef("stopped", "b-sync"))
	r.stopsCleanly(process, os.Interrupt)
	r.requireHistory("stopped", "failed")
	r.letGo("stopped")
	r.OK("up")
	r.requireHistory("stopped", "deployed")
	if r.UID(jobRef("stopped", "b-sync")) != migration {
		r.T.Error("the migration was replaced")
	}
}

// interruptRequests stops a run in each kind of request that is never answered, among them those that Helm makes with no context.
func interruptRequests(r rig) {
	r.chart("hung", `{{ $_ := lookup "v1" "ConfigMap" "hung" "looked-up" }}`, configMap("settings"), deployment("api", "", server))
	r.stages("", "hung")
	for _, matches := range []func(*http.Request) bool{
		func(request *http.Request) bool { return request.URL.Path == "/apis" },
		pathHas("looked-up"),
		pathHas("/apps/v1/deployments"),
		pathHas("/namespaces/hung/deployments"),
	} {
		r.stopsCleanly(r.startUntil(matches, "up"), syscall.SIGTERM)
	}
	r.requireHistory("hung", "failed")
	r.OK("up")
}

func interruptInOutage(r rig) {
	r.migration("twice")
	r.stages("", "twice")
	for signals := 1; signals <= 2; signals++ {
		var process *harness.Process
		if signals == 1 {
			process = r.Start("up")
			r.awaitPod("twice", "b-sync")
		} else {
			process = r.startUntil(func(request *http.Request) bool { return isWrite(request) && pathHas("sh.helm.release")(request) }, "up")
		}
		hold, tidying := trap()
		r.Inject(when(isWrite, hold, hang))
		r.signal(process, os.Interrupt)
		if reaches(process, tidying) && signals == 2 {
			r.signal(process, os.Interrupt)
		}
		if tidied := strings.Contains(r.exits(130, process).Text(), "Interrupted"); tidied != (signals == 1) {
			r.T.Errorf("after %d interrupts, the run went on to its last message: %t", signals, tidied)
		}
		r.Inject(pass)
		r.skipLeaseWait()
	}
	r.letGo("twice")
	r.OK("up")
	r.requireHistory("twice", "deployed")
}
