//go:build upstream

package upstream

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
)

// Atmosphere's release ceph holds the object store, and ours does not.
func TestTakingOverCephLeavesTheObjectStoreAlone(t *testing.T) {
	s := loadStack(t, referenceStack)
	i := install{s, sandboxtest.Start(t, sandbox.Options{Nodes: 3})}
	i.stackctl(t, "up", "rook-ceph", "--yes")

	i.helm(t, &struct{}{}, "install", "ceph", s.chartOnDisk(t, "charts/rook-ceph-cluster"), "--namespace", "openstack", "--create-namespace",
		"--values", referencePath(t, "values/ceph.json"))

	live := connect(t, i.sandbox.Config)
	kind := schema.GroupVersionKind{Group: "ceph.rook.io", Version: "v1", Kind: "CephObjectStore"}
	before := live.get(t, kind, "openstack", "ceph")
	i.stackctl(t, "up", "ceph", "--yes", "--adopt", "--timeout", "1m")
	if after := live.get(t, kind, "openstack", "ceph"); after == nil || after.GetUID() != before.GetUID() || after.GetDeletionTimestamp() != nil {
		t.Errorf("the object store is now %v", after)
	}
}
