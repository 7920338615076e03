package faults

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// snapshot holds a cluster's objects without what differs between two undisturbed runs.
type snapshot map[string]map[string]any

// volatile are the resources that controllers derive from others, under names that vary.
const volatile = "bindings componentstatuses controllerrevisions endpoints endpointslices events ipaddresses leases persistentvolumes pods replicasets"

// fixed are large, and no stack here changes them.
const fixed = "apiservices flowschemas prioritylevelconfigurations"

func (r rig) objects() (objects []unstructured.Unstructured) {
	lists, _ := discovery.ServerPreferredResources(r.Client.Core.Discovery())
	if len(lists) == 0 {
		r.T.Fatal("discovery lists nothing")
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		r.Check(err)
		for _, resource := range list.APIResources {
			if !slices.Contains(resource.Verbs, "list") || slices.Contains(strings.Fields(volatile+" "+fixed), resource.Name) {
				continue
			}
			found, err := r.Client.Dynamic.Resource(version.WithResource(resource.Name)).List(r.T.Context(), metav1.ListOptions{LabelSelector: "!kubernetes.io/bootstrapping"})
			if !kube.Absent(err) {
				r.Check(err)
				objects = append(objects, found.Items...)
			}
		}
	}
	return objects
}

func (r rig) snapshot() snapshot {
	var pairs []string
	stored, _ := r.Client.SecretData(r.T.Context(), kube.Namespace, secrets.SecretName)
	for name, value := range stored {
		pairs = append(pairs, string(value), "("+name+")")
	}
	byName := strings.NewReplacer(pairs...)
	// These are UIDs, what a chart generates, and values that follow from a generated one or from the number of attempts.
	varying := regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|random-\w+|"(caBundle|[\w-]+-hash|stackctl.io/hook-run|deployment.kubernetes.io/revision)":"[^"]+"`)
	all, revisions := snapshot{}, map[string][]metav1.Object{}
	for _, object := range r.objects() {
		if labels := object.GetLabels(); labels["owner"] == "helm" {
			name := "release " + object.GetNamespace() + "/" + labels["name"]
			revisions[name] = append(revisions[name], &object)
			continue
		}
		text, err := json.Marshal(essenceOf(&object))
		r.Check(err)
		var fields map[string]any
		r.Check(json.Unmarshal([]byte(varying.ReplaceAllStringFunc(byName.Replace(string(text)), func(found string) string {
			if key, _, isField := strings.Cut(found, ":"); isField {
				return key + `:"set"`
			}
			return "varies"
		})), &fields))
		all[kube.RefOf(&object).String()] = fields
	}
	for name, history := range revisions {
		var current []string
		for _, revision := range history {
			if status := revision.GetLabels()["status"]; status != "superseded" {
				current = append(current, status)
			}
		}
		all[name] = map[string]any{"not superseded": current}
	}
	return all
}

func essenceOf(object *unstructured.Unstructured) map[string]any {
	if object.GetKind() == "Secret" {
		texts := manifests.Texts(object)
		// stackctl's records hold UIDs, and what others write is random. secretValues watches over those.
		opaque := object.GetNamespace() == kube.Namespace || slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager != kube.FieldManager
		})
		for key, text := range texts {
			if opaque && text != "" {
				texts[key] = "set"
			}
		}
		object.Object["data"] = texts
	}
	for _, allocated := range []string{"clusterIP", "clusterIPs"} {
		unstructured.RemoveNestedField(object.Object, "spec", allocated)
	}
	fields := manifests.Essence(object)
	fields["terminating"] = object.GetDeletionTimestamp() != nil
	return fields
}

// secretValues returns each value of the Secrets that are meant to last, by Secret and key.
func (r rig) secretValues() map[string]string {
	list, err := r.Client.Core.CoreV1().Secrets("").List(r.T.Context(), metav1.ListOptions{LabelSelector: "owner!=helm,!stackctl.io/record"})
	r.Check(err)
	values := map[string]string{}
	for _, secret := range list.Items {
		for key, value := range secret.Data {
			values[secret.Namespace+"/"+secret.Name+" "+key] = string(value)
		}
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}
