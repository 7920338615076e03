package atmosphere

import (
	_ "embed"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

//go:embed images.yaml
var imageTable []byte

func pinnedImages() (map[string]string, error) {
	var keysByImage map[string][]string
	if err := yaml.Unmarshal(imageTable, &keysByImage); err != nil {
		return nil, fmt.Errorf("read the image table: %w", err)
	}
	pinned := map[string]string{}
	for reference, keys := range keysByImage {
		for _, key := range keys {
			pinned[key] = reference
		}
	}
	return pinned, nil
}

// image is the reference for one of Atmosphere's image keys, or empty if there is no such key.
// An override is taken as it is; a pinned image gets the prefix in front of its registry.
func (c *catalogue) image(key string) string {
	if override := c.cfg.Images.Overrides[key]; override != "" {
		return override
	}
	if c.pinned[key] == "" {
		return ""
	}
	if prefix := c.cfg.Images.Prefix; prefix != "" {
		return strings.TrimSuffix(prefix, "/") + "/" + c.pinned[key]
	}
	return c.pinned[key]
}

// pullPolicy is the configured policy, or the one that suits pinned images.
func (c *catalogue) pullPolicy() string {
	if c.cfg.Images.PullPolicy != "" {
		return c.cfg.Images.PullPolicy
	}
	return "IfNotPresent"
}

// imageRef is a reference in the parts that charts ask for.
type imageRef struct{ registry, path, tag, digest string }

func parseImage(reference string) imageRef {
	var ref imageRef
	name, digest, _ := strings.Cut(reference, "@")
	ref.digest = digest
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name, ref.tag = name[:colon], name[colon+1:]
	}
	ref.registry, ref.path = "docker.io", name
	if host, path, ok := strings.Cut(name, "/"); ok && (strings.ContainsAny(host, ".:") || host == "localhost") {
		ref.registry, ref.path = host, path
	}
	return ref
}

func (r imageRef) name() string { return r.registry + "/" + r.path }

// pinnedTag carries the digest through a chart that only joins a name and a tag.
func (r imageRef) pinnedTag() string {
	tag := r.tag
	if tag == "" {
		tag = "latest"
	}
	if r.digest != "" {
		tag += "@" + r.digest
	}
	return tag
}

// repositoryImage is the {repository, tag} form of an image.
func (c *catalogue) repositoryImage(key string) config.Values {
	ref := parseImage(c.image(key))
	return c.withPullPolicy(config.Values{"repository": ref.name(), "tag": ref.pinnedTag()})
}

// registryImage is the {registry, repository, tag} form of an image.
func (c *catalogue) registryImage(key string) config.Values {
	ref := parseImage(c.image(key))
	return c.withPullPolicy(config.Values{"registry": ref.registry, "repository": ref.path, "tag": ref.pinnedTag()})
}

// withPullPolicy adds the configured policy to a chart's image values. Without one the chart's own stands.
func (c *catalogue) withPullPolicy(image config.Values) config.Values {
	return config.Merge(image, c.pullPolicyAt("pullPolicy"))
}

func (c *catalogue) pullPolicyAt(path string) config.Values {
	return valuesIf(c.cfg.Images.PullPolicy != "", valueAt(path, c.cfg.Images.PullPolicy))
}

// imageInputs is what a slow Build that uses these images depends on.
func (c *catalogue) imageInputs(keys ...string) func(*spec.Env) []string {
	inputs := []string{c.cfg.Images.PullPolicy}
	for _, key := range keys {
		inputs = append(inputs, c.pinned[key], c.image(key))
	}
	return func(*spec.Env) []string { return inputs }
}
