package charts

import (
	"testing"

	"helm.sh/helm/v3/pkg/release"
)

func TestDecide(t *testing.T) {
	old, deployed := Revision{1, release.StatusSuperseded, "old"}, Revision{1, release.StatusDeployed, "old"}
	for name, c := range map[string]struct {
		history  History
		force    bool
		action   Action
		revision int
	}{
		"nothing yet":                         {nil, false, Install, 1},
		"unchanged":                           {History{old, {2, release.StatusDeployed, "new"}}, false, Keep, 2},
		"unchanged, forced":                   {History{old, {2, release.StatusDeployed, "new"}}, true, Upgrade, 3},
		"changed":                             {History{deployed}, false, Upgrade, 2},
		"written by helm":                     {History{{1, release.StatusDeployed, ""}}, false, Upgrade, 2},
		"our install was killed":              {History{{1, release.StatusPendingInstall, "new"}}, false, Install, 1},
		"our upgrade failed":                  {History{deployed, {2, release.StatusFailed, "new"}}, false, Upgrade, 2},
		"helm's upgrade was killed":           {History{deployed, {2, release.StatusPendingUpgrade, ""}}, false, Upgrade, 3},
		"another install failed":              {History{{1, release.StatusFailed, "old"}}, false, Install, 2},
		"uninstalled, with its history kept":  {History{old, {2, release.StatusUninstalled, "new"}}, false, Install, 3},
		"back to what a failed change undoes": {History{{1, release.StatusDeployed, "new"}, {2, release.StatusFailed, "bad"}}, false, Upgrade, 3},
	} {
		if got := Decide(c.history, "new", c.force); got.Action != c.action || got.Revision != c.revision {
			t.Errorf("%s: got %s %d, want %s %d", name, got.Action, got.Revision, c.action, c.revision)
		}
	}
}

func TestARollbackReturnsToTheLastDifferentRevision(t *testing.T) {
	first := Revision{1, release.StatusSuperseded, "a"}
	for name, c := range map[string]struct {
		history History
		want    int
	}{
		"only installed":    {History{{1, release.StatusDeployed, "a"}}, 0},
		"upgraded":          {History{first, {2, release.StatusDeployed, "b"}}, 1},
		"then reinstalled":  {History{first, {2, release.StatusSuperseded, "b"}, {3, release.StatusDeployed, "b"}}, 1},
		"a failed upgrade":  {History{first, {2, release.StatusDeployed, "b"}, {3, release.StatusFailed, "c"}}, 2},
		"a killed rollback": {History{first, {2, release.StatusDeployed, "b"}, {3, release.StatusPendingRollback, "a"}}, 1},
	} {
		if got := c.history.Previous().Number; got != c.want {
			t.Errorf("%s: got revision %d, want %d", name, got, c.want)
		}
	}
}
