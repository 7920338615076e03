package config

import (
	"os"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Secret is text that must never be printed, given as text, {file: PATH} or {env: NAME}.
// The fmt package shows it masked; string(secret) is the text.
type Secret string

// String masks the secret.
func (Secret) String() string { return "(secret)" }

// GoString masks the secret.
func (s Secret) GoString() string { return s.String() }

func (s *Secret) decode(d *document, node *yaml.Node, key string) {
	text := node.Value
	if node.Kind != yaml.ScalarNode {
		// Nothing of the mapping is quoted: it may be a password in braces.
		form := ""
		if node.Kind == yaml.MappingNode && len(node.Content) == 2 && node.Content[1].Kind == yaml.ScalarNode {
			form = node.Content[0].Value
		}
		switch form {
		case "env":
			if text = os.Getenv(node.Content[1].Value); text == "" {
				d.fail(node, key, "the environment variable %s is not set", node.Content[1].Value)
			}
		case "file":
			data, err := readFile(d.path(node.Content[1], key))
			if err != nil {
				d.fail(node, key, "%v", err)
			}
			text = fileText(data)
		default:
			d.fail(node, key, "expected text, {file: PATH} or {env: NAME}")
		}
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		d.fail(node, key, "the secret is not UTF-8 text")
	}
	*s = Secret(text)
}

// fileText drops what an editor adds: a byte-order mark, carriage returns, and the newline after a single line.
func fileText(data []byte) string {
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	if line := strings.TrimRight(text, "\n"); !strings.Contains(line, "\n") {
		return line
	}
	return text
}
