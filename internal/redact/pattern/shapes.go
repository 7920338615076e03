package pattern

import (
	"regexp"
	"strings"
)

// Span is where a secret lies in a text.
type Span struct{ Start, End int }

// shapes are secrets whatever surrounds them. The first group is the secret. Looking for the hint first keeps
// megabytes of manifests away from the expressions.
var shapes = []struct {
	hint       string
	expression func() *regexp.Regexp
}{
	// Ceph's keys, which the charts' Jobs print before any Secret holds them.
	{"==", lazy(`(AQ[A-Za-z0-9+/]{36}==)`)},
	{"gAAAAA", lazy(`(gAAAAA[\w=-]{40,})`)},
	{"eyJ", lazy(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)`)},
	{"PRIVATE KEY", lazy(`-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([^-\s](?:[^-]*[^-\s])?)`)},
	// The tail of a log may hold only the end of a key.
	{"PRIVATE KEY", lazy(`(?m)((?:^[ \t]*[\w+/=]+\r?\n)+)[ \t]*-----END [A-Z ]*PRIVATE KEY-----`)},
	{"@tcp(", lazy(`\w:([^\s"]+)@tcp\(`)},
	{"@unix(", lazy(`\w:([^\s"]+)@unix\(`)},
}

var (
	header = lazy(`(?i)(?:bearer |authorization["']?[:=] ?["']?basic )([\w.~+/=-]{8,})`)
	// assignment is a name and what leads to its value: in a file, a DSN, JSON or a command line.
	assignment = lazy(`([\w.-]+)(\\?["']?[ \t]*=[ \t]*|\\?["']?:[ \t]*)|(?:^|\s)(--[\w-]+)[ \t]+`)
	assigned   = lazy(`^(?:\\"([^"\n]+)\\"|"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|(\S+))`)
	// Encoded matches base64.
	Encoded = lazy(`[A-Za-z0-9+/]{24,}=*`)
)

// Shapes finds what can only be a secret: keys, tokens, and the credentials in URLs.
func Shapes(text string) []Span {
	spans := inURLs(text)
	for _, shape := range shapes {
		if strings.Contains(text, shape.hint) {
			spans = append(spans, groups(shape.expression(), text)...)
		}
	}
	return spans
}

// Assigned finds what text gives as a secret: password=…, --token … or Bearer …. In prose it finds too much.
func Assigned(text string) []Span {
	spans := groups(header(), text)
	for _, match := range assignment().FindAllStringSubmatchIndex(text, -1) {
		name := firstGroup(match)
		// Kubernetes' messages name objects as "secret: NAME".
		namesObject := strings.HasSuffix(strings.ToLower(text[name.Start:name.End]), "secret") &&
			text[name.End] == ':' && !strings.Contains(strings.ToLower(text[name.Start:name.End]), "client")
		if namesObject || !SecretName(text[name.Start:name.End]) {
			continue
		}
		value := assigned().FindStringSubmatchIndex(text[match[1]:])
		if value != nil {
			span := firstGroup(value)
			spans = append(spans, Span{match[1] + span.Start, match[1] + span.End})
		}
	}
	return spans
}

func groups(expression *regexp.Regexp, text string) (spans []Span) {
	for _, match := range expression.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, firstGroup(match))
	}
	return spans
}

// firstGroup returns the first group that took part in a match.
func firstGroup(match []int) Span {
	i := 2
	for match[i] < 0 {
		i += 2
	}
	return Span{match[i], match[i+1]}
}
