package node

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
)

func TestAClusterIsCreatedOnlyWhereNoControllerHasOne(t *testing.T) {
	for want, arrange := range map[string]func(m []*machine){
		"node1 create, node2 join, node3 join": func([]*machine) {},
		"node1 join, node3 join":               func(m []*machine) { afterKubeadm(m[1], "init", "ca", true) },
		"node1 join, node2 resume, node3 join": func(m []*machine) { afterKubeadm(m[1], "init", "ca", false) },
	} {
		f := bareFleet(threeNodes, "")
		arrange(f.machines)
		var got []string
		for _, m := range f.machines {
			for _, list := range []func(*machine) []change{f.initChanges, f.joinChanges(true), f.joinChanges(false)} {
				if changes := list(m); len(changes) > 0 {
					got = append(got, m.Name+" "+strings.Fields(changes[len(changes)-1].summary)[0])
				}
			}
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestResetLeavesSomeoneElsesKubernetesAlone(t *testing.T) {
	f := bareFleet(oneNode, "== paths\n"+etcdData+"\n"+adminConf)
	if changes := append(releaseVolumes(f.machines[0]), f.reset(true)(f.machines[0])...); len(changes) > 0 {
		t.Error(summaries(changes))
	}
}

func TestOnlyAControllerIsGivenTheKeyToTheCertificates(t *testing.T) {
	const printed = "kubeadm join 10.0.2.100:6443 --token abc.def --discovery-token-ca-cert-hash sha256:01 \n[upload-certs] Using certificate key:\nf00d\n"
	machines, invited := bareFleet(threeNodes, "").machines, must(parseInvitation(printed, true))
	expectMentions(t, must(joinConfig(machines[1], invited)), "certificateKey: f00d", "apiServerEndpoint: 10.0.2.100:6443", "token: abc.def", "- sha256:01", "taints: []",
		"- DirAvailable--var-lib-etcd")
	if compute := must(joinConfig(machines[2], invited)); strings.Contains(compute, "f00d") {
		t.Error(compute)
	}
	expectMentions(t, must(initConfig(machines[0])), "controlPlaneEndpoint: 10.0.2.100:6443", "maxPods: 250", "serializeImagePulls: false",
		"- DirAvailable--var-lib-etcd")
}

func TestEachNodeGetsItsOwnResolvers(t *testing.T) {
	for units, named := range map[string]bool{"": true, "== units\nsystemd-resolved.service loaded\n": false} {
		if joining := must(joinConfig(bareFleet(threeNodes, units).machines[2], invitation{})); strings.Contains(joining, "value: /etc/resolv.conf") != named {
			t.Errorf("with %q:\n%s", units, joining)
		}
	}
}

func TestTheLineInHostsKeepsTheFullName(t *testing.T) {
	for answer, want := range map[string]string{
		"10.0.2.15 STREAM node1.example.test\n10.0.2.15 DGRAM": "10.0.2.15 node1.example.test node1",
		"127.0.0.2 STREAM node1":                               "10.0.2.15 node1",
		"127.0.0.1 STREAM localhost":                           "10.0.2.15 node1",
	} {
		if got := bareFleet(oneNode, "== canonical\n"+answer).machines[0].hostsLine(); got != want {
			t.Errorf("%s: got %q, want %q", answer, got, want)
		}
	}
}

func TestKubeVIPHasSuperAdminOnlyOnTheFirstNodeAndOnlyDuringInit(t *testing.T) {
	// Why: until kubeadm binds admin.conf's group, it may not even read kube-vip's Lease.
	cluster := sandboxtest.Start(t, sandbox.Options{Bare: true})
	for group, forbidden := range map[string]bool{"kubeadm:cluster-admins": true, "system:masters": false} {
		as := rest.CopyConfig(cluster.Config)
		as.Impersonate = rest.ImpersonationConfig{UserName: "kube-vip", Groups: []string{group}}
		_, err := must(kubernetes.NewForConfig(as)).CoordinationV1().Leases("kube-system").Get(t.Context(), "plndr-cp-lock", metav1.GetOptions{})
		if apierrors.IsForbidden(err) != forbidden || apierrors.IsNotFound(err) == forbidden {
			t.Errorf("as %s: %v", group, err)
		}
	}

	f := bareFleet(threeNodes, "")
	first, second, compute := f.machines[0], f.machines[1], f.machines[2]
	expectMentions(t, summaries(f.initChanges(first)), "with "+superAdminConf+"\ncreate")
	expectMentions(t, vipPart(first, superAdminConf).files[0].content, "path: "+superAdminConf, "value: eth0")
	asIfApplied(&first.survey, vipPart(first, superAdminConf))
	afterKubeadm(first, "init", "ca", true)
	for _, m := range []*machine{first, second} {
		later := vipParts(m)[0]
		if len(f.initChanges(m)) > 0 || len(later.changes(&m.survey)) == 0 || strings.Contains(later.files[0].content, "super-admin") {
			t.Errorf("%s does not end up with admin.conf", m.Name)
		}
	}
	if !vipParts(compute)[0].unwanted {
		t.Error("a compute runs kube-vip")
	}
}

func TestOnlyOurOwnKubeconfigIsReplacedOrRemoved(t *testing.T) {
	kubeconfig := func(authority, user string) string {
		return fmt.Sprintf("current-context: a\ncontexts: [{name: a, context: {cluster: c, user: %s}}]\nclusters: [{name: c, cluster: {certificate-authority-data: %s}}]\n",
			user, base64.StdEncoding.EncodeToString([]byte(authority)))
	}
	for name, c := range map[string]struct {
		content                   string
		written, refused, removed bool
	}{
		"empty":                     {"", true, false, false},
		"ours":                      {header + kubeconfig("ca", "admin"), false, false, true},
		"ours, from before renewal": {header + kubeconfig("ca", "old"), true, false, true},
		"the user's own":            {kubeconfig("ca", "me"), false, false, false},
		"of another of our clouds":  {header + kubeconfig("another", "admin"), false, true, false},
		"no kubeconfig at all":      {"notes", false, true, false},
	} {
		f := bareFleet(oneNode, "")
		afterKubeadm(f.machines[0], "init", "ca", true)
		f.machines[0].hashes[adminConf] = hash([]byte(kubeconfig("ca", "admin")))
		f.options.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
		must(0, os.WriteFile(f.options.Kubeconfig, []byte(c.content), 0o600))

		pending, refusal := f.pendingKubeconfig(t.Context(), nil)
		must(0, f.removeKubeconfig(t.Context(), nil))
		_, gone := os.Stat(f.options.Kubeconfig)
		if len(pending) > 0 != c.written || refusal != nil != c.refused || gone != nil != c.removed {
			t.Errorf("%s: pending %q, refusal %v, removed %t", name, pending, refusal, gone != nil)
		}
	}
}
