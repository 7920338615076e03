package atmosphere

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/manifests"
)

// staticObjects reads manifests/NAME.yaml, whose containers name their images by key.
func (c *catalogue) staticObjects(name string) ([]*unstructured.Unstructured, error) {
	data, err := staticFiles.ReadFile("manifests/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("read static objects: %w", err)
	}
	objects, err := manifests.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("read manifests/%s.yaml: %w", name, err)
	}
	c.setImages(anyList(containersOf(objects...)...))
	return objects, nil
}

// setImages resolves the image keys in a list of containers.
func (c *catalogue) setImages(list any) {
	for _, container := range mapsIn(list) {
		key, _ := container["image"].(string)
		c.setImage(container, key)
	}
}

func (c *catalogue) setImage(container config.Values, key string) {
	container["image"] = c.image(key)
	if policy := c.cfg.Images.PullPolicy; policy != "" {
		container["imagePullPolicy"] = policy
	}
}

// podTemplateOf returns a workload's own pod template, not a copy, or nil for any other object.
func podTemplateOf(workload *unstructured.Unstructured) config.Values {
	if workload.GroupVersionKind().Group != "apps" {
		return nil
	}
	return mapAt(workload.Object, "spec", "template")
}

// containersOf returns the workloads' own containers, init containers first.
func containersOf(objects ...*unstructured.Unstructured) []config.Values {
	var containers []config.Values
	for _, candidate := range objects {
		pod := mapAt(podTemplateOf(candidate), "spec")
		containers = slices.Concat(containers, mapsIn(pod["initContainers"]), mapsIn(pod["containers"]))
	}
	return containers
}

// editContainer changes the containers of that name.
func editContainer(objects []*unstructured.Unstructured, name string, edit func(container config.Values)) {
	for _, container := range containersOf(objects...) {
		if container["name"] == name {
			edit(container)
		}
	}
}

// addEnv gives a container one more variable.
func addEnv(container config.Values, variable config.Values) {
	existing, _ := container["env"].([]any)
	container["env"] = append(existing, variable)
}

// restartOnChange makes the workloads roll when a file that they read only at start changes.
func restartOnChange(objects []*unstructured.Unstructured, content string) {
	for _, candidate := range objects {
		if metadata := mapAt(podTemplateOf(candidate), "metadata"); metadata != nil {
			metadata["annotations"] = config.Values{"config-hash": fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
		}
	}
}

// mapAt returns the map at a path itself, not a copy, or nil.
func mapAt(values config.Values, path ...string) config.Values {
	for _, key := range path {
		values, _ = values[key].(config.Values)
	}
	return values
}

// mapsIn returns the maps of a list themselves, not copies.
func mapsIn(list any) []config.Values {
	var found []config.Values
	items, _ := list.([]any)
	for _, item := range items {
		if values, ok := item.(config.Values); ok {
			found = append(found, values)
		}
	}
	return found
}

func envVar(name, value string) config.Values { return config.Values{"name": name, "value": value} }

func envFromSecret(name, secret, key string) config.Values {
	return config.Values{"name": name, "valueFrom": valueAt("secretKeyRef", config.Values{"name": secret, "key": key})}
}
