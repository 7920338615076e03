//go:build upstream

package upstream

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// mountedFile returns an entry of the Secret that a workload's pods mount as the given volume.
func mountedFile(t *testing.T, objects []*unstructured.Unstructured, workload, volume, entry string) string {
	t.Helper()
	find := func(name string, kinds ...string) *unstructured.Unstructured {
		at := slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool {
			return o.GetName() == name && slices.Contains(kinds, o.GetKind())
		})
		if at < 0 {
			t.Fatalf("no %v is called %s", kinds, name)
		}
		return objects[at]
	}
	volumes := podOf(t, find(workload, "Deployment", "DaemonSet")).Volumes
	mounted := volumes[slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.Name == volume })]
	encoded, _, err := unstructured.NestedString(find(mounted.Secret.SecretName, "Secret").Object, "data", entry)
	check(t, err)
	content, err := base64.StdEncoding.DecodeString(encoded)
	check(t, err)
	return strings.TrimSpace(string(content))
}

func TestOVNsControllerMakesTheExternalBridgeWithoutAnInterface(t *testing.T) {
	s := loadStack(t, "aio-ovn-none")
	bridges := mountedFile(t, s.objects(t, s.Stage("ovn")), "ovn-controller-default", "ovn-etc", "auto_bridge_add")
	if bridges != `{"br-ex":null}` {
		t.Errorf("it makes the bridges %s", bridges)
	}
}

func TestDesignatesWorkerReadsAListOfPools(t *testing.T) {
	s := loadStack(t, "aio-ovn-none", "stages: {designate: {enabled: true}}")
	if pools := mountedFile(t, s.objects(t, s.Stage("designate")), "designate-worker", "designate-etc", "pools.yaml"); pools != "[]" {
		t.Errorf("it reads %s", pools)
	}
}
