//go:build upstream

package upstream

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// referencePath locates a file in the record of what Atmosphere's own roles installed.
func referencePath(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("STACKCTL_REFERENCE")
	if dir == "" {
		t.Fatal("set STACKCTL_REFERENCE to a reference folder; docs/atmosphere.md describes it")
	}
	return filepath.Join(dir, name)
}

// referenceRows reads a table of the reference, without its heading.
func referenceRows(t *testing.T, name string) (rows [][]string) {
	t.Helper()
	for line := range strings.Lines(string(readFile(t, referencePath(t, name)))) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	if len(rows) < 2 {
		t.Fatalf("the reference's %s is empty", name)
	}
	return rows[1:]
}

func referenceCloud(t *testing.T) cloud {
	t.Helper()
	theirs := cloud{releases: map[string]release{}, objects: map[string]member{}}
	for _, row := range referenceRows(t, "releases.tsv") {
		name, namespace, chart := row[0], row[1], row[2]
		var values map[string]any
		check(t, json.Unmarshal(readFile(t, referencePath(t, "values/"+name+".json")), &values))
		theirs.releases[name] = release{chart: namespace + " " + chart, values: values}
	}
	for _, row := range referenceRows(t, "inventory.tsv") {
		owner, kind, namespace, name := row[1], row[3], row[4], row[5]
		theirs.objects[objectKey(kind, namespace, name)] = member{release: owner}
	}
	files, err := filepath.Glob(referencePath(t, "objects/*.json"))
	check(t, err)
	for _, file := range files {
		var objects []map[string]any
		check(t, json.Unmarshal(readFile(t, file), &objects))
		for _, content := range objects {
			theirs.objects[keyOf(&unstructured.Unstructured{Object: content})] = member{release: "-", content: settled(content)}
		}
	}
	return theirs
}

func keyOf(object *unstructured.Unstructured) string {
	return objectKey(object.GetKind(), object.GetNamespace(), object.GetName())
}

// settled drops the fields that a cluster fills in differently each time.
func settled(content map[string]any) map[string]any {
	delete(content, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "finalizers", "ownerReferences"} {
		unstructured.RemoveNestedField(content, "metadata", field)
	}
	if address, _, _ := unstructured.NestedString(content, "spec", "clusterIP"); address != "None" {
		unstructured.RemoveNestedField(content, "spec", "clusterIP")
	}
	unstructured.RemoveNestedField(content, "spec", "clusterIPs")
	return content
}
