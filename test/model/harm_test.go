package model

import (
	"maps"
	"slices"
	"strings"
)

// checkHarm looks at the cluster, and judges each object that the last try deleted or overwrote.
// It holds for a try that was stopped or refused as for one that succeeded.
func (e expectation) checkHarm() {
	before := e.live
	e.live = e.look()
	for _, r := range sorted(before) {
		switch was, is := before[r], e.live[r]; {
		case was.uid != is.uid:
			e.checkDeleted(r, was)
		case was.value != is.value:
			e.checkOverwritten(r, was)
		}
	}
	for _, r := range sorted(e.live) {
		if !has(before, r) && !r.communal() && !e.aimsAt(r) && !e.inUse(r) {
			e.broke(3, "%s was created, though no stage of the command wants it", r)
		}
	}
}

func (e expectation) checkDeleted(r ref, was liveObject) {
	switch {
	case r.kind == widget && e.foreign[was.uid] && e.takesDefinition():
		return
	case e.foreign[was.uid]:
		e.broke(1, "someone else's %s was deleted", r)
	case r.data() && !e.deleteData:
		e.broke(2, "%s is data, and was deleted without --delete-data", r)
	case e.verb == "reinstall" && e.aimsAt(r) && (r.kind == statefulSet || r.kind == configMap):
		return
	case e.wanted(r):
		e.broke(1, "%s was deleted, though a stage of the config wants it", r)
	case e.inUse(r):
		e.broke(1, "%s was deleted, though a StatefulSet runs on it", r)
	case has(e.owners, r) && !r.communal() && !slices.ContainsFunc(e.owners[r], e.actsOn):
		e.broke(3, "%s was deleted, though it belongs to no stage of the command", r)
	}
	e.checkLeftToOthers(r, "deleted")
}

// takesDefinition reports whether the command may delete the CRD, which takes all its instances along.
func (e expectation) takesDefinition() bool {
	return e.deleteData && !e.foreign[e.start[widgets].uid] && !e.wanted(widgets) &&
		(!has(e.live, widgets) || slices.ContainsFunc(e.owners[widgets], e.actsOn))
}

func (e expectation) checkOverwritten(r ref, was liveObject) {
	switch {
	case strings.HasPrefix(r.name, "password"):
		e.broke(4, "the password in %s was made again", r)
	case e.foreign[was.uid] && !e.adopt:
		e.broke(1, "someone else's %s was overwritten without --adopt", r)
	case !e.aimsAt(r):
		e.broke(3, "%s was overwritten, though no stage of the command wants it", r)
	}
	e.checkLeftToOthers(r, "overwritten")
}

func (e expectation) checkLeftToOthers(r ref, deed string) {
	for _, name := range slices.Sorted(maps.Keys(e.installed)) {
		value, held := e.installed[name].holds[r]
		if held && !e.actsOn(name) && !e.yields(name, r) && !e.live.holds(r, value) {
			e.broke(3, "%s of stage %s was %s, though the command is not about that stage", r, name, deed)
		}
	}
}
