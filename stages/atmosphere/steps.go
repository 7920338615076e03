package atmosphere

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

// layersFunc gives the dynamic values that go over a release's static ones.
type layersFunc func(ctx context.Context, env *spec.Env) ([]config.Values, error)

// releaseStep installs Atmosphere's charts/RELEASE with values/RELEASE.yaml under the layers.
func releaseStep(namespace, release string, layers layersFunc) spec.Step {
	return spec.Step{Name: release, Chart: &spec.Chart{
		Release: release, Namespace: namespace, Source: source.Atmosphere, Dir: "charts/" + release,
		Values: func(ctx context.Context, env *spec.Env) (config.Values, error) {
			dynamic, err := layers(ctx, env)
			if err != nil {
				return nil, err
			}
			return staticValues(release, dynamic...)
		},
	}}
}

// fixedLayers are layers that follow from the config alone.
func fixedLayers(layers ...config.Values) layersFunc {
	return func(context.Context, *spec.Env) ([]config.Values, error) { return layers, nil }
}

// builtStep applies what build returns.
func builtStep(
	name, namespace string, build func(context.Context, *spec.Env) ([]*unstructured.Unstructured, error),
) spec.Step {
	return spec.Step{Name: name, Manifests: &spec.Manifests{Namespace: namespace, Build: build}}
}

// fixedStep applies objects that follow from the config alone.
func fixedStep(name, namespace string, objects ...*unstructured.Unstructured) spec.Step {
	return builtStep(name, namespace, func(context.Context, *spec.Env) ([]*unstructured.Unstructured, error) {
		copies := make([]*unstructured.Unstructured, len(objects))
		for i, original := range objects {
			copies[i] = original.DeepCopy()
		}
		return copies, nil
	})
}

// publishStep keeps a stage's outputs equal to what read finds once the earlier steps are ready.
func publishStep(stage, what string, read func(context.Context, *spec.Env) (map[string]string, error)) spec.Step {
	return spec.Step{Name: "outputs", AfterReady: true, Action: &spec.Action{
		Summary: "record " + what,
		Pending: func(ctx context.Context, env *spec.Env) ([]string, error) {
			outputs, err := read(ctx, env)
			if err != nil && !apierrors.IsNotFound(err) {
				return nil, err
			}
			stale := func(key string) bool { return env.Output(stage, key) != spec.Output{Text: outputs[key], Known: true} }
			if err != nil || slices.ContainsFunc(slices.Collect(maps.Keys(outputs)), stale) {
				return []string{"record " + what}, nil
			}
			return nil, nil
		},
		Run: func(ctx context.Context, env *spec.Env) error {
			outputs, err := read(ctx, env)
			for key, value := range outputs {
				env.Publish(key, value)
			}
			return err
		},
	}}
}

// secretValue reads one key of a Secret that a controller made.
func secretValue(ctx context.Context, env *spec.Env, namespace, name, key string) (string, error) {
	data, err := env.Cluster.SecretData(ctx, namespace, name)
	if err != nil {
		return "", err
	}
	if len(data[key]) == 0 {
		return "", fmt.Errorf("secret %s/%s has no key %s", namespace, name, key)
	}
	return string(data[key]), nil
}

// clusterEdit is a change to an object that stackctl does not own.
type clusterEdit struct {
	summary string
	apply   func(ctx context.Context) error
}

// editStep plans and makes the edits that find says are missing.
func editStep(name, summary string, find func(context.Context, *spec.Env) ([]clusterEdit, error)) spec.Step {
	return spec.Step{Name: name, Action: &spec.Action{
		Summary: summary,
		Pending: func(ctx context.Context, env *spec.Env) ([]string, error) {
			edits, err := find(ctx, env)
			var summaries []string
			for _, edit := range edits {
				summaries = append(summaries, edit.summary)
			}
			return summaries, err
		},
		Run: func(ctx context.Context, env *spec.Env) error {
			edits, err := find(ctx, env)
			if err != nil {
				return err
			}
			for _, edit := range edits {
				if err := edit.apply(ctx); err != nil {
					return fmt.Errorf("%s: %w", edit.summary, err)
				}
			}
			return nil
		},
	}}
}

// liveConfigMap is a ConfigMap's data, or nothing offline or while it does not exist.
func liveConfigMap(ctx context.Context, env *spec.Env, namespace, name string) (map[string]string, error) {
	if env.Cluster == nil {
		return nil, nil
	}
	live, err := env.Cluster.Core.CoreV1().ConfigMaps(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read configmap %s/%s: %w", namespace, name, err)
	}
	return live.Data, nil
}
