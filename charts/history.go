package charts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

const (
	// digestLabel holds a revision's request digest and its number. Helm copies labels to
	// the revisions that it makes itself; the number tells those apart.
	digestLabel = "stackctl.io/digest"
	// sightLabel holds the digest of what the chart saw of the cluster.
	sightLabel = "stackctl.io/sight"
)

// Revision is what a release Secret's labels say.
type Revision struct {
	Number int
	Status release.Status
	// Digest is empty if stackctl did not write the revision.
	Digest string
	sight  string
}

// Mark names the revision. One that stackctl did not write gets a digest that no request has.
func (r Revision) Mark() manifests.Mark {
	if r.Number == 0 {
		return manifests.Mark{}
	}
	return manifests.Mark{Digest: cmp.Or(r.Digest, fmt.Sprint("foreign", r.Number)), Revision: r.Number}
}

// History lists a release's revisions, oldest first.
type History []Revision

// HistoryOf reads a release's history without decoding any of it.
func HistoryOf(ctx context.Context, client *kube.Client, namespace, name string) (History, error) {
	secrets, err := client.View().List(ctx, kube.Core("Secret", namespace, ""), func(secret metav1.Object) bool {
		return secret.GetLabels()["owner"] == "helm" && secret.GetLabels()["name"] == name
	})
	var history History
	for _, secret := range secrets {
		labels := secret.GetLabels()
		revision := Revision{Status: release.Status(labels["status"]), sight: labels[sightLabel]}
		revision.Number, _ = strconv.Atoi(labels["version"])
		if digest, number, _ := strings.Cut(labels[digestLabel], "."); number == labels["version"] {
			revision.Digest = digest
		}
		history = append(history, revision)
	}
	slices.SortFunc(history, func(a, b Revision) int { return a.Number - b.Number })
	return history, err
}

// Latest returns the newest revision, or the zero one.
func (h History) Latest() Revision {
	if len(h) == 0 {
		return Revision{}
	}
	return h[len(h)-1]
}

// Deployed reports whether the revision is the one in service.
func (r Revision) Deployed() bool { return r.Status == release.StatusDeployed }

func (r Revision) unfinished() bool { return r.Status.IsPending() || r.Status == release.StatusFailed }

// LastGood returns the newest revision that was once deployed, or the zero one.
func (h History) LastGood() Revision {
	for _, revision := range slices.Backward(h) {
		if revision.Status == release.StatusUninstalled {
			break
		}
		if revision.Deployed() || revision.Status == release.StatusSuperseded {
			return revision
		}
	}
	return Revision{}
}

// Previous returns the state before the latest in a history that has no marks beside it, or the zero one.
func (h History) Previous() Revision {
	// A rollback that was killed has not changed which one that is.
	if h.Latest().Status == release.StatusPendingRollback {
		h = h[:len(h)-1]
	}
	// A reinstall makes a revision without changing anything, so it is nothing to return from.
	present := h.Latest()
	earlier := slices.DeleteFunc(slices.Clone(h), func(revision Revision) bool {
		return revision == present || present.Deployed() && revision.Mark().Digest == present.Mark().Digest
	})
	return earlier.LastGood()
}

// Action is what to do with a release. Its value is also the name of Helm's hook event.
type Action string

// The actions.
const (
	Keep      Action = "keep"
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Rollback  Action = "rollback"
	Uninstall Action = "delete"
)

// Decision is an action and the revision that it leaves.
type Decision struct {
	Action   Action
	Revision int
	Digest   string
}

// Decide leaves an unchanged, deployed release alone, and resumes an unfinished revision of
// the same request. It never uninstalls. force asks for a new revision regardless.
func Decide(history History, digest string, force bool) Decision {
	latest := history.Latest()
	decision := history.next(digest)
	same := latest.Mark().Digest == digest
	switch {
	case same && latest.Deployed() && !force:
		return Decision{Action: Keep, Revision: latest.Number, Digest: digest}
	case latest.Digest == digest && latest.unfinished():
		decision.Revision = latest.Number
	}
	return decision
}

// next decides on a new revision.
func (h History) next(digest string) Decision {
	decision := Decision{Action: Upgrade, Revision: h.Latest().Number + 1, Digest: digest}
	if h.LastGood().Number == 0 {
		decision.Action = Install
	}
	return decision
}
