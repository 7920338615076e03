package stack

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
)

// Target is a cluster that a stack may be read from or written to.
type Target struct {
	UID string
	// First says that stackctl has not installed anything there.
	First bool

	stack  *Stack
	client *kube.Client
	cloud  state.Cloud
}

// Connect refuses the wrong cluster. It writes nothing.
func (s *Stack) Connect(ctx context.Context, client *kube.Client) (*Target, error) {
	client.MaskLog = s.Redactor.MaskLog
	client.OnTrouble(func(failure error) {
		s.notice("", "a request to the cluster keeps failing, and is being retried: "+failure.Error())
	})
	system, err := client.Core.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("reach the cluster at %s: %w", client.Config.Host, err)
	}
	if pinned := s.Config.Cluster.UID; pinned != "" && pinned != string(system.UID) {
		return nil, fmt.Errorf("wrong cluster: cluster.uid is %s, but the cluster at %s is %s",
			pinned, client.Config.Host, system.UID)
	}
	target := &Target{UID: string(system.UID), stack: s, client: client}
	err = target.readCloud(ctx)
	target.First = !target.cloud.Exists
	return target, err
}

func (t *Target) readCloud(ctx context.Context) (err error) {
	if t.cloud, err = state.LoadCloud(ctx, t.client); err != nil {
		return err
	}
	wanted, recorded := t.stack.Config.Domain, t.cloud.Domain
	if wanted != "" && recorded != "" && wanted != recorded && !t.stack.options.ChangeDomain {
		return fmt.Errorf("wrong cluster: the cloud at %s has the domain %s, but the config is for %s; "+
			"if it is to move, pass --change-domain", t.client.Config.Host, recorded, wanted)
	}
	return nil
}

// Writer is the one session that may change its cluster.
type Writer struct{ *Session }

// Lock takes the cluster's Lease in the name of holder, and calls change with the state as it is then.
// The context that change gets ends if the Lease is lost. Afterwards the client writes only under another Lock.
func (t *Target) Lock(ctx context.Context, holder string, change func(context.Context, Writer) error) error {
	if !t.cloud.Exists {
		if err := t.client.EnsureNamespace(ctx, kube.Namespace); err != nil {
			return err
		}
	}
	ctx, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	waiting := func(other string) {
		t.stack.notice("", "the Lease is held by "+other+": waiting to see whether that run is alive")
	}
	lease, err := t.client.AcquireLease(ctx, holder, waiting, lose)
	if err != nil {
		return err
	}
	defer lease.Release()
	// The last holder may have recorded a domain or an import since this run connected.
	if err := t.readCloud(ctx); err != nil {
		return err
	}
	session, err := t.Read(ctx)
	if err != nil {
		return err
	}
	return change(ctx, Writer{session})
}
