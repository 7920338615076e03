package controlplane

import (
	"maps"
	"slices"
	"strings"
)

// controllerFlags run only the controllers that an install depends on. Neither program opens a port.
func controllerFlags() map[string][]string {
	common := []string{
		"--kubeconfig=controllers.conf", "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=2000", "--kube-api-burst=4000",
	}
	controllers := []string{
		"deployment", "replicaset", "statefulset", "daemonset", "job", "ttl-after-finished",
		"endpoint", "endpointslice", "endpointslicemirroring",
		"namespace", "garbagecollector", "serviceaccount", "serviceaccount-token", "root-ca-cert-publisher",
		"persistentvolume-binder", "pvc-protection", "pv-protection", "clusterrole-aggregation",
	}
	return map[string][]string{
		Scheduler: common,
		ControllerManager: slices.Concat(common, []string{
			"--controllers=" + strings.Join(controllers, ","),
			"--root-ca-file=ca.crt",
			"--service-account-private-key-file=service-accounts.key",
		}),
	}
}

func (c *ControlPlane) startControllers() error {
	if err := c.writeKubeconfig(c.path("controllers.conf"), controllersUser); err != nil {
		return err
	}
	flags := controllerFlags()
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if c.options.Programs[name] == "" {
			continue
		}
		p, err := c.run(name, flags[name]...)
		if err != nil {
			return err
		}
		c.controllers = append(c.controllers, p)
	}
	return nil
}

// Failure reports a controller manager or scheduler that has exited.
func (c *ControlPlane) Failure() error {
	for _, p := range c.controllers {
		if err := p.failure(); err != nil {
			return err
		}
	}
	return nil
}
