package atmosphere

import (
	"slices"

	"github.com/hashicorp/go-multierror"

	"github.com/stackctl/stackctl/config"
)

// Enabled says whether the config leaves a stage of the catalogue on.
func Enabled(cfg *config.Stack, name string) bool { return (&catalogue{cfg: cfg}).enabled(name) }

// enabled says whether a stage is part of this stack.
func (c *catalogue) enabled(name string) bool {
	if c.ruledOut(name) != "" {
		return false
	}
	if choice := c.cfg.Stages[name].Enabled; choice != nil {
		return *choice
	}
	return c.offByDefault(name) == ""
}

// turnedOn says that the user asked for a stage by name.
func (c *catalogue) turnedOn(name string) bool {
	choice := c.cfg.Stages[name].Enabled
	return choice != nil && *choice
}

// ifEnabled keeps the stages that are on. It declares optional edges.
func (c *catalogue) ifEnabled(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.enabled(name) })
}

// replaced says that a stage is off because something outside stackctl does its job, so edges to it are dropped.
func (c *catalogue) replaced(name string) bool {
	switch name {
	case "node-labels", "cilium":
		return !c.enabled(name)
	case "percona", "percona-operator", "rabbitmq-operator", "csi", "orc":
		return c.ruledOut(name) != ""
	}
	return false
}

// ruledOut names the setting that leaves no place for a stage, if there is one.
func (c *catalogue) ruledOut(name string) string {
	among := func(names ...string) bool { return slices.Contains(names, name) }
	cfg := c.cfg
	switch {
	case among("percona", "percona-operator") && cfg.Database.Existing != nil:
		return "database.existing is set"
	case among("rabbitmq-operator") && cfg.RabbitMQ.Existing != nil:
		return "rabbitmq.existing is set"
	case among("csi") && cfg.Storage.Claims.Driver == config.ClaimsExisting:
		return "storage.claims names an existing class"
	case among("rook-ceph", "ceph", "object-store") && cfg.Storage.None:
		return "storage.none is set"
	case among("orc") && c.clusterAPIRelease().bundlesORC() && c.enabled("cluster-api"):
		return "this version of cluster-api brings its own Image controller"
	case among("keepalived") && cfg.Network.VIP == "":
		return "network.vip is not set"
	case among("certificates") && (!c.enabled("cluster-issuer") || !c.enabled("ingress-nginx")):
		return "cluster-issuer or ingress-nginx is off"
	case among("ovn") && cfg.Network.Backend != config.OVN:
		return "network.backend is not ovn"
	case among("neutron-coredns") && cfg.Network.Backend == config.OVN && cfg.Network.Gateway == "":
		return "network.backend is ovn, and the node is not the guests' gateway"
	}
	return ""
}

// offByDefault says why a stage is off unless the user turns it on.
func (c *catalogue) offByDefault(name string) string {
	// Even a lone built-in stage selects nodes by their labels.
	if c.cfg.Profile == config.ProfileNone && (name != "node-labels" || !slices.ContainsFunc(Names(), c.turnedOn)) {
		return "the profile is none"
	}
	switch name {
	case "designate", "ironic":
		return "that is its default"
	case "cinder", "staffeln", "octavia", "manila": // the last two boot from volumes
		if c.cfg.Storage.None {
			return "storage.none is set"
		}
	}
	return ""
}

// whyOff completes "is off" for a stage that the user did not turn off by name.
func (c *catalogue) whyOff(name string) string {
	if reason := c.ruledOut(name); reason != "" {
		return " because " + reason
	}
	if c.cfg.Stages[name].Enabled == nil {
		return " because " + c.offByDefault(name)
	}
	return ""
}

// checkChoices refuses settings under stages that would have no effect.
func (c *catalogue) checkChoices() error {
	var problems *multierror.Error
	for _, name := range Names() {
		if reason := c.ruledOut(name); reason != "" && c.turnedOn(name) {
			problems = multierror.Append(problems, c.cfg.Problem("stages."+name, "cannot be enabled because %s", reason))
		}
		problems = multierror.Append(problems, c.checkVersion(name))
	}
	return problems.ErrorOrNil()
}

// replicas is n under the ha profile and 1 otherwise.
func (c *catalogue) replicas(n int64) int64 {
	if c.ha() {
		return n
	}
	return 1
}

func (c *catalogue) ha() bool { return c.cfg.Profile == config.ProfileHA }
