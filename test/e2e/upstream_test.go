//go:build upstream

package e2e

import (
	"testing"

	"github.com/stackctl/stackctl/kube"
)

// upstream says whether the catalogue's tests run on the real charts.
const upstream = true

func TestORCTakesOverTheImageCRDInPlace(t *testing.T) {
	site := cloudSite(t)
	image := kube.Ref{APIVersion: "openstack.k-orc.cloud/v1alpha1", Kind: "Image", Namespace: "default", Name: "ubuntu"}
	cloudWith(site, "cluster-api: {version: v1.9.6}")
	site.OK("up", "cluster-api")
	exists(site, false, kube.Core("Namespace", "", "orc-system"))
	site.Create(`{apiVersion: openstack.k-orc.cloud/v1alpha1, kind: Image, metadata: {name: ubuntu, namespace: default},
  spec: {managementPolicy: unmanaged, import: {filter: {name: ubuntu}}, cloudCredentialsRef: {cloudName: openstack, secretName: clouds}}}`)

	cloudWith(site, "")
	site.WritesNothing(func() { site.Says(site.Fails("up", "cluster-api"), "v1.9.6") })

	cloudWith(site, "cluster-api: {version: v1.10.5}")
	equal(site, "what was recreated", recreated(site, func() { site.OK("up", "cluster-api") }, image, kube.CRD("images.openstack.k-orc.cloud")), "")
	settled(site, "cluster-api")
}
