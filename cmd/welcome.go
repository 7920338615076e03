package cmd

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/ui"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

// sayNextSteps is the last words of up.
func (a *app) sayNextSteps(ctx context.Context, command *cobra.Command, timeline ui.Timeline, failure error) {
	throwAway, _ := command.Flags().GetBool("sandbox")
	next := func(verb string) string { return a.invocation(verb, throwAway) }
	switch {
	case throwAway && failure == nil:
		a.say("The rehearsal passed, and its sandbox is gone. Next, for real: %s", next("up"))
	case throwAway:
	case failure != nil:
		a.say("Next: %s", next("diagnose"))
	default:
		welcome := a.welcome(ctx, timeline.Eventful())
		welcome.Credentials = next("credentials")
		if len(welcome.Hosts) > 0 {
			a.say("%s", strings.TrimSuffix(welcome.String(), "\n"))
		}
		if timeline.Eventful() && welcome.Hosts["identity"] != "" {
			a.say("Next: %s", next("verify"))
		}
	}
}

// invocation is another command with the flags that chose this config and, unless it was thrown away, this cluster.
func (a *app) invocation(verb string, throwAway bool) string {
	words := []string{"stackctl", verb}
	for _, file := range a.configs {
		words = append(words, "-f", file)
	}
	for _, flag := range [][2]string{{"--kubeconfig", a.kubeconfig}, {"--context", a.context}} {
		if flag[1] != "" && !throwAway {
			words = append(words, flag[:]...)
		}
	}
	if a.bundle != "" {
		words = append(words, "--bundle", a.bundle)
	}
	if a.standIns && !throwAway {
		words = append(words, "--stand-ins")
	}
	return shellescape.QuoteCommand(words)
}

// welcome finds the public names that the config's stages serve.
// The run has succeeded, so what cannot be read is left out.
func (a *app) welcome(ctx context.Context, askDNS bool) ui.Welcome {
	if a.session == nil || a.stack.Config.Domain == "" {
		return ui.Welcome{}
	}
	env := a.session.Env()
	cfg := env.Config
	welcome := ui.Welcome{Hosts: map[string]string{}, Domain: cfg.Domain}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	ingresses, err := env.Cluster.Core.NetworkingV1().Ingresses("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return welcome
	}
	keys := atmosphere.HostnameKeys()
	for i, name := range atmosphere.PublicNames(cfg) {
		if slices.ContainsFunc(ingresses.Items, func(ingress networkingv1.Ingress) bool {
			ref := kube.Ref{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"}
			ref.Namespace, ref.Name = ingress.Namespace, ingress.Name
			serves := func(rule networkingv1.IngressRule) bool { return rule.Host == name }
			return slices.ContainsFunc(ingress.Spec.Rules, serves) && a.session.Installed(ref)
		}) {
			welcome.Hosts[keys[i]] = name
		}
	}
	access, err := atmosphere.AdminAccess(cfg, env.Secrets)
	if err != nil {
		return ui.Welcome{}
	}
	welcome.User = access.Username
	// ingress-nginx listens on the controllers' own addresses.
	first := slices.IndexFunc(env.Facts.Nodes, func(node spec.Node) bool { return node.Controller })
	if first >= 0 && askDNS && !a.rehearsing {
		welcome.Address = cmp.Or(cfg.Network.VIP, env.Facts.Nodes[first].Address)
		welcome.Resolve(ctx, net.DefaultResolver.LookupHost)
	}
	return welcome
}
