package importer

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
)

// home is where a running cloud keeps a secret.
type home struct {
	// release, or else secret, is its owner as NAMESPACE/NAME.
	release, secret string
	// path leads into the release's values, with * for any key, or is the Secret's key.
	path string
	// after, if set, is the word that it follows in the text found there.
	after string
	// vital says that with another value the cloud loses data, or access to it. up can set any other anew.
	vital bool
}

// secretHomes are keyed by Atmosphere's variable names.
func secretHomes() map[string]home {
	homes := map[string]home{
		"barbican_kek": {
			release: "openstack/barbican", path: "conf.barbican.simple_crypto_plugin.kek", vital: true,
		},
		"heat_auth_encryption_key": {release: "openstack/heat", path: "conf.heat.DEFAULT.auth_encryption_key", vital: true},
		"octavia_heartbeat_key": {
			release: "openstack/octavia", path: "conf.octavia.health_manager.heartbeat_key", vital: true,
		},
		"keycloak_admin_password": {release: "auth-system/keycloak", path: "auth.adminPassword", vital: true},
		"manila_ssh_key":          {secret: "openstack/manila-ssh-keys", path: "id_rsa", vital: true},

		"nova_ssh_key":               {secret: "openstack/nova-ssh", path: "private-key"},
		"keepalived_password":        {secret: "openstack/keepalived-etc", path: "keepalived.conf", after: "auth_pass"},
		"keycloak_database_password": {release: "auth-system/keycloak", path: "externalDatabase.password"},
		"keystone_keycloak_client_secret": {
			release: "openstack/keystone", path: "conf.ks_domains.*.keycloak.client_secret_key",
		},
		"keystone_oidc_crypto_passphrase": {
			release: "openstack/keystone", path: "conf.wsgi_keystone", after: "OIDCCryptoPassphrase",
		},

		"kube_prometheus_stack_grafana_admin_password": {
			release: "monitoring/kube-prometheus-stack", path: "grafana.adminPassword",
		},
		endpoints + "rgw_keystone_password": {secret: "openstack/rook-ceph-rgw-ceph-creds", path: "OS_PASSWORD"},
	}
	endpoint := func(name, release, path string) {
		homes[endpoints+name] = home{release: "openstack/" + release, path: "endpoints." + path}
	}
	endpoint("keystone_admin_password", "keystone", "identity.auth.admin.password")
	endpoint("memcached_secret_key", "keystone", "oslo_cache.auth.memcache_secret_key")
	endpoint("neutron_metadata_secret", "nova", "compute_metadata.secret")
	for _, user := range []string{"heat_trustee", "heat_stack_user"} {
		endpoint(user+"_keystone_password", "heat", "identity.auth."+user+".password")
	}
	const most = "barbican cinder designate glance heat ironic magnum manila neutron nova octavia "
	for _, kind := range []struct{ name, key, services string }{
		{"keystone", "identity", most + "placement"},
		{"mariadb", "oslo_db", most + "keystone placement horizon staffeln"},
		{"rabbitmq", "oslo_messaging", most + "keystone"},
	} {
		for _, service := range strings.Fields(kind.services) {
			endpoint(service+"_"+kind.name+"_password", service, kind.key+".auth."+service+".password")
		}
	}
	return homes
}

// liveSecrets has an entry for each secret whose owner exists. It is empty if the owner does not show the value.
func liveSecrets(ctx context.Context, client *kube.Client) (map[string]string, error) {
	found, owners := map[string]string{}, map[home]config.Values{}
	for name, at := range secretHomes() {
		owner := home{release: at.release, secret: at.secret}
		if _, known := owners[owner]; !known {
			content, err := owner.read(ctx, client)
			if err != nil {
				return nil, err
			}
			owners[owner] = content
		}
		if owners[owner] != nil {
			found[name] = at.valueIn(owners[owner])
		}
	}
	return found, nil
}

// read returns a release's values or a Secret's data, and nil if there is no such thing.
func (h home) read(ctx context.Context, client *kube.Client) (config.Values, error) {
	namespace, name, _ := strings.Cut(h.release+h.secret, "/")
	content := config.Values{}
	if h.secret != "" {
		data, err := client.SecretData(ctx, namespace, name)
		if kube.Absent(err) {
			return nil, nil
		}
		for key, value := range data {
			content[key] = string(value)
		}
		return content, err
	}
	history, err := charts.HistoryOf(ctx, client, namespace, name)
	if err != nil || len(history) == 0 {
		return nil, err
	}
	revision := cmp.Or(history.LastGood(), history.Latest())
	release, err := charts.Store{Cluster: client, Namespace: namespace, Name: name}.Read(ctx, revision.Number)
	if err != nil {
		return nil, err
	}
	maps.Copy(content, release.Values())
	return content, nil
}

func (h home) valueIn(content config.Values) string {
	path := []string{h.path}
	if h.release != "" {
		path = strings.Split(h.path, ".")
	}
	text := textAt(content, path)
	if h.after == "" {
		return text
	}
	if match := regexp.MustCompile(h.after + ` +"?([^\s"]+)`).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func textAt(value any, path []string) string {
	if len(path) == 0 {
		text, _ := value.(string)
		return text
	}
	values, _ := value.(config.Values)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if path[0] != "*" && path[0] != key {
			continue
		}
		if text := textAt(values[key], path[1:]); text != "" {
			return text
		}
	}
	return ""
}
