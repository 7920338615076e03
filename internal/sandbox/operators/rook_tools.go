package operators

import (
	"encoding/json"
	"path"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// Annotations that say what a simulated Ceph holds. docs/sandbox.md describes them.
const (
	bucketsAnnotation = "sandbox.stackctl/buckets"
	poolsAnnotation   = "sandbox.stackctl/pools"
)

// Output returns what a command prints in a pod. Only two listings of Ceph's tools in Rook's operator print anything.
func Output(w *world.World, pod *corev1.Pod, command []string) string {
	if world.Program(pod) != rookOperator {
		return ""
	}
	line := strings.Join(command, " ")
	_, config, _ := strings.Cut(line, "--conf=")
	namespace := path.Base(path.Dir(config))
	annotated := func(kind, annotation string) (words []string) {
		for _, object := range w.Custom(resource(kind)).Find(nil, namespace) {
			words = append(words, strings.Fields(object.GetAnnotations()[annotation])...)
		}
		return words
	}
	listed := []any{}
	switch {
	case strings.HasPrefix(line, "radosgw-admin bucket list "):
		for _, bucket := range annotated(cephStores, bucketsAnnotation) {
			listed = append(listed, bucket)
		}
	case strings.HasPrefix(line, "ceph osd pool ls detail "):
		for _, pool := range annotated(cephClusters, poolsAnnotation) {
			name, copies, _ := strings.Cut(pool, "=")
			size, _ := strconv.Atoi(copies)
			listed = append(listed, fields{"pool_name": name, "size": size})
		}
	default:
		return ""
	}
	encoded, _ := json.Marshal(listed) // texts and numbers always encode
	return string(encoded) + "\n"
}
