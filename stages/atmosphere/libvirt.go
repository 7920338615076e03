package atmosphere

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// guestsRemain is true because libvirtd starts guests outside its pod, so that they outlive it.
const guestsRemain = `Nova's guests, if it had any, still run on the compute nodes. Their disks are there too,
or in Ceph's pools. A Nova with a new database refuses a node that has guests.
To end them, as root on each compute node:
  rm -rf /etc/libvirt/qemu /var/lib/libvirt /var/lib/nova && reboot`

func (c *catalogue) libvirt() service {
	authorities := openStackObjects("authorities", func(*spec.Env) ([]*unstructured.Unstructured, error) {
		return append(authority("libvirt-api", "libvirt"), authority("libvirt-vnc", "libvirt")...), nil
	})
	authorities.Wait = issuersReady("libvirt-api", "libvirt-vnc")
	switchAgent := "neutron"
	if c.cfg.Network.Backend == config.OVN {
		switchAgent = "ovn"
	}
	return service{
		name: "libvirt", summary: "Hypervisor on each compute node", estimate: 45 * time.Second,
		uses:   append(c.cephIfAny(), switchAgent),
		images: "dep_check kubectl ceph_config_helper libvirt libvirt_exporter libvirt_tls_sidecar",
		values: func(*spec.Env) (config.Values, error) {
			return nested(c.hypervisorValues()), nil
		},
		slowProbes: []container{{"libvirt-libvirt", 1}, {"libvirt-libvirt", 2}},
		before:     []spec.Step{needing(authorities, "cert-manager", "cluster-issuer")},
	}
}

// hypervisorValues are the flat values on which libvirt and Nova must agree.
func (c *catalogue) hypervisorValues() config.Values {
	return config.Values{
		"network.backend":   []any{string(c.cfg.Network.Backend)},
		"conf.ceph.enabled": !c.cfg.Storage.None,
	}
}

// authority is an Issuer with a private authority of its own, which is kept in the Secret NAME-ca.
func authority(name, commonName string) []*unstructured.Unstructured {
	return []*unstructured.Unstructured{
		caCertificate(openStackNamespace, name+"-ca", commonName, name+"-ca", nil),
		caIssuer(openStackNamespace, name, name+"-ca"),
	}
}

func issuersReady(names ...string) []wait.Target {
	var targets []wait.Target
	for _, name := range names {
		targets = append(targets, wait.Condition("issuers.cert-manager.io", openStackNamespace, name, "Ready"))
	}
	return targets
}
