package charts

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/packed"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

const (
	// keptRevisions is the helm command's own default.
	keptRevisions = 10
	// roomForOutcome is what a pending revision leaves free for the outcome of its hooks and the reason for a failure.
	roomForOutcome = 1024
)

// Store reads and writes one release's Secrets, in Helm's format. Helm's own driver takes no context,
// and compresses several times slower.
type Store struct {
	Cluster         *kube.Client
	Namespace, Name string
	History         History
}

// Open reads a release's history. With no client, it has none.
func Open(ctx context.Context, client *kube.Client, namespace, name string) (store Store, err error) {
	store = Store{Cluster: client, Namespace: namespace, Name: name}
	if client != nil {
		store.History, err = HistoryOf(ctx, client, namespace, name)
	}
	return store, err
}

// stored is the content of a revision's Secret.
type stored struct {
	*release.Release
	// ApplyMethod is Helm 4's.
	ApplyMethod string `json:"apply_method,omitempty"`
	labels      map[string]string
}

func (s Store) ref(revision int) kube.Ref {
	return kube.Core("Secret", s.Namespace, fmt.Sprintf("sh.helm.release.v1.%s.v%d", s.Name, revision))
}

func (s Store) read(ctx context.Context, revision int) (record stored, err error) {
	secret, err := s.Cluster.Core.CoreV1().Secrets(s.Namespace).Get(ctx, s.ref(revision).Name, metav1.GetOptions{})
	if err != nil {
		return record, fmt.Errorf("read %s: %w", s.ref(revision), err)
	}
	zipped, err := base64.StdEncoding.AppendDecode(nil, secret.Data["release"])
	if err == nil {
		record, err = packed.Unmarshal[stored](zipped)
	}
	if err != nil {
		return record, fmt.Errorf("decode %s: %w", s.ref(revision), err)
	}
	record.labels = secret.Labels
	return record, nil
}

// Read returns a stored revision.
func (s Store) Read(ctx context.Context, revision int) (*Release, error) {
	record, err := s.read(ctx, revision)
	if err != nil {
		return nil, err
	}
	return fromRecord(record.Release)
}

// secret encodes a revision. One that does not fit is packed tighter, and then without its packaged CRDs,
// which no command of Helm reads from there.
func (s Store) secret(record stored, room int) (*corev1.Secret, error) {
	size := func(zipped []byte) int { return base64.StdEncoding.EncodedLen(len(zipped)) }
	zipped, err := packed.Marshal(record)
	if err == nil && size(zipped) > room {
		zipped, err = packed.MarshalTight(record)
	}
	if err == nil && size(zipped) > room {
		record.Chart = slimmed(record.Chart)
		zipped, err = packed.MarshalTight(record)
	}
	if err != nil {
		return nil, err
	}
	if size(zipped) > room {
		return nil, fmt.Errorf("release %s would take %d bytes, and Helm's Secret holds %d: "+
			"leave large files out of the chart with .helmignore", s.Name, size(zipped), room)
	}
	labels := map[string]string{}
	maps.Copy(labels, record.labels)
	maps.Copy(labels, map[string]string{
		"owner": "helm", "name": s.Name, "version": strconv.Itoa(record.Version), "status": record.Info.Status.String(),
		"modifiedAt": strconv.FormatInt(time.Now().Unix(), 10),
	})
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.ref(record.Version).Name, Labels: labels},
		Type:       "helm.sh/release.v1", Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, zipped)},
	}, nil
}

func (s Store) write(ctx context.Context, record stored, status release.Status, description string) error {
	record.SetStatus(status, description)
	secret, err := s.secret(record, packed.SecretLimit)
	if err != nil {
		return err
	}
	return s.Cluster.PutSecret(ctx, secret, true)
}

// draft returns a rendered release as the revision that a decision makes.
func draft(r *Release, decision Decision) stored {
	now := helmtime.Now()
	r.record.Version, r.record.Info.LastDeployed = decision.Revision, now
	if r.record.Info.FirstDeployed.IsZero() {
		r.record.Info.FirstDeployed = now
	}
	r.record.SetStatus(release.Status("pending-"+decision.Action), "Preparing "+string(decision.Action))
	return stored{Release: r.record, labels: map[string]string{
		digestLabel: fmt.Sprintf("%s.%d", decision.Digest, decision.Revision), sightLabel: r.sight,
		"createdAt": strconv.FormatInt(now.Unix(), 10),
	}}
}

// begin stores a pending revision. An earlier one that was left pending is marked failed:
// the Lease shows that its run is gone.
func (s Store) begin(ctx context.Context, pending *corev1.Secret, decision Decision) error {
	latest := s.History.Latest()
	if latest.Number != decision.Revision && latest.Status.IsPending() {
		if err := s.restate(ctx, latest, release.StatusFailed); err != nil {
			return err
		}
	}
	return s.Cluster.PutSecret(ctx, pending, latest.Number == decision.Revision)
}

func (s Store) restate(ctx context.Context, revision Revision, status release.Status) error {
	record, err := s.read(ctx, revision.Number)
	if err != nil {
		return err
	}
	description := record.Info.Description
	if status == release.StatusFailed {
		description = "Interrupted"
	}
	return s.write(ctx, record, status, description)
}

// finish marks the revision deployed and drops the oldest that no rollback can return to.
// Its own write comes last, so a kill leaves the revision to be resumed.
func (s Store) finish(ctx context.Context, record stored, action Action, returnable []manifests.Mark) error {
	for _, earlier := range s.History {
		needed := earlier == s.History.LastGood() || slices.Contains(returnable, earlier.Mark())
		var err error
		switch {
		case earlier.Number == record.Version:
		case earlier.Deployed():
			err = s.restate(ctx, earlier, release.StatusSuperseded)
		case earlier.Number <= record.Version-keptRevisions && !needed:
			err = s.Cluster.Delete(ctx, s.ref(earlier.Number), "")
		}
		if err != nil {
			return err
		}
	}
	done := map[Action]string{Install: "Install complete", Upgrade: "Upgrade complete", Rollback: "Rollback complete"}
	return s.write(ctx, record, release.StatusDeployed, done[action])
}
