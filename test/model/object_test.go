package model

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	configMap   = "ConfigMap"
	secret      = "Secret"
	claim       = "PersistentVolumeClaim"
	statefulSet = "StatefulSet"
	widget      = "Widget"
	definition  = "CustomResourceDefinition"
	namespace   = "Namespace"
)

var resources = map[string]schema.GroupVersionResource{
	configMap:   {Version: "v1", Resource: "configmaps"},
	secret:      {Version: "v1", Resource: "secrets"},
	claim:       {Version: "v1", Resource: "persistentvolumeclaims"},
	namespace:   {Version: "v1", Resource: "namespaces"},
	statefulSet: {Group: "apps", Version: "v1", Resource: "statefulsets"},
	widget:      {Group: "example.test", Version: "v1", Resource: "widgets"},
	definition:  {Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"},
}

// Stages go in two namespaces: one that someone else has made, and one that stackctl has to make.
const foundNamespace, newNamespace = "found", "new"

// random is the value of a Secret whose chart makes up a password.
const random = "random"

type ref struct{ kind, namespace, name string }

var widgets = ref{kind: definition, name: "widgets.example.test"}

func (r ref) String() string { return r.kind + " " + strings.TrimPrefix(r.namespace+"/"+r.name, "/") }

func (r ref) communal() bool { return r.kind == namespace || r.kind == definition }

// data is what the help of down promises to keep.
func (r ref) data() bool { return r.kind == secret || r.kind == claim || r.kind == definition }

// claim is the one that a StatefulSet runs on.
func (r ref) claim() ref { return ref{claim, r.namespace, "data-" + r.name + "-0"} }

// objects gives each object its one value that edits change. A communal object has none.
type objects map[ref]string

func has[V any](m map[ref]V, r ref) bool {
	_, found := m[r]
	return found
}

const claimSpec = `{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`

// yaml leaves the namespace to the stage.
func (r ref) yaml(value string) string {
	head := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n",
		resources[r.kind].GroupVersion(), r.kind, r.name)
	switch r.kind {
	case configMap:
		return head + "data: {value: " + value + "}\n"
	case secret:
		if value == random {
			return head + "data:\n  value: {{ randAlphaNum 16 | b64enc | quote }}\n"
		}
		return head + "stringData: {value: " + value + "}\n"
	case claim:
		return head + "  annotations: {value: " + value + "}\nspec: " + claimSpec + "\n"
	case widget:
		return head + "spec: {value: " + value + "}\n"
	case statefulSet:
		return head + fmt.Sprintf(`spec:
  serviceName: %s
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}, annotations: {value: %s}}
    spec: {containers: [{name: main, image: "example.test/db:1"}]}
  volumeClaimTemplates: [{metadata: {name: data}, spec: %s}]
`, r.name, value, claimSpec)
	case definition:
		return head + `spec:
  group: example.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`
	}
	return head
}

// valuePaths say where yaml puts the value.
var valuePaths = map[string][]string{
	configMap:   {"data", "value"},
	secret:      {"data", "value"},
	claim:       {"metadata", "annotations", "value"},
	widget:      {"spec", "value"},
	statefulSet: {"spec", "template", "metadata", "annotations", "value"},
}
