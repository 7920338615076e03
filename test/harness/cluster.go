package harness

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Get reads an object, and returns nil if it does not exist.
func (s *Site) Get(ref kube.Ref) manifests.Object {
	s.T.Helper()
	object, err := s.Client.Get(s.T.Context(), ref)
	if kube.Absent(err) {
		return nil
	}
	s.Check(err)
	return object
}

// Field reads a field of an object that must exist.
func (s *Site) Field(ref kube.Ref, path ...string) any {
	s.T.Helper()
	object := s.Get(ref)
	if object == nil {
		s.T.Fatalf("%s does not exist", ref)
	}
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	return value
}

// UID identifies the present incarnation of an object that must exist.
func (s *Site) UID(ref kube.Ref) string {
	s.T.Helper()
	uid, _ := s.Field(ref, "metadata", "uid").(string)
	return uid
}

// Create creates objects as someone other than stackctl.
func (s *Site) Create(yaml string) {
	s.T.Helper()
	objects, err := manifests.Decode([]byte(yaml))
	s.Check(err)
	for _, object := range objects {
		_, err := s.resource(kube.RefOf(object)).Create(s.T.Context(), object, metav1.CreateOptions{})
		s.Check(err)
	}
}

// Edit applies a JSON merge patch as someone other than stackctl.
func (s *Site) Edit(ref kube.Ref, patch string, subresource ...string) {
	s.T.Helper()
	_, err := s.resource(ref).
		Patch(s.T.Context(), ref.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	s.Check(err)
}

// Delete deletes an object, without waiting for it to be gone.
func (s *Site) Delete(ref kube.Ref) {
	s.T.Helper()
	s.Check(s.Client.Delete(s.T.Context(), ref, ""))
}

func (s *Site) resource(ref kube.Ref) dynamic.ResourceInterface {
	s.T.Helper()
	var resource kube.Resource
	s.Eventually(ref.Kind+" is served", func() bool {
		var err error
		resource, err = s.Client.Resolve(s.T.Context(), ref.GVK())
		return err == nil
	})
	return s.Client.Dynamic.Resource(resource.GroupVersionResource).Namespace(ref.Namespace)
}

// Eventually waits for a condition. The limit only ends a test that would hang.
func (s *Site) Eventually(what string, holds func() bool) {
	s.T.Helper()
	for limit := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			s.T.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Audit returns the API server's audit log so far.
func (s *Site) Audit() sandboxtest.Requests {
	s.T.Helper()
	return sandboxtest.Audit(s.T, s.Box.AuditLog)
}

// Writes returns the real writes, other than to its Lease, that stackctl makes during do.
func (s *Site) Writes(do func()) sandboxtest.Requests {
	s.T.Helper()
	before := len(s.Audit())
	do()
	return s.Audit()[before:].Where(func(r sandboxtest.Request) bool {
		return r.Ours() && r.IsWrite() && r.Resource != "leases"
	})
}

// WritesNothing requires that stackctl makes no such write during do.
func (s *Site) WritesNothing(do func()) {
	s.T.Helper()
	if writes := s.Writes(do); len(writes) > 0 {
		s.T.Errorf("stackctl wrote: %v", writes)
	}
}
