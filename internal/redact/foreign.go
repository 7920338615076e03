package redact

import (
	"encoding/base64"
	"strings"

	"github.com/stackctl/stackctl/internal/redact/pattern"
)

// Foreign is Redact for what other programs wrote: it also masks whatever the text gives as a secret.
// In stackctl's own messages that would hide the cause after "get a token:".
func (r *Redactor) Foreign(text string) string { return maskLikely(r.Redact(text)) }

// ForeignValue returns a copy of decoded JSON with Foreign applied to each string, so that neither escapes hide a
// secret nor a mask breaks the syntax.
func (r *Redactor) ForeignValue(value any) any {
	m := r.matcher()
	return rewrite(value, field{}, func(at field, text string) string {
		if at.isKey {
			return m.maskDistinct(text)
		}
		return maskLikely(m.maskField(at, text))
	})
}

// MaskLog masks a pod's output, given the data of the Secrets that the pod reads, whoever made them.
func (r *Redactor) MaskLog(log string, secrets []map[string][]byte) string {
	all := r.clone()
	for _, data := range secrets {
		for key, value := range data {
			all.addTheirEntry(key, string(value))
		}
	}
	return all.Foreign(log)
}

func maskLikely(text string) string {
	return pattern.Encoded().ReplaceAllStringFunc(maskSpans(text, pattern.Assigned(text)), func(run string) string {
		// The part before an error counts too: the run may have been cut off.
		plain, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(run, "="))
		if len(pattern.Shapes(string(plain))) > 0 || len(pattern.Assigned(string(plain))) > 0 {
			return Mask
		}
		return run
	})
}
