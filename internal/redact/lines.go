package redact

import (
	"strings"

	"github.com/stackctl/stackctl/internal/redact/pattern"
)

// maskLines masks a file that is shown line by line: its secret settings, with all the lines of their values, and
// whatever else looks like a secret. The result has one line for each of the file's.
func (m *matcher) maskLines(text string) []string {
	lines := strings.Split(text, "\n")
	var secret continuation
	// A template may write a value's further lines without indenting them.
	afterSecret, secretVariable := false, false
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			afterSecret = false
			continue
		}
		match := pattern.Setting().FindStringSubmatch(line)
		free := match == nil && !pattern.Section().MatchString(line) && strings.ContainsFunc(line, alphanumeric)
		if secret.holds(line) || afterSecret && free || pattern.KeyLine().MatchString(line) {
			lines[i] = line[:indentOf(line)] + Mask
			continue
		}
		if match == nil {
			match = pattern.Directive().FindStringSubmatch(line)
		}
		afterSecret = match != nil && (isSecretSetting(match[2], match[3]) || secretVariable && match[2] == "value")
		secretVariable = match != nil && match[2] == "name" && pattern.SecretName(unquote(match[3]))
		if afterSecret {
			lines[i], secret = m.maskDistinct(match[1])+Mask, continuationOf(line, match[3])
		} else {
			lines[i] = maskLikely(m.mask(line))
		}
	}
	return lines
}

func isSecretSetting(name, value string) bool {
	return pattern.SecretName(name) || pattern.SuspectName(name) && (value == "" || !isChoice(name, unquote(value)))
}

// isChoice tells password_expires_days = 90 from pin = 1234.
func isChoice(name, value string) bool {
	return pattern.Placeholder(value) || pattern.Ordinary(value) && strings.Count(name, "_") > 1
}
