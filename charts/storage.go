package charts

import (
	"context"
	"encoding/base64"
	"fmt"
	"strconv"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/packed"
	"github.com/stackctl/stackctl/kube"
)

// keptRevisions is the helm command's own default.
const keptRevisions = 10

// Store reads and writes one release's Secrets, in Helm's format. Helm's own driver
// decodes every revision to find the last, and takes no context.
type Store struct {
	Cluster         *kube.Client
	Namespace, Name string
	History         History
}

func (s Store) ref(revision int) kube.Ref {
	return kube.Core("Secret", s.Namespace, fmt.Sprintf("sh.helm.release.v1.%s.v%d", s.Name, revision))
}

func (s Store) readRecord(ctx context.Context, revision int) (*release.Release, error) {
	data, err := s.Cluster.SecretData(ctx, s.Namespace, s.ref(revision).Name)
	if err != nil {
		return nil, err
	}
	var record *release.Release
	zipped, err := base64.StdEncoding.AppendDecode(nil, data["release"])
	if err == nil {
		record, err = packed.Unmarshal[*release.Release](zipped)
	}
	if err != nil {
		return nil, fmt.Errorf("decode %s: %w", s.ref(revision), err)
	}
	return record, nil
}

// Read returns a stored revision.
func (s Store) Read(ctx context.Context, revision int) (*Release, error) {
	record, err := s.readRecord(ctx, revision)
	if err != nil {
		return nil, err
	}
	return fromRecord(record)
}

func (s Store) secret(record *release.Release, digest string) (*corev1.Secret, error) {
	zipped, err := packed.Marshal(record)
	if err != nil {
		return nil, err
	}
	encoded, number := base64.StdEncoding.AppendEncode(nil, zipped), strconv.Itoa(record.Version)
	if len(encoded) > packed.SecretLimit-1024 {
		return nil, fmt.Errorf("release %s would take %d bytes, and Helm's Secret holds %d: leave large files out of the chart with .helmignore", s.Name, len(encoded), packed.SecretLimit)
	}
	labels := map[string]string{"owner": "helm", "name": s.Name, "version": number, "status": record.Info.Status.String()}
	if digest != "" {
		labels[digestLabel] = digest + "." + number
	}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.ref(record.Version).Name, Labels: labels},
		Type:       "helm.sh/release.v1", Data: map[string][]byte{"release": encoded},
	}, nil
}

func (s Store) write(ctx context.Context, record *release.Release, digest string) error {
	secret, err := s.secret(record, digest)
	if err != nil {
		return err
	}
	return s.Cluster.PutSecret(ctx, secret, true)
}

// Pending encodes a revision as under way, without writing it: one too large is refused before anything changes.
func (s Store) Pending(r *Release, decision Decision) (*corev1.Secret, error) {
	now, info := helmtime.Now(), r.record.Info
	r.record.Version, info.LastDeployed = decision.Revision, now
	if info.FirstDeployed.IsZero() {
		info.FirstDeployed = now
	}
	r.record.SetStatus(release.Status("pending-"+decision.Action), "Preparing "+string(decision.Action))
	return s.secret(r.record, decision.Digest)
}

// Begin stores a pending revision. An earlier one that was left pending is marked failed:
// the Lease shows that its run is gone.
func (s Store) Begin(ctx context.Context, pending *corev1.Secret, decision Decision) error {
	latest := s.History.Latest()
	if latest.Number != decision.Revision && latest.Status.IsPending() {
		if err := s.restate(ctx, latest, release.StatusFailed, "Interrupted"); err != nil {
			return err
		}
	}
	return s.Cluster.PutSecret(ctx, pending, latest.Number == decision.Revision)
}

func (s Store) restate(ctx context.Context, revision Revision, status release.Status, description string) error {
	record, err := s.readRecord(ctx, revision.Number)
	if err != nil {
		return err
	}
	if record.Info.Status = status; description != "" {
		record.Info.Description = description
	}
	return s.write(ctx, record, revision.Digest)
}

// Fail marks the revision failed.
func (s Store) Fail(ctx context.Context, r *Release, decision Decision, reason string) error {
	r.record.SetStatus(release.StatusFailed, reason)
	return s.write(ctx, r.record, decision.Digest)
}

// Finish marks the revision deployed and drops the oldest. That write comes last, so a kill leaves the revision to be resumed.
func (s Store) Finish(ctx context.Context, r *Release, decision Decision) error {
	for _, earlier := range s.History {
		var err error
		switch {
		case earlier.Number == decision.Revision:
		case earlier.Deployed():
			err = s.restate(ctx, earlier, release.StatusSuperseded, "")
		case earlier.Number <= decision.Revision-keptRevisions && earlier != s.History.LastGood():
			err = s.Cluster.Delete(ctx, s.ref(earlier.Number), "")
		}
		if err != nil {
			return err
		}
	}
	descriptions := map[Action]string{Install: "Install complete", Upgrade: "Upgrade complete", Rollback: "Rollback complete"}
	r.record.SetStatus(release.StatusDeployed, descriptions[decision.Action])
	return s.write(ctx, r.record, decision.Digest)
}
