package manifests

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Digest is a short hash of anything that JSON can hold.
func Digest[T any](value T) (string, error) {
	encoded, err := json.Marshal(value)
	return hash(encoded), err
}

func hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}

// Fingerprint changes whenever anything but an object's status does. It needs only
// metadata, which is what lets an unchanged run check for drift without rendering.
func Fingerprint(object metav1.Object) string {
	version := object.GetResourceVersion()
	if object.GetGeneration() > 0 {
		version = strconv.FormatInt(object.GetGeneration(), 10)
	}
	deleting := object.GetDeletionTimestamp() != nil
	text := []byte(string(object.GetUID()) + " " + version + " " + strconv.FormatBool(deleting))
	for _, fields := range []map[string]string{object.GetLabels(), object.GetAnnotations()} {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if key != "deployment.kubernetes.io/revision" {
				text = append(text, "\x00"+key+"\x00"+fields[key]...)
			}
		}
		text = append(text, '\n')
	}
	return hash(text)[:16]
}

func (e *Entry) saw(live metav1.Object) {
	e.UID, e.Generation, e.Seen = live.GetUID(), live.GetGeneration(), Fingerprint(live)
}

// Untouched reports whether the live object, which may be nil, is as the entry last saw it.
func (e Entry) Untouched(live metav1.Object) bool {
	switch {
	case e.Hook:
		return live != nil || !e.Required
	case live == nil:
		return e.Transient && e.Seen != ""
	}
	return e.Seen == Fingerprint(live)
}
