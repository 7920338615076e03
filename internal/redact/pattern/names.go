// Package pattern is redact's one list of what secrets, and harmless text, look like. It stands apart and imports
// nothing of stackctl so that config and source, which lie below redact, can read it.
package pattern

import (
	"regexp"
	"strings"
	"sync"
)

func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// These match a name as snake spells it.
var (
	secretName = lazy(`(passwords?|passwd|passphrase|secret|tokens?|keks?|credentials?|secret_key_base|` +
		`(secret|private|api|access|encryption|heartbeat|admin|hmac|signing|master|licen[cs]e)_?key|` +
		`(api|hmac|fernet)_keys|(^|_)(pass|pwd|pw|psk|salt)|(db|require|store|key|bind)pass|(root|bind)pw)$`)
	notSecretName = lazy(`^existing.*secret|pull_?secret$|^rbd_pool_secret$|(proxy|cgi|wsgi)_pass$|^automount`)
	referenceName = lazy(`(secret|secret_?key|credentials)$`)
	suspectName   = lazy(`password|secret|(^|_)(keys?|keyring|token|pin|login|community|seed|cookie|signature|sig|` +
		`auth|authorization|jwt|headers?)$`)
	plainName = lazy(`(name|user|namespace|hosts?|port|domain|region|interface|type|provider|database|` +
		`(^|_)(db|mode|level|env|environment|driver|backend|scheme|protocol|format|version|kind|class|image))$`)
	openStackName = lazy(`^(barbican|cinder|designate|glance|heat|horizon|ironic|keystone|magnum|manila|neutron|` +
		`nova|octavia|placement|staffeln)([.-]|$)`)
)

// snake spells dbPass, DB_PASS and --db-pass alike.
func snake(name string) string {
	var text strings.Builder
	var previous rune
	for _, letter := range strings.TrimLeft(name, "-") {
		if 'A' <= letter && letter <= 'Z' && 'a' <= previous && previous <= 'z' {
			text.WriteByte('_')
		}
		if letter == '-' || letter == '.' {
			letter = '_'
		}
		text.WriteRune(letter)
		previous = letter
	}
	return strings.ToLower(text.String())
}

// SecretName reports whether a setting's name says that its value is a secret.
func SecretName(name string) bool {
	name = snake(name)
	return secretName().MatchString(name) && !notSecretName().MatchString(name)
}

// ReferenceName reports whether a setting, such as tlsSecret, may as well name a Secret or one of its keys.
func ReferenceName(name string) bool { return referenceName().MatchString(snake(name)) }

// SuspectName is wider than SecretName: enough to mask a value where it stands, but not wherever else it occurs.
func SuspectName(name string) bool {
	return SecretName(name) || suspectName().MatchString(snake(name)) && !PlainName(name)
}

// PlainName reports whether a setting holds a name, an address or a choice.
func PlainName(name string) bool { return plainName().MatchString(snake(name)) }

// OpenStackName reports whether an object or a file is named after an OpenStack service.
func OpenStackName(name string) bool { return openStackName().MatchString(name) }
