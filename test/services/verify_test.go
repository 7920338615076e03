//go:build services

package services

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/incluster"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/internal/verify"
)

func credentials() openstack.Credentials {
	return openstack.Credentials{Username: admin, Password: password, Project: "admin", Domain: "Default", Region: "RegionOne"}
}

// publish fills the catalogue and makes the Ingresses, as the charts and stages do.
func (r *rig) publish(t *testing.T) {
	web := incluster.Dial(r.cluster.DialService).Client("stackctl/test")
	defer web.CloseIdleConnections()
	cloud, err := openstack.Connect(t.Context(), web, credentials(), func(string) {})
	check(t, err)
	for service, entry := range map[string]struct{ kind, path string }{
		"keystone-api": {"identity", "/"}, "glance-api": {"image", "/"}, "neutron-server": {"network", "/"},
		"nova-api": {"compute", "/v2.1"}, "cinder-api": {"volumev3", "/v3/%(tenant_id)s"}, "placement-api": {"placement", "/"},
	} {
		name, _, _ := strings.Cut(service, "-")
		host, port := entry.kind+".cloud.example.test", apiPorts()[service]
		backend := networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: service, Port: networkingv1.ServiceBackendPort{Number: port}}}
		paths := []networkingv1.HTTPIngressPath{{Path: "/", PathType: new(networkingv1.PathTypePrefix), Backend: backend}}
		_, err := r.cluster.Core.NetworkingV1().Ingresses("openstack").Create(t.Context(), &networkingv1.Ingress{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{{
				Host: host, IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{Paths: paths}},
			}}},
		}, metav1.CreateOptions{})
		check(t, errors.Join(err, cloud.EnsureService(t.Context(), openstack.Service{
			Name: name, Type: entry.kind, PublicURL: "https://" + host + entry.path,
			InternalURL: fmt.Sprintf("http://%s.openstack.svc.cluster.local:%d%s", service, port, entry.path),
		})))
	}
	// There is no object store to answer.
	r.exec(t, "DELETE FROM keystone.endpoint WHERE url LIKE '%swift%'")
}

func (r *rig) verify(t *testing.T) {
	r.publish(t)
	boot := func(flavor string) ([]verify.Check, error) {
		return verify.Run(t.Context(), r.cluster, verify.Options{
			Credentials: credentials(), Boot: &openstack.Trial{Image: "cirros", Flavor: flavor, Network: "public"}, Progress: func(string) {},
			FrontDoor: verify.FrontDoor{Closed: "there is no ingress controller"},
		})
	}
	r.loseReplies()
	checks, err := boot("m1.tiny")
	if err != nil || len(checks) != 14 {
		t.Errorf("%v: %v", err, checks)
	}
	r.expect(t, map[string]string{
		"SELECT CONCAT(vm_state, '@', launched_on) FROM nova.instances WHERE launched_at": "deleted@" + hypervisor,
		"SELECT COUNT(*) FROM neutron.ports WHERE device_owner LIKE 'compute%'":           "0",
	})

	r.exec(t, "UPDATE nova_api.flavors SET memory_mb = 2000000000 WHERE name = 'm1.large'")
	checks, err = boot("m1.large")
	if last := checks[len(checks)-1]; err == nil || !strings.Contains(last.Reason, "No valid host") {
		t.Errorf("%v: %v", err, last)
	}
	r.expect(t, map[string]string{"SELECT vm_state FROM nova_cell0.instances": "deleted"})
}
