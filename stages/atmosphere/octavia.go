package atmosphere

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

func (c *catalogue) octavia() service {
	keys := openStackObjects("keys", func(*spec.Env) ([]*unstructured.Unstructured, error) { return octaviaKeys(), nil })
	keys.Wait = append(issuersReady("octavia-server", "octavia-client"),
		wait.Condition("sshkeys.secretgen.k14s.io", openStackNamespace, amphoraKeyName, "ReconcileSucceeded"))
	return service{
		name: "octavia", summary: "Load balancers", estimate: 3 * time.Minute,
		uses:      []string{"valkey"},
		endpoints: apiEndpoints + "oslo_db_persistence load_balancer network",
		images: identityImages + "bootstrap rabbit_init openvswitch_vswitchd octavia_api octavia_db_sync octavia_worker " +
			"octavia_housekeeping octavia_health_manager octavia_health_manager_init",
		values: c.octaviaValues,
		before: []spec.Step{
			needing(keys, "cert-manager", "cluster-issuer", "secretgen"),
			c.octaviaResources(),
		},
		after: []spec.Step{c.impliedRoles("octavia")},
	}
}

// octaviaKeys are the authorities with which amphorae and controllers know each other, and the amphorae's SSH key.
func octaviaKeys() []*unstructured.Unstructured {
	client := certificate(openStackNamespace, "octavia-client-certs", config.Values{
		"commonName": "octavia-client", "secretName": "octavia-client-certs",
		"duration": "87600h0m0s", "renewBefore": "720h0m0s",
		"privateKey":              config.Values{"algorithm": "ECDSA", "size": int64(256)},
		"issuerRef":               issuerRef("Issuer", "octavia-client"),
		"additionalOutputFormats": []any{config.Values{"type": "CombinedPEM"}},
	})
	sshKey := object("secretgen.k14s.io/v1alpha1", "SSHKey", openStackNamespace, amphoraKeyName, nested(config.Values{
		"spec.secretTemplate.type": "Opaque",
		"spec.secretTemplate.stringData": config.Values{
			"id_rsa": "$(privateKey)", "id_rsa.pub": "$(authorizedKey)",
			// Amphorae come and go, each with a new host key on a reused address.
			"config": "User ubuntu\nUserKnownHostsFile /dev/null\nStrictHostKeyChecking no\n",
		},
	}))
	return slices.Concat(authority("octavia-server", "octavia-server"), authority("octavia-client", "octavia-client"),
		[]*unstructured.Unstructured{client, sshKey})
}

func (c *catalogue) octaviaValues(env *spec.Env) (config.Values, error) {
	var certificates mounts
	for _, volume := range []struct{ name, secret, directory string }{
		{"octavia-server-ca", "octavia-server-ca", "server"},
		{"octavia-client-certs", "octavia-client-certs", "client"},
		{"octavia-jobboard-default-ca", "valkey-server-certs", "jobboard-default"},
		{"octavia-jobboard-sentinel-ca", "valkey-server-certs", "jobboard-sentinel"},
	} {
		certificates = certificates.add(volume.name, secretVolume(volume.secret),
			config.Values{"mountPath": "/etc/octavia/certs/" + volume.directory})
	}
	keyVolume := nested(config.Values{"secret.secretName": amphoraKeyName, "secret.defaultMode": int64(0o444)})
	worker := certificates.add(amphoraKeyName, keyVolume,
		config.Values{"mountPath": "/var/lib/octavia/.ssh", "readOnly": true})
	output := func(key string) string { return env.Output("octavia", key).Text }
	return nested(config.Values{
		"pod.mounts": config.Merge(worker.in("octavia_worker"),
			certificates.in("octavia_api", "octavia_housekeeping", "octavia_health_manager")),
		"conf.octavia.controller_worker": config.Values{
			"amp_boot_network_list": output(octaviaNetworkOutput),
			"amp_flavor_id":         output(octaviaFlavorOutput),
			"amp_image_owner_id":    output(octaviaImageOwnerOutput),
			"amp_secgroup_list":     output(octaviaSecurityGroupOutput),
			"amp_ssh_key_name":      amphoraKeyName,
		},
		"conf.octavia.health_manager": config.Values{
			"controller_ip_port_list": output(octaviaControllersOutput),
			"heartbeat_key":           env.Secrets.Password("octavia_heartbeat_key"),
		},
	}), nil
}
