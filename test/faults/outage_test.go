package faults

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestARunOutlastsTheAPIServersTroubles(t *testing.T) {
	r := newRig(t)
	r.each("it sends fewer requests at once to a slow server, and more again afterwards", adaptConcurrency)
	r.each("a lost reply does not run a hook twice", lostReplyToUnnamedHook)
	r.each("the port is closed", func(r rig) { outlast(r, "refused", func() { r.Refuse(6 * time.Second) }, "connection refused") })
	r.each("the API server restarts", func(r rig) {
		r.Flags = slices.Concat(r.Flags, []string{"--kubeconfig", r.Box.Kubeconfig})
		outlast(r, "restarted", func() { r.Check(r.Box.RestartAPIServer(r.T.Context(), 0)) })
	})
}

// outlast puts a run through an outage while it waits for a hook, with more hooks and a gate to come.
func outlast(r rig, name string, outage func(), phrases ...string) {
	r.chart(name, job("b-sync", postHook, held), job("c-bootstrap", postHook, ""), deployment("api", held, server))
	r.stages("", name)
	process := r.Start("up")
	r.awaitPod(name, "b-sync")
	outage()
	r.letGo(name)
	r.exits(0, process, phrases...)
	r.requireHistory(name, "deployed")
}

func adaptConcurrency(r rig) {
	const slowWrites = 16 + 8 + 4
	var objects []string
	for i := range 40 {
		objects = append(objects, configMap(fmt.Sprint("settings-", i)))
	}
	names := []string{"wide-a", "wide-b", "wide-c"}
	for _, name := range names {
		r.chart(name, objects...)
	}
	r.stages("", names...)
	var mu sync.Mutex
	var inFlight atomic.Int64
	var atOnce []int64
	r.Inject(when(func(request *http.Request) bool { return isWrite(request) && pathHas("/configmaps")(request) },
		func(w http.ResponseWriter, request *http.Request, server http.Handler) {
			mu.Lock()
			atOnce = append(atOnce, inFlight.Add(1))
			delay := 100 * time.Millisecond
			if len(atOnce) <= slowWrites {
				delay = 2100 * time.Millisecond
			}
			mu.Unlock()
			time.Sleep(delay)
			inFlight.Add(-1)
			server.ServeHTTP(w, request)
		}))
	r.OK("up")
	mu.Lock()
	defer mu.Unlock()
	before, during, after := slices.Max(atOnce[:16]), slices.Max(atOnce[slowWrites-2:slowWrites+2]), slices.Max(atOnce[80:])
	if before < 8 || during > 4 || after <= 4 {
		r.T.Errorf("writes at once: %d at first, %d when slow, %d afterwards; all: %v", before, during, after, atOnce)
	}
}
