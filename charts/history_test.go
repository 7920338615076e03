package charts

import (
	"testing"

	"helm.sh/helm/v3/pkg/release"
)

func revision(number int, status release.Status, digest string) Revision {
	return Revision{Number: number, Status: status, Digest: digest}
}

func TestDecide(t *testing.T) {
	old, deployed := revision(1, release.StatusSuperseded, "old"), revision(1, release.StatusDeployed, "old")
	for name, c := range map[string]struct {
		history  History
		force    bool
		action   Action
		revision int
	}{
		"nothing yet":                         {nil, false, Install, 1},
		"unchanged":                           {History{old, revision(2, release.StatusDeployed, "new")}, false, Keep, 2},
		"unchanged, forced":                   {History{old, revision(2, release.StatusDeployed, "new")}, true, Upgrade, 3},
		"changed":                             {History{deployed}, false, Upgrade, 2},
		"written by helm":                     {History{revision(1, release.StatusDeployed, "")}, false, Upgrade, 2},
		"our install was killed":              {History{revision(1, release.StatusPendingInstall, "new")}, false, Install, 1},
		"our upgrade failed":                  {History{deployed, revision(2, release.StatusFailed, "new")}, false, Upgrade, 2},
		"helm's upgrade was killed":           {History{deployed, revision(2, release.StatusPendingUpgrade, "")}, false, Upgrade, 3},
		"another install failed":              {History{revision(1, release.StatusFailed, "old")}, false, Install, 2},
		"uninstalled, with its history kept":  {History{old, revision(2, release.StatusUninstalled, "new")}, false, Install, 3},
		"back to what a failed change undoes": {History{revision(1, release.StatusDeployed, "new"), revision(2, release.StatusFailed, "bad")}, false, Upgrade, 3},
	} {
		if got := Decide(c.history, "new", c.force); got.Action != c.action || got.Revision != c.revision {
			t.Errorf("%s: got %s %d, want %s %d", name, got.Action, got.Revision, c.action, c.revision)
		}
	}
}

func TestARollbackReturnsToTheLastDifferentRevision(t *testing.T) {
	first := revision(1, release.StatusSuperseded, "a")
	for name, c := range map[string]struct {
		history History
		want    int
	}{
		"only installed":    {History{revision(1, release.StatusDeployed, "a")}, 0},
		"upgraded":          {History{first, revision(2, release.StatusDeployed, "b")}, 1},
		"then reinstalled":  {History{first, revision(2, release.StatusSuperseded, "b"), revision(3, release.StatusDeployed, "b")}, 1},
		"a failed upgrade":  {History{first, revision(2, release.StatusDeployed, "b"), revision(3, release.StatusFailed, "c")}, 2},
		"a killed rollback": {History{first, revision(2, release.StatusDeployed, "b"), revision(3, release.StatusPendingRollback, "a")}, 1},
	} {
		if got := c.history.Previous().Number; got != c.want {
			t.Errorf("%s: got revision %d, want %d", name, got, c.want)
		}
	}
}
