package e2e

import (
	"fmt"

	"helm.sh/helm/v3/pkg/action"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/stackctl/stackctl/test/harness"
)

// helmFor returns Helm's own machinery, as the helm command sets it up.
func helmFor(site *harness.Site, namespace string) *action.Configuration {
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.Namespace, flags.CacheDir = &site.Box.Kubeconfig, &namespace, new(site.T.TempDir())
	var helm action.Configuration
	site.Check(helm.Init(flags, namespace, "secret", func(string, ...any) {}))
	return &helm
}

// helmHistory lists a release's revisions as Helm reads them.
func helmHistory(site *harness.Site, namespace, name string) (history string) {
	helm := helmFor(site, namespace)
	revisions, err := action.NewHistory(helm).Run(name)
	site.Check(err)
	for _, revision := range revisions {
		history += fmt.Sprintf(" %d:%s", revision.Version, revision.Info.Status)
	}
	return history
}
