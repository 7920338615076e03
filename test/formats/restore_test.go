package formats

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/test/harness"
)

// emptySite has the old config and backup, and a cluster with nothing in it.
func emptySite(t *testing.T) *harness.Site {
	t.Parallel()
	site := harness.New(t, sandbox.Options{CNI: true, StorageClass: "standard"})
	site.Flags = []string{"--yes", "--stand-ins", "--timeout=2m"}
	site.Env = append(site.Env, "STACKCTL_PASSPHRASE=made-up")
	site.Check(os.CopyFS(site.Dir, os.DirFS("testdata/site")))
	backup, err := os.ReadFile("testdata/secrets.age")
	site.Check(err)
	site.Write("old.age", string(backup))
	return site
}

// oldSite has the cluster as the old program left it.
func oldSite(t *testing.T) *harness.Site {
	site := emptySite(t)
	var records []manifests.Object
	var uids []string
	for _, object := range oldObjects(site) {
		ref := kube.RefOf(object)
		switch {
		case object.Object["type"] == "stackctl.io/stage.v1":
			records = append(records, object)
		case ref.Is("Node"):
			editMetadata(site, ref, "labels", object.GetLabels())
		default:
			uids = append(uids, string(object.GetUID()), restore(site, object, uids))
		}
	}
	for _, record := range records {
		replaceInRecord(site, record, uids)
		restore(site, record, uids)
	}
	return site
}

func oldObjects(site *harness.Site) (objects []manifests.Object) {
	zipped, err := os.ReadFile("testdata/cluster.jsonl.gz")
	site.Check(err)
	for line := range bytes.Lines(unzip(site, zipped)) {
		object := &unstructured.Unstructured{}
		site.Check(object.UnmarshalJSON(line))
		objects = append(objects, object)
	}
	return objects
}

// restore creates an object with its old field managers, and returns its new UID. uids holds pairs of old and new.
func restore(site *harness.Site, object manifests.Object, uids []string) string {
	ref := kube.RefOf(object)
	// A controller may have been quicker.
	if site.Get(ref) == nil {
		text, err := object.MarshalJSON()
		site.Check(err)
		site.Create(strings.NewReplacer(uids...).Replace(string(text)))
		editMetadata(site, ref, "managedFields", object.GetManagedFields())
	}
	return site.UID(ref)
}

func editMetadata(site *harness.Site, ref kube.Ref, field string, value any) {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{field: value}})
	site.Check(err)
	site.Edit(ref, string(patch))
}

// replaceInRecord works on the text, so that today's types have no say in what the record holds.
func replaceInRecord(site *harness.Site, record manifests.Object, uids []string) {
	encoded, _, _ := unstructured.NestedString(record.Object, "data", "record")
	zipped, err := base64.StdEncoding.DecodeString(encoded)
	site.Check(err)
	// A restored object starts again at its first generation.
	text := regexp.MustCompile(`"generation":\d+`).ReplaceAllString(string(unzip(site, zipped)), `"generation":1`)
	var replaced bytes.Buffer
	writer := gzip.NewWriter(&replaced)
	_, err = strings.NewReplacer(uids...).WriteString(writer, text)
	site.Check(err)
	site.Check(writer.Close())
	record.Object["data"] = map[string]any{"record": base64.StdEncoding.EncodeToString(replaced.Bytes())}
}

func unzip(site *harness.Site, zipped []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	site.Check(err)
	text, err := io.ReadAll(reader)
	site.Check(err)
	return text
}
