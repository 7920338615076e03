package model

import "slices"

// checkConsent requires of a command that has succeeded that it had the flags for what it did.
func (e expectation) checkConsent() {
	for name, goal := range e.goals {
		for _, r := range sorted(e.stateOf(name).holds) {
			if e.verb != "up" || r.communal() || !has(e.start, r) || e.wanted(r) || e.heldByAnother(name, r) {
				continue
			}
			stateful := r.kind == claim || r.kind == statefulSet
			moves := len(substance(goal)) > 0 && e.config.find(name).namespace != r.namespace
			switch {
			case moves && (stateful || r.data()) && !e.reconfigure:
				e.broke(4, "%s left %s in its old namespace without --reconfigure", name, r)
			case len(substance(goal)) == 0 && !e.yes:
				e.broke(4, "%s was emptied without --yes", name)
			case stateful && !e.yes && !e.reconfigure:
				e.broke(4, "%s gave up %s without --yes", name, r)
			}
		}
	}
}

func substance(all objects) []ref { return slices.DeleteFunc(sorted(all), ref.communal) }

func (e expectation) heldByAnother(name string, r ref) bool {
	return slices.ContainsFunc(e.owners[r], func(other string) bool { return other != name })
}

// checkRefusal requires a reason for a failure, and that the refused stages' objects are as they were.
func (e expectation) checkRefusal(done expectation) {
	if !e.mayRefuse() {
		e.broke(5, "%s failed, though nothing stands in its way", e.verb)
	}
	for _, r := range slices.Concat(sorted(e.start), sorted(e.live)) {
		theirs := done.aimsAt(r) || slices.ContainsFunc(e.owners[r], done.actsOn)
		if e.start[r] != e.live[r] && !theirs && (e.aimsAt(r) || slices.ContainsFunc(e.owners[r], e.actsOn)) {
			e.broke(4, "%s was refused after it had changed %s", e.verb, r)
		}
	}
}

func (e expectation) mayRefuse() bool {
	if e.verb == "down" {
		return false
	}
	if len(e.installed) == 0 && !e.yes {
		// A first install asks whether it has the right cluster.
		return true
	}
	for name, goal := range e.goals {
		absent := e.verb == "rollback" && goal == nil || e.verb == "reinstall" && e.installed[name] == nil
		// A folder without objects is more likely a mistake than a stage.
		hollow := e.verb != "rollback" && len(goal) == 0 && !e.config.find(name).chart
		if absent || hollow || e.needsConsent(name) {
			return true
		}
		for r, value := range goal {
			if e.contested(name, r, value) {
				return true
			}
		}
	}
	return false
}

// needsConsent reports whether the command lacks a flag for what the stage would leave behind.
func (e expectation) needsConsent(name string) bool {
	goal := e.goals[name]
	for r, owners := range e.owners {
		if !slices.Contains(owners, name) || has(goal, r) {
			continue
		}
		moves := slices.ContainsFunc(substance(goal), func(wanted ref) bool { return wanted.namespace != r.namespace })
		if moves && r.data() && !r.communal() && !e.reconfigure || !e.yes && (r.kind == claim || len(substance(goal)) == 0) {
			return true
		}
	}
	return false
}

// contested reports whether the object is someone else's, or another stage wants or has it in another form.
// No two stages agree on an object that is a chart's, since that bears the name of its release.
func (e expectation) contested(name string, r ref, value string) bool {
	chart := e.config.find(name).chart
	for _, other := range e.config.stages {
		theirs, wanted := other.wants()[r]
		if other.name != name && wanted && (theirs != value || r != widgets && (chart || other.chart)) {
			return true
		}
	}
	if e.adopt || r.communal() {
		return false
	}
	for other, state := range e.installed {
		if other == name || !has(state.holds, r) || e.actsOn(other) || e.yields(other, r) || e.renames(other, name) {
			continue
		}
		if state.holds[r] != value || chart || state.chart || has(e.start, r) && !e.start.holds(r, value) {
			return true
		}
	}
	return e.foreign[e.start[r].uid]
}
