package redact

import (
	"strings"
	"unicode/utf8"

	"github.com/stackctl/stackctl/internal/redact/pattern"
)

// AddEntry makes known one entry of a Secret. All of it is secret, and so is each value of a file in it, unless it is
// plainly a name, an address or a common value.
func (r *Redactor) AddEntry(key, value string) {
	value = strings.TrimSpace(value)
	if !isFile(value) {
		r.addValue(key, value)
	}
	if !isFile(value) && !isSettingsFile(key) {
		return
	}
	r.addDeclared(key, value)
	for _, setting := range settingsOf(key, value) {
		r.addSetting(setting)
	}
}

// addTheirEntry is AddEntry for a Secret that the user may not have written. Of a file it takes only what is named or
// shaped as a secret: the rest of a nova.conf is what Nova's log is about.
func (r *Redactor) addTheirEntry(key, value string) {
	value = strings.TrimSpace(value)
	if !isFile(value) {
		r.addValue(key, value)
		return
	}
	r.addNamed(key, value)
	for _, span := range pattern.Shapes(value) {
		r.addCredential(value[span.Start:span.End])
	}
	for _, setting := range settingsOf(key, value) {
		if (len(setting.path) == 0 || pattern.KeyLine().MatchString(setting.value)) && pattern.Opaque(setting.value) {
			r.add(setting.value, probable)
		}
		r.addDeclared(setting.name(), setting.value)
	}
}

func isFile(text string) bool {
	structured := strings.HasPrefix(text, `{"`) && strings.HasSuffix(text, "}")
	return utf8.ValidString(text) && !strings.HasPrefix(text, "-----") && (structured || strings.Contains(text, "\n"))
}

func (r *Redactor) addSetting(s setting) {
	words := strings.Fields(s.value)
	switch {
	case len(s.path) > 0 && strings.Contains(s.value, "\n"):
		r.AddEntry(s.name(), s.value)
	case len(s.path) > 0, len(words) == 1:
		r.addValue(s.name(), s.value)
	case len(words) == 2:
		r.addValue(words[0], unquote(words[1]))
	default:
		// A whole line of prose or of a script is likely to occur elsewhere.
		r.addParts(s.value)
	}
}

func (r *Redactor) addValue(name, value string) {
	r.addDeclared(name, value)
	scheme, _, isURL := strings.Cut(value, "://")
	switch {
	case strings.HasPrefix(value, "-----BEGIN CERTIFICATE") && !strings.Contains(value, "PRIVATE"):
	case strings.HasPrefix(value, "-----"), !utf8.ValidString(value):
		r.add(value, probable)
	case isURL && pattern.Label(strings.ReplaceAll(scheme, "+", "")):
		r.addAddress(value)
	case pattern.PlainName(name) && pattern.Label(value) && !pattern.Opaque(value):
	case strings.ContainsFunc(value, alphanumeric):
		r.addProbable(value)
		r.addParts(value)
	}
}

// addAddress leaves the host and a path of words readable.
func (r *Redactor) addAddress(address string) {
	_, rest, _ := strings.Cut(pattern.BareURL(address), "://")
	_, path, _ := strings.Cut(rest, "/")
	// Only a path this long has room for a token.
	if len(path) >= 24 && !pattern.Spelled(path) {
		r.add("/"+path, probable)
	}
	r.addParts(strings.ReplaceAll(path, "/", " "))
	_, query, _ := strings.Cut(address, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		r.addValue(name, value)
		r.addParts(name)
	}
}

// addParts finds what a template put into a longer value, such as user:PASSWORD.
func (r *Redactor) addParts(value string) {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n\"'=:;,&@(){}[]<>", r) }
	for part := range strings.FieldsFuncSeq(value, separates) {
		if pattern.Opaque(part) {
			r.add(part, probable)
		}
	}
	if !strings.ContainsAny(value, " \t") {
		r.addProbable(value[strings.LastIndex(value, ":")+1:])
	}
}
