package secrets

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mask stands in for a secret.
const Mask = "***"

// shortest is the least that is masked: anything shorter would blank out ordinary words.
const shortest = 5

var urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^/:@\s]*:)[^/@\s]+@`) })

// Redactor masks known secrets in text: plain, in base64, URL-encoded or quoted. The zero value knows none.
type Redactor struct {
	mu       sync.Mutex
	forms    map[string]struct{}
	replacer *strings.Replacer
}

// Add makes secrets known.
func (r *Redactor) Add(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.forms == nil {
		r.forms = map[string]struct{}{}
	}
	for _, secret := range secrets {
		if len(secret) < shortest {
			continue
		}
		for _, form := range formsOf(secret) {
			if len(form) >= shortest {
				r.forms[form] = struct{}{}
			}
		}
	}
	r.replacer = nil
}

func formsOf(secret string) []string {
	quoted, _ := json.Marshal(secret)
	goQuoted := strconv.Quote(secret)
	forms := []string{
		goQuoted[1 : len(goQuoted)-1], base64.URLEncoding.EncodeToString([]byte(secret)),
		secret, url.QueryEscape(secret), url.PathEscape(secret), url.User(secret).String(),
		string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(secret, "'", "''"), base64.StdEncoding.EncodeToString([]byte(secret)),
	}
	// Inside longer base64 text a secret may start at any of three offsets.
	for offset := range 3 {
		inner := secret[offset:]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(inner[:len(inner)/3*3])))
	}
	// YAML indents each line of a key by itself.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= 16 && !strings.HasPrefix(line, "-----") {
			forms = append(forms, line)
		}
	}
	return forms
}

// Redact returns text with every known secret, and any password in a URL, masked.
func (r *Redactor) Redact(text string) string {
	r.mu.Lock()
	if r.replacer == nil {
		var pairs []string
		for _, form := range slices.SortedFunc(maps.Keys(r.forms), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, form, Mask)
		}
		r.replacer = strings.NewReplacer(pairs...)
	}
	replacer := r.replacer
	r.mu.Unlock()
	text = replacer.Replace(text)
	if !strings.Contains(text, "://") {
		return text
	}
	return urlPassword().ReplaceAllString(text, "${1}"+Mask+"@")
}

// RedactValue returns a copy of decoded JSON with each key and scalar masked by itself, to keep the syntax.
func (r *Redactor) RedactValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		masked := make(map[string]any, len(value))
		for key, item := range value {
			masked[r.Redact(key)] = r.RedactValue(item)
		}
		return masked
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = r.RedactValue(item)
		}
		return masked
	case string:
		return r.Redact(value)
	case int64, float64:
		// A password of digits that a template left unquoted.
		if text := fmt.Sprint(value); r.Redact(text) != text {
			return Mask
		}
	}
	return value
}
