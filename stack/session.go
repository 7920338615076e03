package stack

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// Session is a stack with the state of a cluster, as it was read at one time.
type Session struct {
	*Stack
	// client is nil offline.
	client      *kube.Client
	cloud       state.Cloud
	records     *state.Records
	secrets     *secrets.Store
	outputs     *stages.Outputs
	secretsUsed *secretUses
	facts       spec.Facts
	// cramped says that the controllers have too little room for all stages' pods to wait at once.
	cramped bool
}

func (s *Stack) newSession() *Session {
	return &Session{
		Stack: s, records: &state.Records{}, secrets: secrets.Placeholders(s.Redactor),
		outputs: &stages.Outputs{}, secretsUsed: &secretUses{byStage: map[string][]string{}}, facts: offlineFacts(s.Config),
	}
}

// Read loads the cluster's records, secrets and facts.
func (t *Target) Read(ctx context.Context) (*Session, error) {
	s := t.stack.newSession()
	s.client, s.cloud = t.client, t.cloud
	var loading errgroup.Group
	var nodes *corev1.NodeList
	loading.Go(func() (err error) { s.records, err = state.Load(ctx, s.client); return err })
	loading.Go(func() (err error) { s.secrets, err = secrets.Load(ctx, s.client, s.Redactor); return err })
	loading.Go(func() (err error) {
		nodes, err = s.client.Core.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		return err
	})
	loading.Go(func() error { return s.loadVersionAndRange(ctx) })
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	for _, record := range s.records.All() {
		for key, value := range record.Outputs {
			s.outputs.Set(record.Name, key, value)
		}
		if !record.Described {
			s.records.Edit(record.Name, s.inferData)
		}
	}
	s.facts.Nodes = s.rolesOf(nodes.Items)
	s.cramped = podRoom(nodes.Items, s.facts.Nodes) < roomToOverlap
	return s, nil
}

// Installed reports whether one of the config's stages has applied an object.
func (s *Session) Installed(ref kube.Ref) bool {
	for _, name := range s.Names() {
		if s.records.Get(name).Applied().Has(ref) {
			return true
		}
	}
	return false
}

// saveCloud stores the secrets and then the cloud's record, where either is new.
func (w Writer) saveCloud(ctx context.Context, imported bool) error {
	if err := w.secrets.Save(ctx); err != nil {
		return err
	}
	domain := cmp.Or(w.Config.Domain, w.cloud.Domain)
	return w.cloud.Become(ctx, w.client, state.Cloud{Exists: true, Domain: domain, Imported: w.cloud.Imported || imported})
}
