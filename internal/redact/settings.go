package redact

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/internal/redact/pattern"
)

// setting is one value in a file. A line that sets nothing has no path.
type setting struct {
	path  []string
	value string
}

func (s setting) name() string {
	if len(s.path) == 0 {
		return ""
	}
	return s.path[len(s.path)-1]
}

func isTreeFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".dockerconfigjson"}, path.Ext(name))
}

func isSettingsFile(name string) bool {
	flat := []string{".conf", ".ini", ".cfg", ".cnf", ".toml", ".properties", ".env"}
	return isTreeFile(name) || slices.Contains(flat, path.Ext(name))
}

// settingsOf reads a file as YAML or JSON if it may be that, and otherwise line by line.
func settingsOf(name, text string) []setting {
	if isTreeFile(name) || !isSettingsFile(name) {
		settings, isTree := treeSettings(text)
		if isTree {
			return settings
		}
	}
	return lineSettings(text)
}

func treeSettings(text string) (settings []setting, isTree bool) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if err != nil {
			return settings, errors.Is(err, io.EOF)
		}
		for _, root := range document.Content {
			if root.Kind == yaml.ScalarNode && root.Value != "" {
				return nil, false
			}
			settings = appendLeaves(settings, nil, root)
		}
	}
}

func appendLeaves(settings []setting, path []string, node *yaml.Node) []setting {
	switch node.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			settings = appendLeaves(settings, append(slices.Clip(path), pair[0].Value), pair[1])
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			settings = appendLeaves(settings, path, item)
		}
	case yaml.ScalarNode:
		settings = append(settings, setting{path, strings.TrimSpace(node.Value)})
	}
	return settings
}

func lineSettings(text string) (settings []setting) {
	var section []string
	var open continuation
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimRight(line, " \t\r")
		heading, match := pattern.Section().FindStringSubmatch(line), pattern.Setting().FindStringSubmatch(line)
		switch {
		case line == "":
		case open.holds(line):
			last := &settings[len(settings)-1]
			last.value += "\n" + line
		case heading != nil:
			section = heading[1:]
		// A line of base64 may end in one equals sign.
		case match == nil, pattern.KeyLine().MatchString(line):
			settings = append(settings, setting{value: strings.TrimSpace(line)})
		default:
			settings = append(settings, setting{append(slices.Clip(section), match[2]), match[3]})
			open = continuationOf(line, match[3])
		}
	}
	for i := range settings {
		settings[i].value = unquote(settings[i].value)
	}
	return settings
}

// unquote drops the quotes around a value, and the punctuation or comment after them.
func unquote(value string) string {
	value = strings.TrimSpace(value)
	if value == "" || value[0] != '"' && value[0] != '\'' {
		return strings.TrimRight(value, ",;")
	}
	end := strings.LastIndexByte(value, value[0])
	if end == 0 {
		return value[1:]
	}
	return strings.TrimSpace(strings.Trim(value[:end], value[:1]))
}

// continuation follows a value over the lines after its first. The zero value holds none.
type continuation struct {
	active bool
	indent int
	// closer ends an open quote or key.
	closer  string
	escaped bool
}

func continuationOf(line, value string) continuation {
	c := continuation{active: true, indent: indentOf(line), escaped: strings.HasSuffix(line, `\`)}
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if strings.HasPrefix(value, quote) {
			if !strings.Contains(value[len(quote):], quote) {
				c.closer = quote
			}
			return c
		}
	}
	if strings.HasPrefix(value, "-----BEGIN") && !strings.Contains(value, "-----END") {
		c.closer = "-----END"
	}
	return c
}

// holds reports whether the next line that is not blank belongs to the value.
func (c *continuation) holds(line string) bool {
	c.active = c.active && (c.closer != "" || c.escaped || indentOf(line) > c.indent)
	c.escaped = strings.HasSuffix(line, `\`)
	if strings.Contains(line, c.closer) {
		c.closer = ""
	}
	return c.active
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
