package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on what is read, all far above real use.
const (
	// MaxFileSize bounds each config, values, patch and secret file.
	MaxFileSize = 4 << 20
	// MaxStages bounds the entries under stages.
	MaxStages = 5000

	maxExpandedSize = 64 << 20
	// entrySize is what each key and value counts towards maxExpandedSize, beside its text.
	entrySize = 64
	maxDepth  = 100
)

// readFile stops one byte past the limit, so that it also ends on a device or a pipe.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if err == nil && len(data) > MaxFileSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, MaxFileSize>>20)
	}
	return data, err
}

// document is one YAML file being read.
type document struct {
	*problems
	file  string
	sizes map[*yaml.Node]int
}

func (d *document) fail(node *yaml.Node, key, format string, args ...any) {
	d.addAt(position{d.file, node.Line}, key, format, args...)
}

// parse returns the file's content without aliases or merge keys, or nil if it is unreadable.
func (d *document) parse(data []byte) *yaml.Node {
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1}
	if len(data) > MaxFileSize {
		d.fail(root, "", "the file is over the limit of %d MiB", MaxFileSize>>20)
		return nil
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF):
			d.sizes = map[*yaml.Node]int{}
			return d.expand(root, 0)
		case err != nil:
			d.failSyntax(data, err)
			return nil
		case isNull(next.Content[0]):
		case isNull(root):
			root = next.Content[0]
		default:
			d.fail(&next, "", "a second YAML document starts here; a file holds only one")
			return nil
		}
	}
}

func (d *document) failSyntax(data []byte, err error) {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if match := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = match[2]
	} else if rest, ok := strings.CutPrefix(message, "unknown anchor '"); ok {
		// The name is left out: it may be a password that starts with a star.
		before, _, _ := bytes.Cut(data, []byte("*"+strings.TrimSuffix(rest, "' referenced")))
		line += bytes.Count(before, []byte("\n"))
		message = "this alias has no anchor; quote text that starts with *"
	} else if at := regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\x{fffd}]`).FindIndex(data); at != nil {
		line += bytes.Count(data[:at[0]], []byte("\n"))
	}
	d.addAt(position{d.file, line}, "", "invalid YAML: %s%s", message, syntaxHint(data, line))
}

// syntaxHint names what is hard to see. YAML may notice it only on the next line.
func syntaxHint(data []byte, line int) string {
	lines := strings.Split(string(data), "\n")
	for number := min(line, len(lines)); number >= max(line-1, 1); number-- {
		switch text := strings.TrimLeft(lines[number-1], " "); {
		case strings.HasPrefix(text, "\t"):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML needs spaces", number)
		case strings.HasPrefix(text, "```"):
			return "; remove the Markdown fence"
		case strings.Contains(text, "\u00a0"):
			return fmt.Sprintf("; line %d holds a no-break space", number)
		}
	}
	return ""
}

// expand resolves aliases by sharing nodes, so an alias bomb is measured without being built.
func (d *document) expand(node *yaml.Node, depth int) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		if _, done := d.sizes[node.Alias]; !done {
			d.fail(node, "", "this alias refers to a value that contains it")
			return nil
		}
		return node.Alias
	}
	if depth > maxDepth {
		d.fail(node, "", "nested deeper than the limit of %d levels", maxDepth)
		return nil
	}
	if node.Anchor != "" && isNull(node) && node.Value == "" {
		d.fail(node, "", "this anchor has no value; quote text that starts with &")
	}
	if !strings.HasPrefix(node.ShortTag(), "!!") || node.ShortTag() == "!!binary" {
		d.fail(node, "", "YAML tags are not supported; quote text that starts with !")
	}
	size := entrySize + len(node.Value)
	for i, inner := range node.Content {
		if node.Content[i] = d.expand(inner, depth+1); node.Content[i] == nil {
			return nil
		}
		if size += d.sizes[node.Content[i]]; size > maxExpandedSize {
			d.fail(inner, "", "with its aliases expanded, the file is over the limit of %d MiB", maxExpandedSize>>20)
			return nil
		}
	}
	if node.Kind == yaml.MappingNode {
		d.flatten(node)
	}
	d.sizes[node] = size
	return node
}

// flatten reports duplicate keys, and replaces a merge key with the entries it brings.
func (d *document) flatten(mapping *yaml.Node) {
	var content, merged []*yaml.Node
	lines := map[string]int{}
	for name, value := range entries(mapping) {
		first, duplicate := lines[name.Value]
		switch {
		case name.Kind != yaml.ScalarNode:
			d.fail(name, "", "a key must be plain text; quote text that starts with { or [")
			continue
		case duplicate:
			d.fail(name, "", "duplicate key %q, first on line %d", name.Value, first)
			continue
		case name.Tag != "!!merge":
			content = append(content, name, value)
		case value.Kind == yaml.SequenceNode:
			merged = value.Content
		default:
			merged = []*yaml.Node{value}
		}
		lines[name.Value] = name.Line
	}
	for _, source := range merged {
		if source.Kind != yaml.MappingNode {
			d.fail(source, "", "<< merges only mappings")
			continue
		}
		for name, value := range entries(source) {
			if _, taken := lines[name.Value]; !taken {
				lines[name.Value] = name.Line
				content = append(content, name, value)
			}
		}
	}
	mapping.Content = content
}

func entries(mapping *yaml.Node) func(func(name, value *yaml.Node) bool) {
	return func(yield func(name, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
