package standins

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// crds keep any fields.
func (s standIn) crds() []document {
	var documents []document
	for _, groupVersions := range slices.Sorted(maps.Keys(s.CRDs)) {
		group, list, _ := strings.Cut(groupVersions, "/")
		names := strings.Split(list, ",")
		var versions []fields
		for i, name := range names {
			versions = append(versions, fields{
				"name": name, "served": true, "storage": i == len(names)-1, "subresources": fields{"status": fields{}},
				"schema": fields{"openAPIV3Schema": fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
			})
		}
		for _, entry := range strings.Fields(s.CRDs[groupVersions]) {
			kind, clusterScoped := strings.CutSuffix(entry, "*")
			definition := fields{
				"group": group, "scope": "Namespaced",
				"names": fields{"kind": kind, "plural": plural(kind)}, "versions": versions,
			}
			if clusterScoped {
				definition["scope"] = "Cluster"
			}
			body := fields{"spec": definition}
			if len(names) > 1 {
				body["annotations"] = s.webhookAnnotations(s.Webhooks[0])
				definition["conversion"] = fields{"strategy": "Webhook", "webhook": fields{
					"conversionReviewVersions": []string{"v1"}, "clientConfig": s.clientConfig(s.Webhooks[0], "/convert"),
				}}
			}
			crd := object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural(kind)+"."+group, body)
			if strings.HasSuffix(group, ".k8s.io") { // the API server refuses these groups without it
				crd["metadata"].(fields)["annotations"] = fields{"api-approved.kubernetes.io": "unapproved, a stand-in"}
			}
			documents = append(documents, document{object: crd})
		}
	}
	return documents
}

func plural(kind string) string {
	name := strings.ToLower(kind)
	switch {
	case strings.HasSuffix(name, "s"), strings.HasSuffix(name, "sh"):
		return name + "es"
	case strings.HasSuffix(name, "y") && !strings.HasSuffix(name, "ay") && !strings.HasSuffix(name, "ey"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}

func (s standIn) webhookDocuments(hook webhook) []document {
	var rules []fields
	for _, resource := range hook.Resources {
		name, group, _ := strings.Cut(resource, ".")
		rules = append(rules, fields{
			"apiGroups": []string{group}, "apiVersions": []string{"*"}, "resources": []string{name},
			"operations": []string{"CREATE", "UPDATE"},
		})
	}
	policy := "Fail"
	if hook.FailOpen {
		policy = "Ignore"
	}
	var documents []document
	for _, kind := range hook.Kinds {
		verb := map[string]string{"Validating": "validate", "Mutating": "mutate"}[kind]
		entry := fields{
			"name": verb + "." + s.Name + ".stand-in.invalid", "clientConfig": s.clientConfig(hook, "/"+verb), "rules": rules,
			"failurePolicy": policy, "sideEffects": "None", "admissionReviewVersions": []string{"v1"},
		}
		if slices.Contains(hook.Resources, "pods/binding") { // as Envoy Gateway's: only its own proxies' pods
			entry["namespaceSelector"] = fields{"matchLabels": fields{"kubernetes.io/metadata.name": s.namespace()}}
		}
		name := strings.ReplaceAll(hook.Name, "KIND", strings.ToLower(kind))
		documents = append(documents, document{object: object(
			"admissionregistration.k8s.io/v1", kind+"WebhookConfiguration", "", name,
			fields{"annotations": s.webhookAnnotations(hook), "webhooks": []fields{entry}})})
	}
	if name := hook.Certificate; name != "" {
		documents = append(documents,
			document{object: object("cert-manager.io/v1", "Issuer", s.namespace(), name,
				fields{"spec": fields{"selfSigned": fields{}}})},
			document{object: object("cert-manager.io/v1", "Certificate", s.namespace(), name, fields{"spec": fields{
				"secretName": name, "dnsNames": []string{hook.Service + "." + s.namespace() + ".svc"},
				"issuerRef": fields{"kind": "Issuer", "name": name},
			}})},
		)
	}
	return documents
}

func (s standIn) clientConfig(hook webhook, path string) fields {
	return fields{"service": fields{
		"namespace": s.namespace(), "name": hook.Service, "port": cmp.Or(hook.Port, 443), "path": path,
	}}
}

func (s standIn) webhookAnnotations(hook webhook) fields {
	annotations := hookAnnotations(hook.Hook, "-1")
	if hook.Certificate != "" {
		annotations["cert-manager.io/inject-ca-from"] = s.namespace() + "/" + hook.Certificate
	}
	if hook.CASecret != "" {
		annotations["cert-manager.io/inject-ca-from-secret"] = s.namespace() + "/" + hook.CASecret
	}
	return annotations
}

func hookAnnotations(events, weight string) fields {
	if events == "" {
		return fields{}
	}
	return fields{"helm.sh/hook": events, "helm.sh/hook-weight": weight}
}
