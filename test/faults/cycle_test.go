package faults

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// stack is a config in two versions.
type stack struct {
	old, new string
	// changed are the stages that differ between the two.
	changed []string
}

func (r rig) testdata(name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	r.Check(err)
	return path
}

// smallStack has a CRD, a webhook, hooks, key Secrets, a claim and plain manifests.
func (r rig) smallStack() stack {
	const keys = `profile: none
stages:
  operator: {chart: %q, namespace: operator, values: {version: %d}}
  app: {chart: %q, namespace: app, needs: [operator], values: {version: %[2]d}}
  extras:
    manifests: %[4]q
    namespace: extras
    needs: [operator]
    uses: [app]
    patches: [{patch: "{apiVersion: example.test/v1, kind: Widget, metadata: {name: extra}, spec: {size: %[2]d}}"}]
`
	at := func(version int) string {
		return fmt.Sprintf(keys, r.testdata("operator"), version, r.testdata("app"), r.testdata("extras"))
	}
	return stack{old: at(1), new: at(2), changed: []string{"operator", "app", "extras"}}
}

// step is one command of a cycle, with what it did when nothing disturbed it.
type step struct {
	name, config string
	args         []string

	writes int64
	after  snapshot
	// rewritten are the secret values that the command is meant to change or delete.
	rewritten map[string]bool
}

const stepsInCycle = 6

// cycle runs, undisturbed, the commands that take an empty cluster through a stack's life and back.
func (r rig) cycle(s stack) []*step {
	steps := []*step{
		{name: "up", config: s.old, args: []string{"up"}},
		{name: "upgrade", config: s.new, args: append([]string{"upgrade"}, s.changed...)},
		{name: "reinstall", config: s.new, args: append([]string{"reinstall"}, s.changed...)},
		{name: "down", config: s.new, args: []string{"down"}},
		{name: "up on kept data", config: s.new, args: []string{"up"}},
		{name: "down with the data", config: s.new, args: []string{"down", "--delete-data"}},
	}
	for _, step := range steps {
		var writes atomic.Int64
		r.Inject(when(isWrite, counted(&writes, pass)))
		r.Config(step.config)
		before := r.secretValues()
		r.OK(step.args...)
		step.writes, step.after, step.rewritten = writes.Load(), r.snapshot(), map[string]bool{}
		after := r.secretValues()
		for name, value := range before {
			step.rewritten[name] = after[name] != value
			if generated := strings.Contains(name, "keys ") || strings.HasPrefix(name, "stackctl/"); generated && step.rewritten[name] && step != steps[stepsInCycle-1] {
				r.T.Errorf("an undisturbed %s changed %s", step.name, name)
			}
		}
	}
	return steps
}

// repeat runs a step under a disturbance and then again, and requires the outcome of the undisturbed step.
func (r rig) repeat(step *step, disturb func(args []string)) {
	r.T.Helper()
	r.Config(step.config)
	before := r.secretValues()
	disturb(step.args)
	r.Inject(pass)
	between := r.secretValues()
	r.OK(step.args...)
	after := r.secretValues()
	for _, earlier := range []map[string]string{before, between} {
		for name, value := range earlier {
			if after[name] != value && !step.rewritten[name] {
				r.T.Errorf("secret %s has changed", name)
			}
		}
	}
	// Controllers may be a moment behind.
	diff := cmp.Diff(step.after, r.snapshot())
	for tries := 0; diff != "" && tries < 5; tries++ {
		time.Sleep(time.Second)
		diff = cmp.Diff(step.after, r.snapshot())
	}
	if diff != "" {
		r.T.Errorf("the cluster differs (-undisturbed +disturbed):\n%s", diff)
	}
	if step.args[0] != "down" {
		r.OK("plan", "--exit-code")
	}
}

// storm fails about every other request, in each of the ways that a run must ride out.
func storm() fault {
	const busy = "the server is busy"
	var turn atomic.Int64
	codes := []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	refuse := func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		answer(codes[turn.Add(1)%int64(len(codes))], busy)(w, r, server)
	}
	return when(isWatch, inTurn(cutAfter(1200*time.Millisecond), expire, refuse),
		when(func(r *http.Request) bool { return r.Method == http.MethodGet }, inTurn(refuse, pass, hangUp, pass),
			inTurn(unseen(hangUp), pass, unseen(refuse), pass, refuse, pass)))
}

func TestEveryCommandEndsTheSameInAStormOfAPIFaults(t *testing.T) {
	r := newRig(t)
	for _, step := range r.cycle(r.smallStack()) {
		r.each(step.name, func(r rig) {
			r.repeat(step, func(args []string) {
				r.Inject(storm())
				r.OK(args...)
			})
		})
	}
}
