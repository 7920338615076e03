package standins

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/stackctl/stackctl/stack/spec"
)

const placeholderImage = "stand-in.invalid/nothing"

// workloadDocuments are a workload and its Services.
func (s standIn) workloadDocuments(w workload) []document {
	kind := cmp.Or(w.Kind, "Deployment")
	labels := fields{"application": s.Name, "component": s.component(w), "release_group": s.Name}
	pod := s.pod(w)
	template := fields{"metadata": fields{"labels": labels}, "spec": pod}
	spec := fields{"template": template}
	apiVersion, annotations := "apps/v1", fields{}
	if kind == "Job" {
		apiVersion, pod["restartPolicy"] = "batch/v1", "OnFailure"
		// The table lists Jobs in the order in which Helm would run them.
		position := slices.IndexFunc(s.Workloads, func(other workload) bool { return other.Name == w.Name })
		annotations = hookAnnotations(w.Hook, strconv.Itoa(position))
		if w.Hook != "" && !s.OpenStack {
			annotations["helm.sh/hook-delete-policy"] = "before-hook-creation,hook-succeeded"
		}
	} else {
		spec["selector"] = fields{"matchLabels": labels}
		template["metadata"].(fields)["annotations"] = s.settingsDigest()
	}
	if w.Replicas != "" {
		spec["replicas"] = expression(valueOr("pod.replicas."+w.Replicas, "1"))
	}
	if kind == "StatefulSet" {
		spec["serviceName"] = w.Name
	}
	content := fields{"labels": labels, "annotations": annotations, "spec": spec}
	documents := []document{{object(apiVersion, kind, s.namespace(), w.Name, content), w.When}}
	for _, service := range slices.Sorted(maps.Keys(w.Services)) {
		var ports []fields
		for _, port := range w.Services[service] {
			ports = append(ports, fields{"name": fmt.Sprint("port-", port), "port": port})
		}
		serviceSpec := fields{"selector": labels, "ports": ports}
		if ports == nil {
			serviceSpec = fields{"selector": labels, "clusterIP": "None"}
		}
		namespace, name := path.Split(service)
		namespace = cmp.Or(strings.TrimSuffix(namespace, "/"), s.namespace())
		documents = append(documents, document{object("v1", "Service", namespace, name, fields{"spec": serviceSpec}), w.When})
	}
	return documents
}

func (s standIn) component(w workload) string {
	return cmp.Or(w.Component, strings.TrimPrefix(w.Name, s.Name+"-"))
}

// settingsDigest restarts a chart's pods when its settings change.
func (s standIn) settingsDigest() fields {
	if !s.OpenStack {
		return fields{}
	}
	return fields{"configmap-etc-hash": "{{ toJson .Values.conf | sha256sum }}"}
}

func (s standIn) pod(w workload) fields {
	var volumes, mounts []fields
	for _, name := range w.Secrets {
		volumes = append(volumes, fields{"name": name, "secret": fields{"secretName": name}})
		mounts = append(mounts, fields{"name": name, "mountPath": "/etc/" + name})
	}
	var containers []fields
	for i := range max(w.Containers, 1) {
		container := fields{
			"name": "manager", "image": s.image(w), "args": w.Args, "env": environment(w.Env), "volumeMounts": mounts,
		}
		if s.File == "" {
			container["name"] = w.Name + strings.Repeat("-sidecar", i)
		}
		if s.OpenStack && w.Kind != "Job" {
			maps.Copy(container, probeHabits()[w.probesOf(i)])
		}
		if w.StartupProbe {
			probe := maps.Clone(container["readinessProbe"].(fields))
			probe["periodSeconds"] = 10
			container["startupProbe"] = probe
		}
		containers = append(containers, withoutEmpty(container))
	}
	pod := withoutEmpty(fields{"containers": containers, "volumes": volumes, "hostNetwork": w.HostNetwork})
	if w.On == "any" {
		pod["tolerations"] = []fields{{"operator": "Exists"}}
	} else {
		pod["nodeSelector"] = fields{cmp.Or(w.On, spec.ControllerLabel): "enabled"}
	}
	if s.OpenStack {
		pod["initContainers"] = []fields{s.entrypoint(w)}
	}
	return pod
}

func (s standIn) image(w workload) string {
	switch {
	case s.OpenStack:
		key := cmp.Or(w.Image, strings.ReplaceAll(strings.TrimSuffix(w.Name, "-default"), "-", "_"))
		return "{{ " + valueOr("images.tags."+key, "`"+placeholderImage+"`") + " }}"
	case w.Image == "":
		return placeholderImage
	case s.File != "":
		return w.Image
	}
	repository := valueOr(w.Image+".repository", "`"+placeholderImage+"`")
	return "{{ " + repository + " }}:{{ " + valueOr(w.Image+".tag", "`latest`") + " }}"
}

func environment(variables map[string]string) []fields {
	var list []fields
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if variables[name] != "" {
			list = append(list, fields{"name": name, "value": variables[name]})
		}
	}
	return list
}

// withoutEmpty drops what the API server would not store, so that nothing looks like drift.
func withoutEmpty(all fields) fields {
	maps.DeleteFunc(all, func(_ string, value any) bool { return reflect.ValueOf(value).IsZero() })
	return all
}
