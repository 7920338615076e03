package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stackctl/stackctl/internal/redact/pattern"
)

// matcher finds a fixed set of secrets.
type matcher struct {
	exact *strings.Replacer
	// folded are the secrets with spaces in them, at which YAML may break a line.
	folded []*regexp.Regexp
	// words are secrets that ordinary text may hold too. Masking them everywhere would garble it, and give them away.
	words map[string]certainty
}

func compile(values map[string]certainty, names map[string]bool) *matcher {
	m := &matcher{words: map[string]certainty{}}
	var forms []string
	for value, level := range values {
		if names[value] && level < certain {
			continue
		}
		spellings := spellingsOf(value)
		if names[value] || level == possible || pattern.Word(value) {
			m.words[value] = level
			spellings = nil
		}
		forms = append(append(forms, spellings...), encodingsOf(value)...)
		for _, spelling := range spellings {
			m.addFolded(spelling)
		}
	}
	// The longest goes first, or a secret that starts with another would keep its end.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		if len(form) >= shortest {
			pairs = append(pairs, form, Mask)
		}
	}
	m.exact = strings.NewReplacer(pairs...)
	return m
}

func spellingsOf(secret string) []string {
	inJSON, _ := json.Marshal(secret)
	quoted := strconv.Quote(secret)
	forms := []string{
		secret, quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]), strings.ReplaceAll(secret, "'", "''"),
		url.QueryEscape(secret), url.PathEscape(secret), url.User(secret).String(),
	}
	// A log or a diff may show only some lines of a key.
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if len(line) >= 16 && !strings.HasPrefix(line, "-----") {
			forms = append(forms, line)
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func encodingsOf(secret string) []string {
	data := []byte(secret)
	forms := []string{base64.StdEncoding.EncodeToString(data), base64.URLEncoding.EncodeToString(data)}
	// Inside longer base64 text a secret may start at any of three offsets.
	for offset := range 3 {
		inner := data[offset:]
		forms = append(forms, base64.StdEncoding.EncodeToString(inner[:len(inner)/3*3]))
	}
	return forms
}

func (m *matcher) addFolded(secret string) {
	const longest = 4096
	parts := strings.Fields(secret)
	if len(parts) < 2 || len(secret) > longest {
		return
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	// Between double quotes a fold has backslashes. Only binary data fails to compile, and nothing folds that.
	expression, err := regexp.Compile(strings.Join(parts, `(?:\s|\\n|\\)+`))
	if err == nil {
		m.folded = append(m.folded, expression)
	}
}

func (m *matcher) mask(text string) string { return m.maskWords(m.maskDistinct(text)) }

// maskDistinct masks all that cannot be mistaken for a word or a name.
func (m *matcher) maskDistinct(text string) string {
	if len(text) < shortest {
		return text
	}
	var spans []pattern.Span
	for _, expression := range m.folded {
		for _, match := range expression.FindAllStringIndex(text, -1) {
			spans = append(spans, pattern.Span{Start: match[0], End: match[1]})
		}
	}
	text = m.exact.Replace(maskSpans(text, spans))
	return maskSpans(text, pattern.Shapes(text))
}

func (m *matcher) maskWords(text string) string {
	var spans []pattern.Span
	for word, level := range m.words {
		for end := 0; ; {
			_, after, found := strings.Cut(text[end:], word)
			if !found {
				break
			}
			end = len(text) - len(after)
			before := text[:end-len(word)]
			if standsAlone(before, after) && (level > possible || isWholeValue(before, after)) {
				spans = append(spans, pattern.Span{Start: len(before), End: end})
			}
		}
	}
	return maskSpans(text, spans)
}

// standsAlone reports whether the word between two texts is no part of a longer word, name or path.
func standsAlone(before, after string) bool {
	const joiners = "-_./"
	// MySQL's client takes its password as -pWORD.
	if strings.HasSuffix(before, "-p") {
		before = ""
	}
	before, after = strings.TrimRight(before, joiners), strings.TrimLeft(after, joiners)
	return (before == "" || !alphanumeric(rune(before[len(before)-1]))) &&
		(after == "" || !alphanumeric(rune(after[0])))
}

func isWholeValue(before, after string) bool {
	before = strings.TrimRight(before, " ")
	return (before == "" || strings.ContainsAny(before[len(before)-1:], `=:"'`)) &&
		(after == "" || strings.ContainsAny(after[:1], "\n\"'\\,;&@ "))
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
