package redact

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/internal/redact/pattern"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// differs follows a value that is masked in both states, and is not the same.
const differs = " (differs)"

// Diff shows the lines in which two states of an object differ, masked. Of a Secret it names the keys and settings
// that changed, and shows lines only from OpenStack's own files in a built-in stage.
//
// A value that only a Secret's old state holds is known once that state has been given to AddObject.
func (r *Redactor) Diff(before, after *unstructured.Unstructured, builtIn bool) string {
	m := r.matcher()
	old, now := outlineOf(before), outlineOf(after)
	oldMasked, nowMasked := rewrite(old, field{}, m.maskForDiff), rewrite(now, field{}, m.maskForDiff)
	text := changedLines(linesOf(oldMasked), linesOf(markHidden(old, now, oldMasked, nowMasked)))
	if text == "" && !slices.Equal(linesOf(old), linesOf(now)) {
		text = "  " + Mask + differs + "\n"
	}
	if kube.RefOf(after).Is("Secret") {
		text += m.changedEntries(before, after, builtIn)
	}
	return text
}

func outlineOf(object *unstructured.Unstructured) map[string]any {
	fields := manifests.Essence(object)
	if kube.RefOf(object).Is("Secret") {
		delete(fields, "data")
		delete(fields, "stringData")
	}
	// kubectl keeps a copy of the whole object, a Secret's data included, in this annotation.
	unstructured.RemoveNestedField(fields, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	return fields
}

func linesOf(value any) []string {
	text, _ := yaml.Marshal(value)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// maskForDiff masks more than maskField, since the cluster's state may hold secrets that the config never had.
func (m *matcher) maskForDiff(at field, text string) string {
	switch {
	case !at.isKey && pattern.SecretName(at.name) && !pattern.Placeholder(text):
		return Mask
	case at.identifies():
		return m.maskDistinct(text)
	case strings.Contains(text, "\n"):
		return strings.Join(m.maskLines(m.maskDistinct(text)), "\n")
	}
	return maskLikely(m.mask(text))
}

// markHidden returns nowMasked with a mark on each string whose change the masks hide.
func markHidden(old, now, oldMasked, nowMasked any) any {
	switch masked := nowMasked.(type) {
	case map[string]any:
		child := func(value any, key string) any {
			fields, _ := value.(map[string]any)
			return fields[key]
		}
		for key, item := range masked {
			masked[key] = markHidden(child(old, key), child(now, key), child(oldMasked, key), item)
		}
	case []any:
		child := func(value any, i int) any {
			items, _ := value.([]any)
			if len(items) != len(masked) {
				return nil
			}
			return items[i]
		}
		for i, item := range masked {
			masked[i] = markHidden(child(old, i), child(now, i), child(oldMasked, i), item)
		}
	case string:
		oldText, _ := old.(string)
		nowText, _ := now.(string)
		if oldMasked == nowMasked && oldText != nowText {
			if strings.HasSuffix(masked, "\n") {
				return masked + Mask + differs + "\n"
			}
			return masked + differs
		}
	}
	return nowMasked
}

func changedLines(before, after []string) string {
	old, now := strings.Join(before, "\n")+"\n", strings.Join(after, "\n")+"\n"
	diff, err := udiff.ToUnifiedDiff("", "", old, udiff.Lines(old, now), 2)
	if err != nil {
		return "  " + Mask + differs + "\n"
	}
	marks := map[udiff.OpKind]string{udiff.Equal: "  ", udiff.Delete: "- ", udiff.Insert: "+ "}
	var text strings.Builder
	for i, hunk := range diff.Hunks {
		if i > 0 {
			text.WriteString("  ...\n")
		}
		var added []string
		for _, line := range hunk.Lines {
			if line.Kind == udiff.Insert {
				added = append(added, line.Content)
			}
		}
		for _, line := range hunk.Lines {
			if line.Kind == udiff.Delete {
				line.Content = maskReplaced(line.Content, added)
			}
			text.WriteString(marks[line.Kind] + line.Content)
		}
	}
	return text.String()
}

// maskReplaced masks a removed line from where its successor has a secret: what a secret replaces was likely one too.
func maskReplaced(line string, added []string) string {
	for _, successor := range added {
		start, _, masked := strings.Cut(successor, Mask)
		// YAML quotes a value that starts with the mask.
		start = strings.TrimRight(start, `'"`)
		rest, same := strings.CutPrefix(line, start)
		if masked && same && strings.TrimSpace(start) != "" && !strings.HasPrefix(strings.TrimLeft(rest, `'"`), Mask) {
			return start + Mask + "\n"
		}
	}
	return line
}
