package model

import (
	"maps"
	"slices"
)

// installed is what commands have made of a stage.
type installed struct {
	// ready is its last revision that was ready, and before the one that a rollback goes to. Either may be nil.
	ready, before objects
	// holds is ready without what other stages have taken since.
	holds objects
	chart bool
}

// expectation is what one command may and must do, over all its tries.
type expectation struct {
	*sequence
	command
	// start is the cluster before the first try.
	start snapshot
	// goals has what each stage that the command acts on is to have in the end.
	goals map[string]objects
}

func (s *sequence) expect(c command) expectation {
	e := expectation{sequence: s, command: c, start: s.live, goals: map[string]objects{}}
	names := c.stages
	if len(names) == 0 {
		names = s.config.names()
	}
	for _, name := range names {
		switch c.verb {
		case "down":
			e.goals[name] = nil
		case "rollback":
			e.goals[name] = s.stateOf(name).before
		default:
			e.goals[name] = s.config.find(name).wants()
		}
	}
	return e
}

func (s *sequence) stateOf(name string) installed {
	if s.installed[name] == nil {
		return installed{}
	}
	return *s.installed[name]
}

func (e expectation) actsOn(name string) bool {
	_, found := e.goals[name]
	return found
}

// aimsAt reports whether a stage that the command acts on is to have the object.
func (e expectation) aimsAt(r ref) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(e.goals)), func(goal objects) bool { return has(goal, r) })
}

// wanted reports whether a stage of the config wants the object once the command is done.
func (e expectation) wanted(r ref) bool {
	return e.aimsAt(r) || slices.ContainsFunc(e.config.stages, func(stage *stage) bool {
		return !e.actsOn(stage.name) && has(stage.wants(), r)
	})
}

// yields reports whether a stage that the command leaves alone loses an object to one that it acts on.
func (e expectation) yields(name string, r ref) bool {
	stage := e.config.find(name)
	movedAway := stage != nil && !has(stage.wants(), r)
	// The same edit may have been made to both copies of a shared object.
	agrees := stage != nil && slices.ContainsFunc(slices.Collect(maps.Values(e.goals)), func(goal objects) bool {
		return has(goal, r) && goal[r] == stage.wants()[r]
	})
	return e.aimsAt(r) && (e.adopt || movedAway || agrees && stage.wants()[r] != e.stateOf(name).holds[r])
}

// inUse reports whether a live StatefulSet runs on the object.
func (e expectation) inUse(r ref) bool {
	return slices.ContainsFunc(sorted(e.live), func(set ref) bool { return set.kind == statefulSet && set.claim() == r })
}

// learn brings the model up to date with a command that has succeeded.
func (e expectation) learn() {
	for name, other := range e.installed {
		if !e.actsOn(name) {
			maps.DeleteFunc(other.holds, func(r ref, _ string) bool { return e.yields(name, r) })
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.goals)) {
		if e.verb == "down" {
			delete(e.installed, name)
		} else {
			e.learnRename(name)
			e.learnRevision(name)
		}
	}
	maps.DeleteFunc(e.owners, func(r ref, _ []string) bool { return !has(e.live, r) })
}

// renames reports whether a stage outside the config has exactly the objects of one inside.
func (e expectation) renames(former, name string) bool {
	goal := e.goals[name]
	return e.config.find(former) == nil && len(substance(goal)) > 0 && maps.Equal(e.installed[former].holds, goal)
}

func (e expectation) learnRename(name string) {
	for former := range e.installed {
		if !e.renames(former, name) {
			continue
		}
		delete(e.installed, former)
		for r, owners := range e.owners {
			if slices.Contains(owners, former) {
				e.owners[r] = append(owners, name)
			}
		}
	}
}

func (e expectation) learnRevision(name string) {
	goal, state := e.goals[name], e.stateOf(name)
	if e.verb != "rollback" && (state.ready == nil || !maps.Equal(state.ready, goal)) {
		state.before = state.ready
	}
	state.ready, state.holds = goal, maps.Clone(goal)
	state.chart = e.config.find(name).chart
	e.installed[name] = &state
	for r := range goal {
		if e.adopt && !r.communal() {
			delete(e.foreign, e.live[r].uid)
		}
		e.owners[r] = append(e.owners[r], name)
		if r.kind == statefulSet {
			e.owners[r.claim()] = append(e.owners[r.claim()], name)
		}
	}
}
