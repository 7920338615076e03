package access

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/ensure"
	"github.com/stackctl/stackctl/internal/incluster"
	"github.com/stackctl/stackctl/internal/verify"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

const (
	nova    = "http://nova-api.openstack.svc:8774/v2.1/"
	neutron = "http://neutron-server.openstack.svc:9696/v2.0/"
)

// outcomes maps each check's name, with and without its target, to how it ended.
func outcomes(site *harness.Site, result harness.Result) map[string]verify.Outcome {
	site.T.Helper()
	var checks []verify.Check
	site.Check(json.Unmarshal([]byte(result.Stdout), &checks))
	found := map[string]verify.Outcome{}
	for _, check := range checks {
		found[check.Name], found[check.Name+" "+check.Target] = check.Outcome, check.Outcome
	}
	return found
}

func expect(site *harness.Site, result harness.Result, outcome verify.Outcome, names ...string) {
	site.T.Helper()
	for _, name := range names {
		if outcomes(site, result)[name] != outcome {
			site.T.Errorf("%s is not %s:\n%s", name, outcome, result.Text())
		}
	}
}

// get reads from the simulated cloud.
func get(site *harness.Site, url string) string {
	web := incluster.Dial(site.Client.DialService).Client("test")
	defer web.CloseIdleConnections()
	request, err := http.NewRequestWithContext(site.T.Context(), http.MethodGet, url, nil)
	site.Check(err)
	request.Header.Set("X-Auth-Token", "simulated")
	body, err := ensure.Send(web, request)
	site.Check(err)
	return string(body)
}

// inventory lists every kind of thing that verify makes.
func inventory(site *harness.Site) string {
	all := get(site, nova+"servers")
	for _, kind := range strings.Fields("networks subnets ports routers floatingips security-groups security-group-rules") {
		all += get(site, neutron+kind)
	}
	return all
}

// leavesNothing returns a function that requires the cloud to be as it is now.
func leavesNothing(site *harness.Site) func() {
	before := inventory(site)
	return func() {
		if after := inventory(site); after != before {
			site.T.Errorf("the cloud had\n%s\nand has\n%s", before, after)
		}
	}
}

// breaks replaces the simulated cloud's faults.
func breaks(site *harness.Site, faults string) {
	pods, err := site.Client.Core.CoreV1().Pods("openstack").List(site.T.Context(), metav1.ListOptions{
		LabelSelector: "application=neutron,component=server",
	})
	site.Check(err)
	site.Edit(kube.Ref{APIVersion: "v1", Kind: "Pod", Namespace: "openstack", Name: pods.Items[0].Name},
		fmt.Sprintf(`{"metadata": {"annotations": {"sandbox.stackctl/breaks": %q}}}`, faults))
}

func verifyPasses(site *harness.Site) {
	defer leavesNothing(site)()
	result := site.OK("verify", "--boot", "-o", "json")
	site.Says(result, "simulated", "creating router stackctl-verify")
	expect(site, result, verify.Passed, "token", "identity public", "image internal", "compute internal", "network internal",
		"https identity.cloud.example.test", "https vnc.cloud.example.test", "boot", "address", "floating IP", "clean-up")
	expect(site, result, "", "local DNS")
	if execs := site.Box.Execs(); len(execs) == 0 || !strings.HasPrefix(execs[len(execs)-1].Pod, "neutron-external-gateway") {
		site.T.Errorf("the floating IP was not called from the gateway: %v", execs)
	}
	for _, flag := range []string{"--direct", "--network=isolated"} {
		result = site.OK("verify", "--boot", flag, "-o", "json")
		expect(site, result, verify.Passed, "address")
		expect(site, result, verify.Skipped, "floating IP")
	}
}

// stalls repeats a trial with a short timeout until it fails at the check. A busy machine may time out before that.
func stalls(site *harness.Site, check, phrase string) (result harness.Result) {
	site.Eventually(check+" fails with "+phrase, func() bool {
		result = site.Fails("verify", "--boot", "--timeout=2s", "-o", "json")
		return outcomes(site, result)[check] == verify.Failed && strings.Contains(result.Stdout, phrase)
	})
	return result
}

func verifyNeedsTheNetwork(site *harness.Site) {
	defer leavesNothing(site)()
	breaks(site, "dhcp")
	expect(site, stalls(site, "address", "udhcpc: broadcasting discover"), verify.Passed, "boot", "clean-up")
	breaks(site, "floating-ips")
	expect(site, stalls(site, "floating IP", "no answer from port 22: timed out"), verify.Passed, "address", "clean-up")
	breaks(site, "console")
	expect(site, site.OK("verify", "--boot", "-o", "json"), verify.Passed, "address", "floating IP")
}

func verifyIsInterrupted(site *harness.Site) {
	defer leavesNothing(site)()
	breaks(site, "dhcp")
	run := site.Start("verify", "--boot")
	site.Eventually("the floating IP exists", func() bool { return strings.Contains(get(site, neutron+"floatingips"), "stackctl-verify") })
	if servers := get(site, nova+"servers"); !strings.Contains(servers, `"config_drive":true`) {
		site.T.Errorf("no config drive: %s", servers)
	}
	site.Check(run.Process.Signal(os.Interrupt))
	if result := run.Wait(); result.Code != 130 {
		site.T.Errorf("exit %d\n%s", result.Code, result.Text())
	}
}

func verifyCannotDelete(site *harness.Site) {
	defer leavesNothing(site)()
	breaks(site, "server-deletion")
	result := site.Fails("verify", "--boot", "-o", "json")
	site.Says(result, "its status is ERROR: Neutron could not delete the port", "deletion of network stackctl-verify")
	expect(site, result, verify.Passed, "boot", "address", "floating IP")
	expect(site, result, verify.Failed, "clean-up")
	breaks(site, "")
	site.OK("verify", "--boot")
}

func verifyFails(site *harness.Site) {
	site.Says(site.Fails("verify", "--image", "cirros"), "need --boot")
	site.Says(site.Fails("verify", "--boot", "--image", "absent"), "image absent: does not exist")

	ingress := func(name string) kube.Ref {
		return kube.Ref{APIVersion: "networking.k8s.io/v1", Kind: "Ingress", Namespace: "openstack", Name: name}
	}
	site.Edit(ingress("network"), `{"spec": {"ingressClassName": "another"}}`)
	site.Edit(kube.Ref{APIVersion: "v1", Kind: "Service", Namespace: "openstack", Name: "nova-novncproxy"},
		`{"spec": {"selector": {"component": "absent"}}}`)
	result := site.Fails("verify", "-o", "json")
	site.Says(result, "does not serve it", "certificate is valid for ingress.local", "503 Service Unavailable")
	expect(site, result, verify.Failed, "https network.cloud.example.test", "https vnc.cloud.example.test")
	expect(site, result, verify.Passed, "https compute.cloud.example.test")

	site.Config(cloudConfig + "  ingress-nginx: {enabled: false}\n")
	site.Says(site.OK("verify"), "not tried: the stage ingress-nginx is off")

	site.Delete(ingress("identity"))
	site.Edit(kube.Ref{APIVersion: "v1", Kind: "Service", Namespace: "openstack", Name: "glance-api"}, `{"spec": {"ports": [{"port": 1}]}}`)
	site.Says(site.Fails("verify"), "no Ingress serves identity.cloud.example.test", "openstack/glance-api:9292", "checks failed")
}
