package atmosphere

import (
	"fmt"
	"strings"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) nova() service {
	return service{
		name: "nova", summary: "Compute", estimate: 4 * time.Minute,
		uses: append(c.cephIfAny(), "glance", "placement", "libvirt", "neutron"),
		endpoints: apiEndpoints + "oslo_db_api oslo_db_cell0 compute compute_metadata compute_novnc_proxy " +
			"image volumev3 placement network baremetal",
		images: identityImages + "bootstrap rabbit_init nova_api nova_db_sync nova_conductor nova_scheduler " +
			"nova_compute nova_compute_ironic nova_compute_ssh nova_cell_setup nova_cell_setup_init nova_storage_init " +
			"nova_novncproxy nova_novncproxy_assets nova_spiceproxy nova_spiceproxy_assets " +
			"nova_service_cleaner nova_archive_deleted_rows",
		chartNeeds: []string{"cert-manager"}, // for the console proxy's Certificate
		values:     c.novaValues,
		slowProbes: []container{
			{"nova-api-osapi", 0}, {"nova-api-metadata", 0},
			{"nova-conductor", 0}, {"nova-scheduler", 0}, {"nova-novncproxy", 0},
		},
		rpcProbes: []container{{"nova-compute", 0}, {"nova-conductor", 0}, {"nova-scheduler", 0}},
		after:     []spec.Step{c.novaFlavors()},
		remains:   guestsRemain,
	}
}

func (c *catalogue) novaValues(env *spec.Env) (config.Values, error) {
	emulated, err := c.emulated(env)
	if err != nil {
		return nil, err
	}
	private, public := env.Secrets.SSHKey("nova_ssh_key")
	values := c.hypervisorValues()
	values["network.ssh.private_key"] = strings.TrimSpace(private) + "\n" // OpenSSH refuses a key without it
	values["network.ssh.public_key"] = strings.TrimSpace(public)
	values["conf.nova.neutron.metadata_proxy_shared_secret"] = metadataSecret(env)
	if emulated {
		values["conf.nova.libvirt.virt_type"] = "qemu"
		values["conf.nova.libvirt.cpu_mode"] = "none" // an emulator has no host processor to copy
	}
	return nested(values), nil
}

// emulated says whether guests run without KVM: by the user's choice, or else because no compute node has it.
func (c *catalogue) emulated(env *spec.Env) (bool, error) {
	if choice := c.cfg.Host.Hypervisor; choice != "" {
		return choice == config.HypervisorQEMU, nil
	}
	var without []string
	someHaveKVM := false
	for _, node := range env.Facts.Nodes {
		if node.Compute && node.NoKVM {
			without = append(without, node.Name)
		} else if node.Compute {
			someHaveKVM = true
		}
	}
	if someHaveKVM && len(without) > 0 {
		return false, fmt.Errorf("some compute nodes have KVM, but not %s: "+
			"turn on virtualisation there and remove the node label %s, "+
			"or set host.hypervisor to qemu to emulate on every node", strings.Join(without, ", "), spec.NoKVMLabel)
	}
	return len(without) > 0, nil
}
