package atmosphere

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

const (
	// systemTrustFile is where the images keep their root certificates.
	systemTrustFile = "/etc/ssl/certs/ca-certificates.crt"
	// singleNodeWorkers keeps the services of one node within its memory.
	singleNodeWorkers = int64(2)
)

// serviceValues merges a service's static values, what all services share, and its own.
func (c *catalogue) serviceValues(ctx context.Context, s service, env *spec.Env) (config.Values, error) {
	layers := []config.Values{c.sharedValues(s), {"endpoints": c.endpoints(s, env)}}
	if s.values != nil {
		own, err := s.values(env)
		if err != nil {
			return nil, err
		}
		layers = append(layers, own)
	}
	values, err := staticValues(s.name, layers...)
	if err == nil && !c.ha() {
		fitOneNode(values, "")
	}
	if err != nil || s.upstream == nil {
		return values, err
	}
	upstream, err := s.upstream(ctx, env)
	return config.Merge(upstream, values), err
}

func (c *catalogue) sharedValues(s service) config.Values {
	// The extra labels would change the selectors of a cloud that Atmosphere installed.
	values := config.Values{"pod.labels.include_app_kubernetes_io": false}
	for _, key := range strings.Fields(s.images) {
		values["images.tags."+key] = c.image(key)
	}
	if policy := c.cfg.Images.PullPolicy; policy != "" {
		values["images.pull_policy"] = policy
	}
	if s.has("oslo_db") && s.name != "horizon" { // Django has no such pool
		values["conf."+s.name+".database"] = config.Values{
			"connection_recycle_time": int64(600), "pool_timeout": int64(30),
			"max_pool_size": int64(5), "max_overflow": int64(50),
		}
	}
	if s.has("oslo_messaging") {
		// The charts' own policy asks for mirrored queues, which RabbitMQ 4 refuses.
		values["conf.rabbitmq.policies"] = []any{config.Values{
			"vhost": s.name, "name": "ha_ttl_" + s.name, "pattern": `^(?!(amq\.|reply_)).*`,
			"apply-to": "all", "priority": int64(0), "definition": config.Values{"message-ttl": int64(70000)},
		}}
	}
	return nested(values)
}

// fitOneNode lowers the replica and worker counts, which the static values give for three controllers.
func fitOneNode(values config.Values, parent string) {
	for key, value := range values {
		switch value := value.(type) {
		case config.Values:
			fitOneNode(value, key)
		case int64:
			if parent == "replicas" {
				values[key] = min(value, 1)
			} else if strings.HasSuffix(key, "workers") || key == "processes" {
				values[key] = min(value, singleNodeWorkers)
			}
		}
	}
}

// nested expands the dotted keys at the top of flat into maps. Deeper keys keep their dots.
func nested(flat config.Values) config.Values {
	values := config.Values{}
	for path, value := range flat {
		values = config.Merge(values, valueAt(path, value))
	}
	return values
}

// overridden says whether the user's values for a stage set the dotted path.
func (c *catalogue) overridden(stage, path string) bool {
	_, found, err := unstructured.NestedFieldNoCopy(c.cfg.Stages[stage].Values, strings.Split(path, ".")...)
	return found && err == nil
}

// mounts is the list of extra volumes of one kind of pod, in the form that pod.mounts takes.
type mounts struct{ volumes, volumeMounts []any }

// add mounts a volume once for each of at.
func (m mounts) add(name string, source config.Values, at ...config.Values) mounts {
	named := config.Values{"name": name}
	m.volumes = append(slices.Clip(m.volumes), config.Merge(named, source))
	for _, mount := range at {
		m.volumeMounts = append(slices.Clip(m.volumeMounts), config.Merge(named, mount))
	}
	return m
}

// trust replaces the image's root certificates with the cluster's bundle, which holds the cloud's authority too.
// A pod never sees a subPath change, so the volume is named after the authority: another one rolls the pods.
func (m mounts) trust(signer string) mounts {
	name := "ca-certificates"
	if signer != selfSigner {
		name += "-" + signer
	}
	return m.add(name, config.Values{"configMap": config.Values{"name": caBundleConfigMap}},
		config.Values{"mountPath": systemTrustFile, "subPath": caBundleKey, "readOnly": true})
}

// in is the value of pod.mounts that gives these volumes to each of pods.
func (m mounts) in(pods ...string) config.Values {
	values := config.Values{}
	for _, pod := range pods {
		values[pod] = config.Values{pod: config.Values{"volumes": m.volumes, "volumeMounts": m.volumeMounts}}
	}
	return values
}

func secretVolume(name string) config.Values {
	return config.Values{"secret": config.Values{"secretName": name}}
}

// openStackObjects is a step that applies objects in the OpenStack namespace.
func openStackObjects(name string, build func(env *spec.Env) ([]*unstructured.Unstructured, error)) spec.Step {
	return builtStep(name, openStackNamespace,
		func(_ context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) { return build(env) })
}
