package standins_test

import (
	"maps"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/test/rendered"
)

const cloudWithCeph = "profile: aio\nstorage: {ceph: {devices: [/dev/vdb]}}\n"

func TestTheCataloguesCorrectionsReachTheStandIns(t *testing.T) {
	rendered.TestCorrections(t, func(t *testing.T, stage, settings string) []*unstructured.Unstructured {
		return slices.Collect(maps.Values(objectsOf(t, engineOf(t, cloudWithCeph+settings), stage)))
	})
}

func TestEveryContainerHasTimeToStartAndIsReadySoonAfter(t *testing.T) {
	for backend, stages := range map[string][]string{
		"openvswitch": {"keystone", "glance", "cinder", "placement", "libvirt", "nova", "neutron", "heat"},
		"ovn":         {"ovn", "neutron"},
	} {
		engine := engineOf(t, cloudWithCeph+"network: {backend: "+backend+"}")
		for _, stage := range stages {
			rendered.CheckProbes(t, slices.Collect(maps.Values(objectsOf(t, engine, stage))))
		}
	}
}
