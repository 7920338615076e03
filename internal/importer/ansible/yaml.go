package ansible

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// verbatim starts text that is not a template: a !vault or !unsafe value.
const verbatim = "\x00"

// decode reads YAML 1.1 as Ansible does, so that each value is the one the cloud was installed with.
func (inv *Inventory) decode(data []byte, into any) error {
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		if strings.Contains(err.Error(), "unknown anchor") {
			return errors.New("an alias has no anchor")
		}
		return err
	}
	if err := inv.retype(&root, false); err != nil {
		return err
	}
	err := root.Decode(into)
	// Such an error quotes the value, which may be a secret.
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		line, _, _ := strings.Cut(mismatch.Errors[0], ":")
		return fmt.Errorf("%s: expected a mapping", line)
	}
	return err
}

func (inv *Inventory) retype(node *yaml.Node, unsafe bool) error {
	unsafe = unsafe || node.Tag == "!unsafe"
	if node.Kind == yaml.MappingNode {
		return inv.retypeMapping(node, unsafe)
	}
	for _, inner := range node.Content {
		if err := inv.retype(inner, unsafe); err != nil {
			return err
		}
	}
	switch text := node.Value; {
	case node.Kind != yaml.ScalarNode:
	case node.Tag == "!vault":
		plain, err := decrypt(text, inv.passwords)
		if err != nil {
			return fmt.Errorf("line %d: %w", node.Line, err)
		}
		node.Tag, node.Value = "!!str", verbatim+string(plain)
	case node.Tag == "!unsafe" || unsafe && strings.Contains(text, "{"):
		node.Tag, node.Value = "!!str", verbatim+text
	case node.Style != 0:
	case slices.Contains([]string{"yes", "Yes", "YES", "on", "On", "ON"}, text):
		node.Tag, node.Value = "!!bool", "true"
	case slices.Contains([]string{"no", "No", "NO", "off", "Off", "OFF"}, text):
		node.Tag, node.Value = "!!bool", "false"
	case node.Tag == "!!timestamp", strings.HasPrefix(text, "0o"),
		node.Tag == "!!float" && !regexp.MustCompile(`^[-+]?[0-9_]*\.[0-9_]*([eE][-+][0-9]+)?$`).MatchString(text):
		node.Tag = "!!str"
	}
	return nil
}

// retypeMapping makes every key text. Of two equal keys the later wins.
func (inv *Inventory) retypeMapping(node *yaml.Node, unsafe bool) error {
	var content []*yaml.Node
	places := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: a key must be plain text; quote a value that starts with {{", pair[0].Line)
		}
		if pair[0].Tag != "!!merge" {
			pair[0].Tag = "!!str"
		}
		if err := inv.retype(pair[1], unsafe); err != nil {
			return err
		}
		if place, again := places[pair[0].Value]; again {
			content[place+1] = pair[1]
		} else {
			places[pair[0].Value], content = len(content), append(content, pair...)
		}
	}
	node.Content = content
	return nil
}
