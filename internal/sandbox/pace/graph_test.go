//go:build upstream && pace

package pace_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stackctl/stackctl/stages"
)

func TestTheWholeStackTakesUnderFifteenModelledMinutes(t *testing.T) {
	engine, all := allInOne(t, "{ceph: {devices: [/dev/vdb]}}")
	times := install(t, engine, all)

	var path time.Duration
	for _, link := range times.criticalPath(engine.Graph()) {
		path += link.own
		t.Logf("%-18s adds %4.0f s and is ready at %4.0f s", link.stage, link.own.Seconds(), times.ready[link.stage].Seconds())
	}
	t.Logf("modelled: %.0f s in all, %.0f s on the critical path", times.total.Seconds(), path.Seconds())
	if times.total > 15*time.Minute {
		t.Error("the stack takes over 15 modelled minutes")
	}
	if times.total > path+path/10 {
		t.Error("the run takes over 10% more than its critical path")
	}
}

type link struct {
	stage string
	own   time.Duration
}

// criticalPath leads back from the last stage, each time to the edge that turned ready last before it.
// A stage's own time leaves out any wait between that moment and its first write.
func (times timeline) criticalPath(graph *stages.Graph) (path []link) {
	var candidates []string
	for _, stage := range graph.Stages() {
		candidates = append(candidates, stage.Name)
	}
	last := func() string {
		return slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(times.ready[a], times.ready[b]) })
	}
	for len(candidates) > 0 {
		name := last()
		candidates = slices.DeleteFunc(graph.Stage(name).Edges(), func(edge string) bool { return times.ready[edge] >= times.ready[name] })
		from := times.began[name]
		if len(candidates) > 0 {
			from = max(from, times.ready[last()])
		}
		path = slices.Insert(path, 0, link{name, times.ready[name] - from})
	}
	return path
}
