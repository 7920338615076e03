package atmosphere

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestNoImageIsAppliedThatCannotStartOnTheData(t *testing.T) {
	type server struct{ stage, step, kind, path string }
	ceph := server{"ceph", "ceph", "CephCluster", "spec.cephVersion.image"}
	broker := server{"nova", "rabbitmq", "RabbitmqCluster", "spec.image"}
	percona := server{"percona", "percona", "PerconaXtraDBCluster", "spec.pxc.image"}
	const allowed, downgrade, jump = "<nil>", "would be a downgrade", "cannot go straight"
	layer := layerOf(t, oneNodeCloud)
	for _, test := range []struct {
		server
		from, to, want, withConsent string
	}{
		{ceph, "v18.2.7", "v19.2.1", allowed, allowed},
		{ceph, "v19.2.1", "v18.2.7", downgrade, allowed},
		{ceph, "v15.2.17", "v18.2.7", jump, jump},
		{ceph, "latest", "v18.2.7", "the tags do not show", allowed},
		{ceph, "latest", "latest", allowed, allowed},
		{broker, "3.13.3-management", "4.1.4-management", allowed, allowed},
		{broker, "3.10.2", "3.11.0", allowed, allowed},
		{broker, "3.10.2-management", "4.1.4-management", jump, jump},
		{broker, "4.2.0-management", "4.1.4-management", downgrade, allowed},
		{percona, "8.0.36-28.1", "8.0.42-33.1", allowed, allowed},
		{percona, "8.0.42-33.1", "8.0.36-28.1", downgrade, allowed},
		{percona, "5.7.39-31.61", "8.0.42-33.1", jump, jump},
	} {
		at := func(tag string) *unstructured.Unstructured {
			return object("example.test/v1", test.kind, "", "a", valueAt(test.path, "example.test/server:"+tag))
		}
		step, _ := layer.step(test.stage, test.step)
		for consent, want := range map[bool]string{false: test.want, true: test.withConsent} {
			if err := step.CheckChange(at(test.from), at(test.to), consent); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s from %s to %s, with consent %t: got %v, want %s", test.kind, test.from, test.to, consent, err, want)
			}
		}
	}
}

func TestTheDatabasesVolumesMayOnlyGrow(t *testing.T) {
	sized := func(size string) *unstructured.Unstructured {
		return object("example.test/v1", "PerconaXtraDBCluster", "", "a",
			valueAt("spec.pxc.volumeSpec.persistentVolumeClaim.resources.requests.storage", size))
	}
	step, _ := layerOf(t, oneNodeCloud).step("percona", "percona")
	for size, want := range map[string]string{"1Ti": "<nil>", "163840Mi": "<nil>", "160G": "cannot shrink to 160G"} {
		if err := step.CheckChange(sized("160Gi"), sized(size), true); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("from 160Gi to %s: got %v, want %s", size, err, want)
		}
	}
}
