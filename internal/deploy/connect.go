package deploy

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
)

const (
	cloudRecordName = "cloud.record"
	cloudFormat     = "stackctl.io/cloud.v1"
)

// cloudRecord is what the cluster remembers of the cloud as a whole.
type cloudRecord struct {
	exists bool
	domain string
	// imported says that the secrets of what was there before stackctl are in the store.
	imported bool
}

// Target describes the cluster that a command would change.
type Target struct {
	UID string
	// First says that stackctl has not installed anything there.
	First bool
}

// Connect binds the engine to a cluster and refuses the wrong one. It writes nothing.
func (e *Engine) Connect(ctx context.Context, client *kube.Client) (Target, error) {
	e.client, e.cloud = client, cloudRecord{}
	client.MaskLog = e.Redactor.MaskLog
	client.OnTrouble(func(failure error) {
		e.notice("", "a request to the cluster keeps failing, and is being retried: "+failure.Error())
	})
	system, err := client.Core.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return Target{}, fmt.Errorf("reach the cluster at %s: %w", client.Config.Host, err)
	}
	if pinned := e.Config.Cluster.UID; pinned != "" && pinned != string(system.UID) {
		return Target{}, fmt.Errorf("wrong cluster: cluster.uid is %s, but the cluster at %s is %s", pinned, client.Config.Host, system.UID)
	}
	stored, err := client.Core.CoreV1().Secrets(kube.Namespace).Get(ctx, cloudRecordName, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return Target{UID: string(system.UID), First: true}, nil
	case err != nil:
		return Target{}, fmt.Errorf("read the cloud's record: %w", err)
	case stored.Type != cloudFormat:
		return Target{}, newerFormat(stored.Name, string(stored.Type))
	}
	e.cloud = cloudRecord{exists: true, domain: string(stored.Data["domain"]), imported: string(stored.Data["imported"]) == "true"}
	if domain := e.Config.Domain; domain != "" && e.cloud.domain != "" && domain != e.cloud.domain && !e.ChangeDomain {
		return Target{}, fmt.Errorf("wrong cluster: the cloud at %s has the domain %s, but the config is for %s; if it is to move, pass --change-domain", client.Config.Host, e.cloud.domain, domain)
	}
	return Target{UID: string(system.UID)}, nil
}

// Lock takes the cluster's Lease. The context that it returns ends if the Lease is lost.
func (e *Engine) Lock(ctx context.Context, holder string) (locked context.Context, unlock func(), err error) {
	if !e.cloud.exists {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: kube.Namespace}}
		if _, err := e.client.Core.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
			return nil, nil, fmt.Errorf("create namespace %s: %w", kube.Namespace, err)
		}
	}
	locked, lose := context.WithCancelCause(ctx)
	waiting := func(other string) {
		e.notice("", "the Lease is held by "+other+": waiting to see whether that run is alive")
	}
	lease, err := e.client.AcquireLease(ctx, holder, waiting, lose)
	if err != nil {
		lose(nil)
		return nil, nil, err
	}
	unlock = func() { lease.Release(); lose(nil) }
	// The last holder may have recorded a domain or an import since this run connected.
	if _, err := e.Connect(locked, e.client); err != nil {
		unlock()
		return nil, nil, err
	}
	return locked, unlock, nil
}

// Load reads the cluster's records, secrets and facts. A command that writes calls it under the Lease.
func (e *Engine) Load(ctx context.Context) error {
	var loading errgroup.Group
	var nodes *corev1.NodeList
	loading.Go(func() (err error) { e.records, err = loadRecords(ctx, e.client); return err })
	loading.Go(func() (err error) { e.secrets, err = secrets.Load(ctx, e.client, e.Redactor); return err })
	loading.Go(func() (err error) {
		nodes, err = e.client.Core.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		return err
	})
	loading.Go(func() error { return e.loadVersionAndRange(ctx) })
	if err := loading.Wait(); err != nil {
		return err
	}
	for _, name := range e.records.names() {
		for key, value := range e.records.get(name).Outputs {
			e.outputs.Set(name, key, value)
		}
	}
	e.facts.Nodes = e.rolesOf(nodes.Items)
	e.cramped = podRoom(nodes.Items, e.facts.Nodes) < roomToOverlap
	return nil
}

// saveCloud stores the secrets and then the cloud's record, where either is new.
func (e *Engine) saveCloud(ctx context.Context, imported bool) error {
	if err := e.secrets.Save(ctx); err != nil {
		return err
	}
	wanted := cloudRecord{exists: true, domain: e.cloud.domain, imported: e.cloud.imported || imported}
	if e.Config.Domain != "" {
		wanted.domain = e.Config.Domain
	}
	if wanted == e.cloud {
		return nil
	}
	data := map[string][]byte{"domain": []byte(wanted.domain), "imported": []byte(strconv.FormatBool(wanted.imported))}
	if err := e.client.PutSecret(ctx, recordSecret("record", "cloud", cloudFormat, data), e.cloud.exists); err != nil {
		return err
	}
	e.cloud = wanted
	return nil
}

// Import stores the secrets of a cloud that exists already, and lets up take that cloud over.
// It refuses to replace a stored secret with another value.
func (e *Engine) Import(ctx context.Context, values map[string]string) error {
	var conflicts []error
	for name, value := range values {
		if e.secrets.Custom(name, func() (string, error) { return value, nil }) != value {
			conflicts = append(conflicts, fmt.Errorf("the cluster already holds another value for secret %s", name))
		}
	}
	if err := errors.Join(conflicts...); err != nil {
		return err
	}
	return e.saveCloud(ctx, true)
}
