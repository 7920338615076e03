package faults

import (
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func wrongCluster(r rig) {
	other := harness.New(r.T, sandbox.Options{Bare: true})
	both, err := clientcmd.LoadFromFile(r.Kubeconfig(r.Site, r.Box.Config.BearerToken))
	r.Check(err)
	second, err := clientcmd.LoadFromFile(other.Box.Kubeconfig)
	r.Check(err)
	both.Clusters["sandbox"], both.AuthInfos["sandbox"], both.Contexts["sandbox"] = second.Clusters["sandbox"], second.AuthInfos["sandbox"], second.Contexts["sandbox"]
	kubeconfig := filepath.Join(r.Dir, "kubeconfig")
	use := func(context string) {
		both.CurrentContext = context
		r.Check(clientcmd.WriteToFile(*both, kubeconfig))
	}
	r.Env = []string{"KUBECONFIG=" + kubeconfig}
	r.migration("target")
	r.stages("", "target")
	r.Write("pinned.yaml", "domain: one.example.test\ncluster: {uid: "+r.UID(kube.Core("Namespace", "", "kube-system"))+"}")
	r.Write("moved.yaml", "domain: two.example.test")
	with := func(file string, args ...string) []string { return append(args, "-f", "stackctl.yaml", "-f", file) }

	other.WritesNothing(func() {
		use("proxy")
		process := r.Start(with("pinned.yaml", "up")...)
		r.awaitPod("target", "b-sync")
		use("sandbox")
		r.letGo("target")
		r.exits(0, process)
		r.OK(with("pinned.yaml", "up", "--context", "proxy")...)
		r.Says(r.Fails("up", "--context", "gone"), "gone")
		for _, command := range [][]string{{"up"}, {"plan"}, {"upgrade", "target"}, {"down"}} {
			r.Says(r.Fails(with("pinned.yaml", command...)...), "wrong cluster: cluster.uid")
		}
		use("")
		r.Says(r.Fails("up"), "no cluster is selected")

		// Another cluster now answers at the same address.
		both.AuthInfos["proxy"] = both.AuthInfos["sandbox"]
		r.Inject(instead(harness.NewProxy(other).Server))
		use("proxy")
		r.Says(r.Fails(with("pinned.yaml", "up")...), "wrong cluster: cluster.uid")
	})

	r.Env = []string{"KUBECONFIG=" + r.Box.Kubeconfig}
	r.WritesNothing(func() {
		for _, command := range [][]string{{"up"}, {"reinstall", "target"}, {"down"}} {
			r.Says(r.Fails(with("moved.yaml", command...)...), "wrong cluster", "one.example.test", "--change-domain")
		}
	})
	r.OK(with("moved.yaml", "up", "--change-domain")...)
	r.Says(r.Fails(with("pinned.yaml", "up")...), "two.example.test")
}
