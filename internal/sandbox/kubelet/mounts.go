package kubelet

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// setUpObstacle is what keeps the pod as a whole from starting: its volumes or its network.
func (p *pod) setUpObstacle(v *world.View) *obstacle {
	for _, volume := range p.object.Spec.Volumes {
		if missing := p.missingFromVolume(v, volume.VolumeSource); missing != "" {
			return &obstacle{
				event:   "FailedMount",
				message: fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", volume.Name, missing),
			}
		}
	}
	if !p.object.Spec.HostNetwork && !p.kubelets.networked(v, p.node) {
		return &obstacle{event: "NetworkNotReady", message: "network is not ready: " + networkNotReady}
	}
	return nil
}

func (p *pod) missingFromVolume(v *world.View, volume corev1.VolumeSource) (missing string) {
	switch {
	case volume.Secret != nil:
		return p.missingFromSecret(v, volume.Secret.SecretName, volume.Secret.Optional, volume.Secret.Items...)
	case volume.ConfigMap != nil:
		return p.missingFromConfigMap(v, volume.ConfigMap.Name, volume.ConfigMap.Optional, volume.ConfigMap.Items...)
	case volume.PersistentVolumeClaim != nil:
		name := volume.PersistentVolumeClaim.ClaimName
		if claim := p.world.Claims.Get(v, p.object.Namespace, name); claim == nil || claim.Status.Phase != corev1.ClaimBound {
			return fmt.Sprintf("persistentvolumeclaim %q is not bound", name)
		}
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if s := source.Secret; s != nil {
				missing = cmp.Or(missing, p.missingFromSecret(v, s.Name, s.Optional, s.Items...))
			}
			if c := source.ConfigMap; c != nil {
				missing = cmp.Or(missing, p.missingFromConfigMap(v, c.Name, c.Optional, c.Items...))
			}
		}
	}
	return missing
}

// envObstacle is a Secret, ConfigMap or key that a container's environment lacks.
func (p *pod) envObstacle(v *world.View, container *corev1.Container) *obstacle {
	var missing string
	for _, source := range container.EnvFrom {
		if s := source.SecretRef; s != nil {
			missing = cmp.Or(missing, p.missingFromSecret(v, s.Name, s.Optional))
		}
		if c := source.ConfigMapRef; c != nil {
			missing = cmp.Or(missing, p.missingFromConfigMap(v, c.Name, c.Optional))
		}
	}
	for _, variable := range container.Env {
		source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if s := source.SecretKeyRef; s != nil {
			missing = cmp.Or(missing, p.missingFromSecret(v, s.Name, s.Optional, corev1.KeyToPath{Key: s.Key}))
		}
		if c := source.ConfigMapKeyRef; c != nil {
			missing = cmp.Or(missing, p.missingFromConfigMap(v, c.Name, c.Optional, corev1.KeyToPath{Key: c.Key}))
		}
	}
	if missing == "" {
		return nil
	}
	return &obstacle{"CreateContainerConfigError", "Failed", missing}
}

func (p *pod) missingFromSecret(v *world.View, name string, optional *bool, items ...corev1.KeyToPath) string {
	secret := p.world.Secrets.Get(v, p.object.Namespace, name)
	return p.missingFrom("Secret", name, optional, items, secret != nil, func(key string) bool {
		_, found := secret.Data[key]
		return found
	})
}

func (p *pod) missingFromConfigMap(v *world.View, name string, optional *bool, items ...corev1.KeyToPath) string {
	configMap := p.world.ConfigMaps.Get(v, p.object.Namespace, name)
	return p.missingFrom("ConfigMap", name, optional, items, configMap != nil, func(key string) bool {
		_, found := configMap.Data[key]
		return found || configMap.BinaryData[key] != nil
	})
}

func (p *pod) missingFrom(
	kind, name string, optional *bool, items []corev1.KeyToPath, exists bool, has func(key string) bool,
) string {
	if ptr.Deref(optional, false) {
		return ""
	}
	if !exists {
		return fmt.Sprintf("%s %q not found", strings.ToLower(kind), name)
	}
	for _, item := range items {
		if !has(item.Key) {
			return fmt.Sprintf("couldn't find key %s in %s %s/%s", item.Key, kind, p.object.Namespace, name)
		}
	}
	return ""
}
