package secrets

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// patterns find secrets by their looks. What their first group matches is kept, and the second is the secret.
var patterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)(bearer |authorization["']?[:=] ?["']?basic )([\w.~+/=-]{8,})`),
		regexp.MustCompile(`()(gAAAAA[\w=-]{40,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)`),
		// Ceph's keys, which the charts' Jobs print before any Secret holds them.
		regexp.MustCompile(`()(AQ[A-Za-z0-9+/]{36}==)`),
		regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY-----)([^-]+)`),
		// The tail of a log may hold only the end of a key.
		regexp.MustCompile(`(?m)()((?:^[ \t]*[\w+/=]+\r?\n)+[ \t]*-----END [A-Z ]*PRIVATE KEY-----)`),
		// This goes last: it masks one word, which may be the one that another pattern starts with.
		regexp.MustCompile(`(?i)((?:password|passwd|passphrase|token|kek|client[_-]?secret|(?:secret|private|api|access|encryption)[_-]?key)["']?(?:[ \t]*=[ \t]*|:[ \t]*)|secret["']?[ \t]*=[ \t]*|secret["']: ?|--password[ \t]+)("[^"\n]+"|'[^'\n]+'|\S+)`),
	}
})

var encoded = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9+/]{24,}=*`) })

// maskEncoded masks base64 that holds what looks like a secret.
func maskEncoded(text string) string {
	return encoded().ReplaceAllStringFunc(text, func(run string) string {
		// The part before an error counts too: the run may have been cut off.
		plain, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(run, "="))
		if slices.ContainsFunc(patterns(), func(pattern *regexp.Regexp) bool { return pattern.Match(plain) }) {
			return Mask
		}
		return run
	})
}

// Spot returns the secrets in text that are long enough to be masked wherever else they turn up.
func Spot(text string) (found []string) {
	for _, pattern := range patterns() {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			if value := strings.Trim(match[2], `"'`); len(value) >= 12 {
				found = append(found, value)
			}
		}
	}
	return found
}

// RedactForeign is Redact for what other programs wrote: it also masks whatever looks like a secret.
// In stackctl's own messages that would hide the cause after "get a token:".
func (r *Redactor) RedactForeign(text string) string {
	text = r.Redact(text)
	for _, pattern := range patterns() {
		text = pattern.ReplaceAllString(text, "${1}"+Mask)
	}
	return maskEncoded(text)
}

// MaskLog masks a pod's output, given the data of the Secrets that the pod reads, whoever made them.
func (r *Redactor) MaskLog(log string, secrets []map[string][]byte) string {
	var known Redactor
	for _, data := range secrets {
		for key, value := range data {
			known.AddEntry(key, string(value))
		}
	}
	return r.RedactForeign(known.Redact(log))
}
