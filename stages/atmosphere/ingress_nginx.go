package atmosphere

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
)

const ingressService = "ingress-nginx-controller.ingress-nginx.svc.cluster.local"

func (c *catalogue) ingressNginxStage() spec.Stage {
	image := func(key string) config.Values {
		ref := parseImage(c.image(key))
		return c.withPullPolicy(config.Values{"registry": ref.registry, "image": ref.path, "tag": ref.pinnedTag()})
	}
	return spec.Stage{
		Name: "ingress-nginx", Summary: "HTTPS entry point on the controllers", Estimate: 40 * time.Second,
		Steps: []spec.Step{
			editStep("public-names", "resolve the public names inside the cluster", c.missingPublicNames),
			releaseStep("ingress-nginx", "ingress-nginx", fixedLayers(
				valueAt("controller.image", image("ingress_nginx_controller")),
				valueAt("controller.admissionWebhooks.patch.image", image("ingress_nginx_kube_webhook_certgen")),
				valueAt("defaultBackend.image", image("ingress_nginx_default_backend")),
			)),
		},
	}
}

// missingPublicNames has CoreDNS answer the public names with the ingress controller's Service,
// so that pods need neither outside DNS nor the VIP, which comes up last.
func (c *catalogue) missingPublicNames(ctx context.Context, env *spec.Env) ([]clusterEdit, error) {
	configMaps := env.Cluster.Core.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	live, err := configMaps.Get(ctx, "coredns", metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("read configmap kube-system/coredns: %w", err)
	}
	corefile, ok := withPublicNames(live.Data["Corefile"], c.servedHostnames())
	if !ok {
		env.Notice("found no CoreDNS configuration to extend in kube-system/coredns: " +
			"pods need outside DNS for the public names")
		return nil, nil
	}
	if corefile == live.Data["Corefile"] {
		return nil, nil
	}
	update := func(ctx context.Context) error {
		live.Data["Corefile"] = corefile
		_, err := configMaps.Update(ctx, live, metav1.UpdateOptions{FieldManager: kube.GuestManager})
		return err
	}
	return []clusterEdit{{summary: "point the public names at ingress-nginx in CoreDNS", apply: update}}, nil
}

// withPublicNames replaces our rewrite rules, which go before the kubernetes plugin that answers them.
// They are known by their target, because kubeadm drops comments when it upgrades a Corefile.
func withPublicNames(corefile string, names []string) (string, bool) {
	lines := slices.DeleteFunc(strings.Split(corefile, "\n"), func(line string) bool {
		words := strings.Fields(line)
		return len(words) == 5 && slices.Equal(words[:3], []string{"rewrite", "name", "exact"}) && words[4] == ingressService
	})
	plugin := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "kubernetes ")
	})
	if plugin < 0 {
		return "", false
	}
	indent, _, _ := strings.Cut(lines[plugin], "kubernetes")
	var rules []string
	for _, name := range names {
		rules = append(rules, indent+"rewrite name exact "+name+" "+ingressService)
	}
	return strings.Join(slices.Insert(lines, plugin, rules...), "\n"), true
}
