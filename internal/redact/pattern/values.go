package pattern

import "strings"

var (
	word    = lazy(`^[A-Za-z][a-z]{0,11}$`)
	digits  = lazy(`^\d+$`)
	label   = lazy(`^[\w.:/,\[\]-]{1,253}$`)
	keyword = lazy(`(?i)^(true|false|yes|no|on|off|none|null|enabled?|disabled?|default|always|never|required?|` +
		`debug|info|warning|error|https?|localhost|utf-?8|password|secret|token|bearer|basic)$`)
	common = lazy(`(?i)^(admin|public|private|internal|external|service|server|client|cluster|local|system|` +
		`string|object|memory|mysql|redis|linux|latest|standard)$`)
	// variable stands for a value, in a shell, a pod's spec, a template or a help text.
	variable = lazy(`^(\$\{.*|\$\(.*|\$[A-Z_]+|\$[a-z_]+|\{\{.*|\{\w*\}|%s|%\(\w+\)s|<[\w -]+>|\*+)$`)
	filePath = lazy(`^(/[a-z_.][a-z0-9_.-]{0,19}){2,}/?$`)
	// measure is a small number, a quantity, a duration, a version or an IP address.
	measure = lazy(`^(-?\d{1,5}|\d{1,6}(ms|[smhdkKMG]|[KMGT]i?B?)|v?\d{1,4}(\.\d{1,4}){1,3}([:/]\d{1,5})?)$`)
	upper   = lazy(`^[A-Z]{1,20}\d{0,3}[A-Z]?([_.-]+([A-Z]{1,20}\d{0,3}[A-Z]?|\d{1,4}))*$`)
	spelled = lazy(`^([A-Za-z][a-z]{0,19}([A-Z][a-z]{1,15})*([A-Z]{1,4}|\d{1,3}[a-z]?)?|\d{0,4})$`)
	token   = lazy(`^[\w+/=%.~-]{6,}$`)
)

// Word reports whether text may be an ordinary word.
func Word(text string) bool { return word().MatchString(text) }

// Number reports whether text is all digits.
func Number(text string) bool { return digits().MatchString(text) }

// Label reports whether text has the form of a name or an address.
func Label(text string) bool { return label().MatchString(text) }

// Placeholder reports whether text is no secret even under a secret's name: a keyword, a variable or a file's path.
func Placeholder(text string) bool {
	return text == "" || keyword().MatchString(text) || variable().MatchString(text) || filePath().MatchString(text)
}

// Ordinary reports whether text is a value that any configuration has.
func Ordinary(text string) bool {
	return Placeholder(text) || measure().MatchString(text) || common().MatchString(text)
}

// Spelled reports whether text is made of words, as a setting's name is and a random string is not.
func Spelled(text string) bool {
	if upper().MatchString(text) {
		return true
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("_.-/: ", r) }) {
		if !spelled().MatchString(part) {
			return false
		}
	}
	return true
}

// Opaque reports whether text looks like a random string.
func Opaque(text string) bool { return token().MatchString(text) && !Spelled(text) && !Ordinary(text) }
