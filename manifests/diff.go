package manifests

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
)

var (
	setting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\s*(?:- |export )?["']?([\w.-]+)["']?(?:\s*[=:]\s*|\s+))\S.*`)
	})
	// opaque is a line that can only be key material.
	opaque = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*[A-Za-z0-9+/]{24,}=*\s*$`) })
)

// Diff shows the lines in which two states of an object differ. A Secret's configuration
// files are shown decoded, without their secret settings; its other values never are.
func Diff(before, after Object, redactor *secrets.Redactor) string {
	text := changedLines("", outlineOf(before), outlineOf(after), redactor)
	if !kube.RefOf(after).Is("Secret") {
		return text
	}
	old, now := Texts(before), Texts(after)
	keys := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		switch {
		case old[key] == now[key]:
		case isConfigFile(key):
			text += changedLines(key, old[key], now[key], redactor)
		default:
			text += fmt.Sprintf("  %s: %s (differs)\n", key, secrets.Mask)
		}
	}
	return text
}

func isConfigFile(name string) bool {
	return name == "local_settings" || slices.Contains([]string{".conf", ".ini", ".cfg", ".cnf", ".yaml", ".yml"}, path.Ext(name))
}

func outlineOf(object Object) string {
	fields := Essence(object)
	if kube.RefOf(object).Is("Secret") {
		delete(fields, "data")
		delete(fields, "stringData")
	}
	// kubectl keeps a copy of the whole object, a Secret's data included, in this annotation.
	unstructured.RemoveNestedField(fields, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	text, _ := yaml.Marshal(fields)
	return string(text)
}

func maskSettings(text string, redactor *secrets.Redactor) string {
	lines := strings.Split(redactor.Redact(text), "\n")
	secretVariable := false
	for i, line := range lines {
		match := setting().FindStringSubmatch(line)
		switch {
		case opaque().MatchString(line):
			lines[i] = secrets.Mask
		case match == nil:
		case config.SensitiveName(match[2]) || secretVariable && match[2] == "value" || match[2] == "key" && strings.Contains(match[1], "="):
			lines[i] = match[1] + secrets.Mask
		}
		secretVariable = match != nil && match[2] == "name" && config.SensitiveName(strings.TrimSpace(line))
	}
	return strings.Join(lines, "\n") + "\n"
}

func changedLines(title, before, after string, redactor *secrets.Redactor) string {
	if before == after {
		return ""
	}
	var text strings.Builder
	if title != "" {
		text.WriteString("  " + title + ":\n")
	}
	before, after = maskSettings(before, redactor), maskSettings(after, redactor)
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 2)
	if err != nil || len(diff.Hunks) == 0 {
		return text.String() + "  " + secrets.Mask + " (a secret value differs)\n"
	}
	marks := map[udiff.OpKind]string{udiff.Equal: "  ", udiff.Delete: "- ", udiff.Insert: "+ "}
	for i, hunk := range diff.Hunks {
		if i > 0 {
			text.WriteString("  ...\n")
		}
		for _, line := range hunk.Lines {
			text.WriteString(marks[line.Kind] + line.Content)
		}
	}
	return text.String()
}

// Masked returns a Secret with its values masked, and any other object as it is.
func Masked(object Object) Object {
	if !kube.RefOf(object).Is("Secret") {
		return object
	}
	masked := object.DeepCopy()
	for _, field := range []string{"data", "stringData"} {
		data, _ := masked.Object[field].(map[string]any)
		for key := range data {
			data[key] = secrets.Mask
		}
	}
	return masked
}
