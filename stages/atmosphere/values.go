package atmosphere

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

//go:embed values manifests
var staticFiles embed.FS

// staticValues reads values/NAME.yaml and merges the layers over it, later ones winning.
func staticValues(name string, layers ...config.Values) (config.Values, error) {
	file := "values/" + name + ".yaml"
	data, err := staticFiles.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read static values: %w", err)
	}
	values, err := config.ParseValues(file, data)
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		values = config.Merge(values, layer)
	}
	return values, nil
}

// valueAt nests value under a dotted path.
func valueAt(path string, value any) config.Values {
	key, rest, deeper := strings.Cut(path, ".")
	if deeper {
		value = valueAt(rest, value)
	}
	return config.Values{key: value}
}

// valuesIf is the layer when the condition holds, and nothing otherwise.
func valuesIf(condition bool, layer config.Values) config.Values {
	if condition {
		return layer
	}
	return nil
}

// anyList is a slice in the form that values and objects hold.
func anyList[T any](items ...T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// claimClass names the StorageClass at path when it is the user's own. Ours is the cluster's default.
func (c *catalogue) claimClass(path string) config.Values {
	claims := c.cfg.Storage.Claims
	return valuesIf(claims.Driver == config.ClaimsExisting, valueAt(path, claims.Class))
}

// roleSetting reads a long setting, by its dotted path, from a YAML file of Atmosphere's roles.
func roleSetting[T any](ctx context.Context, env *spec.Env, file, path string) (T, error) {
	var setting T
	data, err := sourceFile(ctx, env, source.Atmosphere, "roles/"+file)
	if err != nil {
		return setting, err
	}
	var all config.Values
	if err := yaml.Unmarshal(data, &all); err != nil {
		return setting, fmt.Errorf("read roles/%s: %w", file, err)
	}
	found, _, _ := unstructured.NestedFieldNoCopy(all, strings.Split(path, ".")...)
	setting, ok := found.(T)
	if !ok {
		return setting, fmt.Errorf("read roles/%s: %s is missing or is not a %T", file, path, setting)
	}
	return setting, nil
}

func sourceFile(ctx context.Context, env *spec.Env, id source.ID, name string) ([]byte, error) {
	files, err := env.Sources.FS(ctx, id)
	if err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, fmt.Errorf("read source %s: %w", id, err)
	}
	return data, nil
}
