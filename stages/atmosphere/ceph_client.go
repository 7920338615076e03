package atmosphere

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

// cephIdentity is how clients find the cluster. Each monitor is HOST:PORT.
type cephIdentity struct {
	fsid     string
	monitors []string
	// awaited says that the monitors are only words in place of those that Rook will report.
	awaited bool
}

func (c *catalogue) cephIdentity(env *spec.Env) cephIdentity {
	existing := c.cfg.Storage.ExistingCeph
	if existing == nil {
		monitors := env.Output("ceph", "monitors")
		return cephIdentity{env.Output("ceph", "fsid").Text, strings.Split(monitors.Text, ","), !monitors.Known}
	}
	identity := cephIdentity{fsid: existing.FSID}
	for _, monitor := range existing.Monitors {
		if _, _, err := net.SplitHostPort(monitor); err != nil {
			monitor = net.JoinHostPort(monitor, "6789")
		}
		identity.monitors = append(identity.monitors, monitor)
	}
	return identity
}

// serviceAddresses are the monitors that Service ceph-mon can stand for: IP addresses with Ceph's own ports.
func (i cephIdentity) serviceAddresses() []any {
	var addresses []any
	for _, monitor := range i.monitors {
		if i.awaited {
			addresses = append(addresses, config.Values{"ip": monitor})
			continue
		}
		address, err := netip.ParseAddrPort(monitor)
		if err == nil && slices.Contains([]uint16{6789, 3300}, address.Port()) {
			addresses = append(addresses, config.Values{"ip": address.Addr().String()})
		}
	}
	return addresses
}

// cephClientObjects are the monitors' Service and the key with which the charts' Jobs make their pools and users.
func (c *catalogue) cephClientObjects(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	key, err := c.cephAdminKey(ctx, env)
	if err != nil {
		return nil, err
	}
	var ports []any
	for _, port := range []struct {
		name   string
		number int64
	}{{"mon", 6789}, {"mon-msgr2", 3300}, {"metrics", 9283}} {
		ports = append(ports, config.Values{"name": port.name, "port": port.number, "protocol": "TCP"})
	}
	objects := []*unstructured.Unstructured{
		textSecret(openStackNamespace, "pvc-ceph-client-key", "kubernetes.io/rbd", map[string]string{"key": key}),
		object("v1", "Service", openStackNamespace, "ceph-mon",
			valueAt("spec", config.Values{"clusterIP": "None", "ports": ports})),
	}
	if addresses := c.cephIdentity(env).serviceAddresses(); len(addresses) > 0 {
		objects = append(objects, object("v1", "Endpoints", openStackNamespace, "ceph-mon",
			valueAt("subsets", anyList(config.Values{"addresses": addresses, "ports": ports}))).DeepCopy())
	}
	for _, built := range objects {
		labelled(built, map[string]string{"application": "ceph"})
	}
	return objects, nil
}

func (c *catalogue) cephAdminKey(ctx context.Context, env *spec.Env) (string, error) {
	if existing := c.cfg.Storage.ExistingCeph; existing != nil {
		return string(existing.AdminKey), nil
	}
	return secretAfter(ctx, env, env.Output("ceph", "fsid"), rookSecret, "ceph-secret")
}

// secretAfter reads a key that Rook made, once the output that follows it is published. Outputs hold no secrets.
func secretAfter(ctx context.Context, env *spec.Env, output spec.Output, secret, key string) (string, error) {
	if !output.Known || env.Cluster == nil {
		return output.Text, nil
	}
	value, err := secretValue(ctx, env, openStackNamespace, secret, key)
	if apierrors.IsNotFound(err) { // the output is from a cluster that has since been removed
		return env.Await("ceph").Text, nil
	}
	return value, err
}

// cephConfigStep installs ceph-provisioners, which as configured only writes ceph.conf into ConfigMap ceph-etc.
func (c *catalogue) cephConfigStep() spec.Step {
	values := func(_ context.Context, env *spec.Env) ([]config.Values, error) {
		identity := c.cephIdentity(env)
		layers := []config.Values{
			valueAt("conf.ceph.global.fsid", identity.fsid),
			valuesIf(len(identity.serviceAddresses()) < len(identity.monitors),
				valueAt("conf.ceph.global.mon_host", strings.Join(identity.monitors, ","))),
		}
		if own := c.cfg.Storage.Ceph; own != nil && own.Network != "" {
			layers = append(layers, valueAt("network", config.Values{"public": own.Network, "cluster": own.Network}))
		}
		return layers, nil
	}
	return releaseStep(openStackNamespace, "ceph-provisioners", values)
}
