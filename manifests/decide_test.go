package manifests

import (
	"errors"
	"testing"

	"github.com/stackctl/stackctl/kube"
)

func TestWhatHappensToAWantedObject(t *testing.T) {
	var (
		settings   = kube.Core("ConfigMap", "a", "b")
		claim      = kube.Core("PersistentVolumeClaim", "a", "b")
		namespace  = kube.Core("Namespace", "", "a")
		deployment = kube.Apps("Deployment", "a", "b")
		job        = kube.Ref{APIVersion: "batch/v1", Kind: "Job", Namespace: "a", Name: "b"}
		widget     = kube.Ref{APIVersion: "example.test/v1", Kind: "Widget", Namespace: "a", Name: "b"}
		crd        = kube.CRD("widgets.example.test")
	)
	for name, c := range map[string]struct {
		facts   Facts
		verb    Verb
		refusal error
	}{
		"ours, as wanted":        {Facts{Ref: settings, Standing: Ours}, Keep, nil},
		"ours, different":        {Facts{Ref: settings, Standing: Ours, Differs: true}, Update, nil},
		"being deleted":          {Facts{Ref: settings, Ending: true}, Recreate, nil},
		"foreign, as wanted":     {Facts{Ref: settings}, Keep, ErrNotOurs},
		"foreign, adopted":       {Facts{Ref: settings, Adopt: true}, Update, nil},
		"a foreign failed Job":   {Facts{Ref: job, Spent: true}, Keep, ErrNotOurs},
		"a found CRD":            {Facts{Ref: crd}, Keep, nil},
		"a found CRD, adopted":   {Facts{Ref: crd, Adopt: true}, Keep, nil},
		"a CRD that differs":     {Facts{Ref: crd, Differs: true}, Keep, ErrNotOurs},
		"that CRD, adopted":      {Facts{Ref: crd, Differs: true, Adopt: true}, Update, nil},
		"a namespace, labelled":  {Facts{Ref: namespace, Differs: true, OnlyAdds: true}, Update, nil},
		"a label overwritten":    {Facts{Ref: namespace, Differs: true}, Keep, ErrNotOurs},
		"shared with a rival":    {Facts{Ref: settings, Standing: Contested}, Keep, nil},
		"a rival's, different":   {Facts{Ref: settings, Standing: Contested, Differs: true}, Keep, ErrNotOurs},
		"a rival's, reinstalled": {Facts{Ref: deployment, Standing: Contested, Spent: true, Renew: true}, Keep, ErrNotOurs},
		"our failed Job":         {Facts{Ref: job, Standing: Ours, Spent: true}, Recreate, nil},
		"an immutable Job":       {Facts{Ref: job, Standing: Ours, Immutable: true}, Recreate, nil},
		"an immutable workload":  {Facts{Ref: deployment, Standing: Ours, Immutable: true}, Keep, ErrImmutable},
		"reinstalled settings":   {Facts{Ref: settings, Standing: Ours, Immutable: true, Renew: true}, Recreate, nil},
		"a reinstalled claim": {
			Facts{Ref: claim, Standing: Ours, Immutable: true, Renew: true, Data: true}, Keep, ErrImmutable,
		},
		"a reinstalled resource": {Facts{Ref: widget, Standing: Ours, Immutable: true, Renew: true}, Keep, ErrImmutable},
	} {
		if verb, refusal := Decide(c.facts); verb != c.verb || !errors.Is(refusal, c.refusal) {
			t.Errorf("%s: got %s and %v, want %s and %v", name, verb, refusal, c.verb, c.refusal)
		}
	}
}
