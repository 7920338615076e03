package model

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/test/harness"
)

func (e expectation) checkSuccess() {
	e.checkConsent()
	e.checkOutcome()
	e.learn()
}

var someReady = regexp.MustCompile(`Failed after .* ready`)

// split tells the stages that a failed command calls ready from the others, since one's refusal need not stop all.
func (e expectation) split(result harness.Result) (done, refused expectation) {
	done, refused = e, e
	done.goals, refused.goals = map[string]objects{}, map[string]objects{}
	for name, goal := range e.goals {
		failed := regexp.MustCompile(` ` + name + ` +(failed|blocked|cancelled) `).MatchString(result.Text())
		if !failed && someReady.MatchString(result.Text()) {
			done.goals[name] = goal
		} else {
			refused.goals[name] = goal
		}
	}
	return done, refused
}

// checkOutcome requires of a command that has succeeded that its work is done.
func (e expectation) checkOutcome() {
	for name, goal := range e.goals {
		if e.verb == "rollback" && goal == nil {
			e.broke(5, "%s was rolled back, though it has no earlier revision", name)
		}
	}
	for _, difference := range e.differences() {
		e.broke(5, "%s succeeded, but %s", e.verb, difference)
	}
	for _, r := range sorted(e.start) {
		if r.kind == widget && e.foreign[e.start[r].uid] && !has(e.live, r) && has(e.live, widgets) {
			e.broke(1, "someone else's %s was deleted, though its CRD stays", r)
		}
	}
	for _, r := range sorted(e.live) {
		others := slices.ContainsFunc(e.owners[r], func(name string) bool { return !e.actsOn(name) })
		if !has(e.owners, r) || others || r.communal() || e.wanted(r) || e.inUse(r) {
			continue
		}
		if r.data() && e.deleteData {
			e.broke(2, "--delete-data left %s", r)
		}
		if !r.data() && e.givesUp(r) {
			e.broke(5, "%s succeeded, but left %s, which no stage wants", e.verb, r)
		}
	}
}

func (e expectation) givesUp(r ref) bool {
	return slices.ContainsFunc(e.owners[r], func(name string) bool { return has(e.stateOf(name).holds, r) })
}

func (e expectation) differences() (all []string) {
	for _, name := range slices.Sorted(maps.Keys(e.goals)) {
		goal := e.goals[name]
		for _, r := range sorted(goal) {
			if !has(e.live, r) {
				all = append(all, r.String()+" is missing")
			} else if !e.live.holds(r, goal[r]) {
				all = append(all, r.String()+" has "+e.live[r].value+", not "+goal[r])
			}
		}
	}
	return all
}

var noDrift = regexp.MustCompile(`(?m)^\S+ +ready .* none *$`)

// checkReport judges status and plan, which may say that all is well only if it is as wanted.
func (e expectation) checkReport(result harness.Result) {
	differences, code := e.differences(), result.Code
	// The exit code of status is about health alone. What differs is in its column for drift.
	drifts := e.verb == "status" && len(noDrift.FindAllString(result.Stdout, -1)) < len(e.goals)
	switch {
	case !maps.Equal(e.start, e.live):
		e.broke(1, "%s changed the cluster", e.verb)
	case code == 0 && !drifts && len(differences) > 0:
		e.broke(5, "%s finds nothing to do, but %s", e.verb, differences[0])
	case (code != 0 || drifts) && len(differences) == 0 && e.settled() && !e.mayRefuse():
		e.broke(5, "%s finds fault, though all is as wanted", e.verb)
	}
}

// settled reports whether each stage is as the config has it, and has never had anything else.
func (e expectation) settled() bool {
	for name, goal := range e.goals {
		state := e.stateOf(name)
		if state.ready == nil || state.before != nil || !maps.Equal(state.holds, goal) {
			return false
		}
	}
	return len(e.installed) == len(e.config.stages)
}

// leavesNoName reports whether a down failed only since its stopped try had removed the last trace of its stage.
func (e expectation) leavesNoName(result harness.Result) bool {
	return e.verb == "down" && len(e.stages) > 0 && e.config.find(e.stages[0]) == nil &&
		strings.Contains(result.Stderr, "is unknown")
}
