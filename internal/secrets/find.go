package secrets

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stackctl/stackctl/config"
)

var (
	setting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)([\w.-]+)["']?[ \t]*[=:][ \t]*["']?([^=\s].*?)["']?,?\s*$`)
	})
	// word is a value such as a user's or a region's name, which Secrets hold beside the real secrets.
	word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_-]{0,11}$`) })
	// label is a longer one, which counts as a name only under a plain key.
	label    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.-]{1,63}$`) })
	plainKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?i)(name|user|namespace|host|port|domain|region|interface|auth_url|type|provider|database|\.crt)$`)
	})
)

// PlainKey says that Secrets hold a name or an address under a key. Masking "openstack" would leave nothing to read.
func PlainKey(key string) bool { return plainKey().MatchString(key) }

// AddValues makes known each string, in chart values or an object, whose key or variable has a sensitive name.
func (r *Redactor) AddValues(values any) {
	switch values := values.(type) {
	case map[string]any:
		for key, value := range values {
			if variable, named := values["name"].(string); named && key == "value" {
				key = variable
			}
			if text, isText := value.(string); isText {
				r.addNamed(key, text)
			}
			r.AddValues(value)
		}
	case []any:
		for _, value := range values {
			r.AddValues(value)
		}
	}
}

func (r *Redactor) addNamed(name, value string) {
	// Masking these would garble the output, and so give them away.
	if config.SensitiveName(name) && !slices.Contains([]string{"password", "secret", "token", "false"}, value) {
		r.Add(value)
	}
}

// AddEntry makes known what is secret in one entry of a Secret. Of a configuration file or an address, that is only a part.
func (r *Redactor) AddEntry(key, value string) {
	value = strings.TrimSpace(value)
	address, err := url.Parse(value)
	switch {
	case strings.Contains(value, "\n") && !strings.HasPrefix(value, "-----") && setting().MatchString(value):
		for _, match := range setting().FindAllStringSubmatch(value, -1) {
			r.addNamed(match[1], match[2])
		}
	case err == nil && address.Host != "":
		password, _ := address.User.Password()
		r.Add(password)
		// Only a path this long has room for a token.
		if len(address.RequestURI()) > 24 {
			r.Add(address.RequestURI())
		}
	case word().MatchString(value), PlainKey(key) && label().MatchString(value):
		r.addNamed(key, value)
	default:
		r.Add(value)
	}
}
