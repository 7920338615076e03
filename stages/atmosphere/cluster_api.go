package atmosphere

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
)

// clusterAPIRelease pairs a version of the core and kubeadm providers with the OpenStack provider built for it.
type clusterAPIRelease struct{ core, openStack string }

// clusterAPIReleases are those of the pinned source, the default first.
func clusterAPIReleases() []clusterAPIRelease {
	return []clusterAPIRelease{
		{"v1.13.2", "v0.14.4"}, {"v1.10.5", "v0.12.7"}, {"v1.9.6", "v0.11.6"}, {"v1.8.4", "v0.11.2"},
		{"v1.6.0", "v0.9.0"}, {"v1.5.1", "v0.8.0"}, {"v1.4.4", "v0.7.1"}, {"v1.3.2", "v0.7.0"},
	}
}

func (c *catalogue) clusterAPIRelease() clusterAPIRelease {
	return clusterAPIReleases()[slices.Index(Versions("cluster-api"), c.version("cluster-api"))]
}

// bundlesORC is true of the one series that shipped the Image CRD and its controller itself.
func (r clusterAPIRelease) bundlesORC() bool { return strings.HasPrefix(r.openStack, "v0.11.") }

func (r clusterAPIRelease) needsORC() bool {
	return version.MustParse(r.openStack).AtLeast(version.MajorMinor(0, 12))
}

func (c *catalogue) clusterAPIStage() spec.Stage {
	release := c.clusterAPIRelease()
	providers := builtStep("providers", "", c.clusterAPIObjects)
	var images []string
	for _, provider := range release.providers() {
		images = append(images, provider.imageKey)
	}
	providers.Manifests.Inputs = c.imageInputs(images...)
	providers.Version, providers.Installed = release.core, installedClusterAPI
	providers.CheckUpgrade = release.checkUpgrade

	stage := spec.Stage{
		Name: "cluster-api", Summary: "Cluster API with the kubeadm and OpenStack providers",
		Needs: []string{"cert-manager"}, Manages: cloudAPIs(), Estimate: 50 * time.Second, Steps: []spec.Step{providers},
	}
	if release.needsORC() {
		stage.Needs = append(stage.Needs, "orc")
	}
	return stage
}

// checkUpgrade applies clusterctl's limit of three minor versions, and names the release to pass through.
func (r clusterAPIRelease) checkUpgrade(from string) error {
	installed, err := version.Parse(from)
	if err != nil {
		return fmt.Errorf("read the installed Cluster API version: %w", err)
	}
	reachable := func(release clusterAPIRelease) bool {
		return version.MustParse(release.core).Minor() <= installed.Minor()+3
	}
	if version.MustParse(r.core).LessThan(installed) {
		advice := "no pinned version is that new, so use a newer stackctl"
		for _, release := range clusterAPIReleases() {
			if version.MustParse(release.core).AtLeast(installed) {
				advice = "set stages.cluster-api.version to " + release.core
			}
		}
		return fmt.Errorf("cannot downgrade Cluster API from %s to %s: %s", from, r.core, advice)
	}
	if reachable(r) {
		return nil
	}
	advice := "no pinned version is near enough, so use clusterctl first"
	if next := slices.IndexFunc(clusterAPIReleases(), reachable); next >= 0 {
		advice = "first upgrade with stages.cluster-api.version: " + clusterAPIReleases()[next].core
	}
	return fmt.Errorf("cannot upgrade Cluster API from %s to %s, more than three minor versions at once: %s",
		from, r.core, advice)
}

// installedClusterAPI reads clusterctl's inventory, which also shows what clusterctl installed or upgraded.
func installedClusterAPI(ctx context.Context, env *spec.Env) (string, error) {
	core, err := env.Cluster.View().Whole(ctx, kube.Ref{
		APIVersion: clusterctlGroup + "/v1alpha3", Kind: "Provider", Namespace: "capi-system", Name: "cluster-api",
	})
	if err != nil || core == nil {
		return "", err
	}
	installed, _, _ := unstructured.NestedString(core.Object, "version")
	return installed, nil
}
