package model

import (
	"cmp"
	"context"
	"encoding/base64"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

// cluster is a bare sandbox that serves one sequence after another.
type cluster struct {
	site   *harness.Site
	proxy  *harness.Proxy
	client dynamic.Interface
	ctx    context.Context
}

func newCluster(t *testing.T) *cluster {
	site := harness.New(t, sandbox.Options{Bare: true})
	c := &cluster{site: site, proxy: harness.NewProxy(site), ctx: t.Context()}
	site.Env = []string{"KUBECONFIG=" + c.proxy.Kubeconfig(site, site.Box.Config.BearerToken)}
	site.Program = *program
	config := *site.Box.Config
	config.QPS = -1
	var err error
	c.client, err = dynamic.NewForConfig(&config)
	site.Check(err)
	site.Check(c.apply(ref{kind: namespace, name: kube.Namespace}, ""))
	return c
}

func (c *cluster) resource(r ref) dynamic.ResourceInterface {
	return c.client.Resource(resources[r.kind]).Namespace(r.namespace)
}

// apply writes as someone other than stackctl.
func (c *cluster) apply(r ref, value string) error {
	force := true
	options := metav1.PatchOptions{FieldManager: "someone", Force: &force}
	_, err := c.resource(r).Patch(c.ctx, r.name, types.ApplyPatchType, []byte(r.yaml(value)), options)
	return err
}

func (c *cluster) patch(r ref, patch string, subresource ...string) error {
	_, err := c.resource(r).Patch(c.ctx, r.name, types.MergePatchType, []byte(patch), metav1.PatchOptions{},
		subresource...)
	return unlessGone(err)
}

func (c *cluster) delete(r ref) error {
	err := unlessGone(c.resource(r).Delete(c.ctx, r.name, metav1.DeleteOptions{}))
	return cmp.Or(err, c.reconcile(r))
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (c *cluster) list(kind, in string) ([]unstructured.Unstructured, error) {
	list, err := c.resource(ref{kind: kind, namespace: in}).List(c.ctx, metav1.ListOptions{})
	if err != nil {
		return nil, unlessGone(err)
	}
	return list.Items, nil
}

// empty deletes all that a namespace holds.
func (c *cluster) empty(name string) error {
	for _, kind := range []string{statefulSet, widget, configMap, secret, claim} {
		items, err := c.list(kind, name)
		for _, item := range items {
			err = cmp.Or(err, c.delete(ref{kind, name, item.GetName()}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reset leaves nothing of the last sequence.
func (s *sequence) reset() {
	s.freeLease()
	s.Check(s.cluster.empty(kube.Namespace))
	for _, r := range []ref{{namespace, "", foundNamespace}, {namespace, "", newNamespace}, widgets} {
		s.Check(s.cluster.delete(r))
	}
	s.Eventually("the cluster is empty", func() bool { return len(s.look()) == 0 })
}

// freeLease spares the next run the wait for a killed one's Lease.
func (s *sequence) freeLease() {
	lease := kube.Ref{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: kube.Namespace, Name: kube.LeaseName}
	if s.Get(lease) != nil {
		s.Edit(lease, `{"spec":{"holderIdentity":null}}`)
	}
}

type liveObject struct {
	uid   types.UID
	value string
}

type snapshot map[ref]liveObject

// look reads the objects that the rules are about, which Helm's own records are not.
func (s *sequence) look() snapshot {
	live := snapshot{}
	for kind := range resources {
		items, err := s.cluster.list(kind, "")
		s.Check(err)
		for _, item := range items {
			r := ref{kind, item.GetNamespace(), item.GetName()}
			place := cmp.Or(r.namespace, r.name)
			if r != widgets && place != foundNamespace && place != newNamespace || item.GetLabels()["owner"] == "helm" {
				continue
			}
			value, _, _ := unstructured.NestedString(item.Object, valuePaths[kind]...)
			if kind == secret {
				decoded, err := base64.StdEncoding.DecodeString(value)
				s.Check(err)
				value = string(decoded)
			}
			live[r] = liveObject{item.GetUID(), value}
		}
	}
	return live
}

func (live snapshot) holds(r ref, value string) bool {
	return has(live, r) && (live[r].value == value || value == random)
}
