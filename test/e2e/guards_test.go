package e2e

import (
	"fmt"
	"strings"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

// cloudGuards go on from a whole cloud that is ready.
func cloudGuards() []step {
	with := func(site *harness.Site, settings string, args ...string) []string {
		site.Write("more.yaml", settings)
		return append(args, "-f", "stackctl.yaml", "-f", "more.yaml")
	}
	return []step{{"another authority signs the public names", func(site *harness.Site) {
		authority := func() string { return secretText(site, "openstack", "keystone-api-certs", "ca.crt") }
		before := authority()
		site.OK(with(site, "tls: {acme: {email: a@example.test, server: 'https://acme.example.test'}}", "up", "--reconfigure")...)
		equal(site, "whether the old authority still signs", authority() == before, false)
	}}, {"status names a certificate that is not issued", func(site *harness.Site) {
		certificate := kube.Ref{APIVersion: "cert-manager.io/v1", Kind: "Certificate", Namespace: "openstack", Name: "glance-api-certs"}
		site.Edit(certificate, `{"spec":{"issuerRef":{"name":"absent"}}}`)
		site.Eventually("it is not ready", func() bool { return strings.Contains(fmt.Sprint(site.Field(certificate, "status")), "False") })
		site.Says(site.Fails("status", "certificates"), "unready", "glance-api-certs")
	}}, {"Ceph is not rolled back to an older version", func(site *harness.Site) {
		site.OK(with(site, "images: {overrides: {ceph: 'example.test/ceph:v19.2.1'}}", "upgrade", "ceph")...)
		site.WritesNothing(func() { site.Says(site.Fails("rollback", "ceph"), "it is at 19.2.1", "downgrade") })
	}}, {"the wait for the certificates holds no service in place", func(site *harness.Site) {
		site.OK("down", "horizon")
	}}}
}
