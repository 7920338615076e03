package stack

import (
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// inventory reads objects given as KIND/NAMESPACE/NAME.
func inventory(objects ...string) (entries manifests.Inventory) {
	for _, object := range objects {
		parts := strings.Split(object, "/")
		entries = append(entries, manifests.Named(kube.Core(parts[0], parts[1], parts[2])))
	}
	return entries
}

func TestWhichEditsNeedConsent(t *testing.T) {
	const claim, settings, moved = "PersistentVolumeClaim/a/data", "ConfigMap/a/settings", "ConfigMap/b/settings"
	applied := func(objects ...string) state.Stage {
		return state.Stage{Name: "db", Phase: state.Ready, Steps: []state.Step{{Inventory: inventory(objects...)}}}
	}
	removed := func(kept ...string) state.Stage { return state.Stage{Phase: state.Removed, Kept: inventory(kept...)} }
	movedBefore := applied(moved)
	movedBefore.Kept = inventory(claim)
	for name, c := range map[string]struct {
		edit edit
		// says is a phrase of the question or refusal, and reconfigured one that even --reconfigure leaves.
		says, reconfigured string
	}{
		"settings move": {edit: edit{record: applied(settings), wanted: inventory(moved), doomed: inventory(settings)}},
		"data is left behind": {
			edit: edit{record: applied(settings, claim), wanted: inventory(moved), spared: inventory(claim)},
			says: "pass --reconfigure",
		},
		"kept data is left behind":  {edit: edit{record: removed(claim), wanted: inventory(moved)}, says: "pass --reconfigure"},
		"kept data is returned to":  {edit: edit{record: removed(claim, "Secret/b/key"), wanted: inventory(moved)}},
		"it was left behind before": {edit: edit{record: movedBefore, wanted: inventory(moved, "ConfigMap/c/more")}},
		"a claim is dropped": {
			edit: edit{record: applied(settings, claim), wanted: inventory(settings), spared: inventory(claim)},
			says: "would go on without",
		},
		"a Secret is dropped": {
			edit: edit{record: applied(settings, "Secret/b/key"), wanted: inventory(settings), spared: inventory("Secret/b/key")},
		},
		"only a namespace is left": {
			edit: edit{record: applied(settings), wanted: inventory("Namespace//a"), doomed: inventory(settings)},
			says: "Empty it?", reconfigured: "Empty it?",
		},
		"all has gone to another stage": {edit: edit{record: applied(settings)}},
	} {
		for reconfigure, want := range map[bool]string{false: c.says, true: c.reconfigured} {
			said, refusal := c.edit.judge(reconfigure)
			if refusal != nil {
				said = refusal.Error()
			}
			if (said == "") != (want == "") || !strings.Contains(said, want) {
				t.Errorf("%s, reconfigure %t: says %q, want %q", name, reconfigure, said, want)
			}
		}
	}
}

func TestRollbackGoesToTheLastOtherStateThatWasReady(t *testing.T) {
	// A capital letter is a state that turned ready, and a small one a state that did not.
	for runs, want := range map[string]string{
		"A": "", "a": "", "aB": "", "AB": "a", "Ab": "a", "Abc": "a", "AbC": "a", "ABB": "a", "ABb": "a", "ABcB": "a", "ABC": "b",
	} {
		var record state.Stage
		for revision, run := range runs {
			digest := strings.ToLower(string(run))
			record.EditStep("main", func(step *state.Step) { step.Target = manifests.Mark{Digest: digest, Revision: revision} })
			if digest != string(run) {
				record.NoteReady()
			}
		}
		if got := rollbackTarget(record, record.Targets())["main"].Digest; got != want {
			t.Errorf("after %s it goes to %q, want %q", runs, got, want)
		}
	}
}
