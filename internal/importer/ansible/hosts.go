package ansible

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"
	"go.yaml.in/yaml/v3"
)

const maxHosts = 20_000

func (inv *Inventory) readHosts(file string) error {
	data, err := inv.readFile(file)
	if err != nil {
		return err
	}
	section := regexp.MustCompile(`(?m)^\[\S+\]`)
	if extension := path.Ext(file); extension == ".ini" || extension == "" && section.Match(data) {
		return inv.readINI(file, string(data))
	}
	var groups ordered[yamlGroup]
	if err := inv.decode(data, &groups); err != nil {
		return err
	}
	return inv.addGroups(file, groups)
}

func (inv *Inventory) group(name string) *group {
	if inv.groups[name] == nil {
		inv.groups[name] = &group{}
	}
	return inv.groups[name]
}

// addHosts takes a name, perhaps with a port, or a pattern such as ctl[01:03].
func (inv *Inventory) addHosts(into *group, pattern string, vars []Variable) error {
	if before, rest, isRange := strings.Cut(pattern, "["); isRange {
		bounds, after, _ := strings.Cut(rest, "]")
		names, err := expandRange(bounds)
		for _, name := range names {
			if err == nil {
				err = inv.addHosts(into, before+name+after, vars)
			}
		}
		return err
	}
	if len(into.hosts) >= maxHosts {
		return fmt.Errorf("a group is over the limit of %d hosts", maxHosts)
	}
	if strings.Count(pattern, ":") == 1 {
		pattern, _, _ = strings.Cut(pattern, ":")
	}
	host := cmp.Or(inv.hosts[pattern], &owner{})
	host.inline = append(host.inline, vars...)
	inv.hosts[pattern], into.hosts = host, append(into.hosts, pattern)
	return nil
}

func expandRange(bounds string) ([]string, error) {
	parts := append(strings.Split(bounds, ":"), "1", "")
	first, firstErr := strconv.Atoi(parts[0])
	last, lastErr := strconv.Atoi(parts[1])
	step, stepErr := strconv.Atoi(parts[2])
	format := fmt.Sprintf("%%0%dd", len(parts[0]))
	if firstErr != nil && len(parts[0]) == 1 && len(parts[1]) == 1 {
		first, last, firstErr, lastErr, format = int(parts[0][0]), int(parts[1][0]), nil, nil, "%c"
	}
	if errors.Join(firstErr, lastErr, stepErr) != nil || step < 1 || first < 0 || last < first || last-first > maxHosts {
		return nil, fmt.Errorf("[%s] is not a range of hosts such as [01:03]", bounds)
	}
	var names []string
	for i := range (last-first)/step + 1 {
		names = append(names, fmt.Sprintf(format, first+i*step))
	}
	return names, nil
}

func (inv *Inventory) readINI(file, text string) error {
	current, kind := inv.group("ungrouped"), ""
	for i, line := range strings.Split(text, "\n") {
		var err error
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			section, _, _ := strings.Cut(line[1:], "]")
			section, kind, _ = strings.Cut(section, ":")
			current = inv.group(section)
		case kind == "children":
			current.children = append(current.children, strings.Fields(line)[0])
		case kind == "vars":
			var vars []Variable
			vars, err = inv.assignments(file, line)
			current.inline = append(current.inline, vars...)
		default:
			err = inv.readHostLine(current, file, line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

func (inv *Inventory) readHostLine(into *group, file, line string) error {
	words, err := shlex.Split(line)
	if err != nil || len(words) == 0 {
		return err
	}
	vars, err := inv.assignments(file, words[1:]...)
	if err != nil {
		return err
	}
	return inv.addHosts(into, words[0], vars)
}

// assignments reads NAME=VALUE. As in Ansible, a value is text unless it is a Python literal.
func (inv *Inventory) assignments(file string, texts ...string) ([]Variable, error) {
	var vars []Variable
	for _, text := range texts {
		name, raw, found := strings.Cut(text, "=")
		if !found {
			return nil, errors.New("expected NAME=VALUE")
		}
		raw = strings.TrimSpace(raw)
		var value any
		pythonLiteral := regexp.MustCompile(`^(True|False|0|-?[1-9][0-9]*|".*"|'.*'|\[.*\]|\{['"].*\})$`)
		if !pythonLiteral.MatchString(raw) || inv.decode([]byte(raw), &value) != nil {
			value = raw
		}
		vars = append(vars, Variable{strings.TrimSpace(name), file, value})
	}
	return vars, nil
}

type yamlGroup struct {
	Hosts    ordered[map[string]any]
	Children ordered[yamlGroup]
	Vars     map[string]any
}

// ordered is a mapping that remembers its order, since the first controller's variables count.
type ordered[V any] struct {
	names  []string
	values map[string]V
}

// UnmarshalYAML uses the older signature, which keeps the decoder's guard against alias bombs.
func (o *ordered[V]) UnmarshalYAML(unmarshal func(any) error) error {
	var nodes map[string]yaml.Node
	if err := errors.Join(unmarshal(&o.values), unmarshal(&nodes)); err != nil {
		return err
	}
	o.names = slices.SortedFunc(maps.Keys(nodes), func(a, b string) int {
		return cmp.Or(
			cmp.Compare(nodes[a].Line, nodes[b].Line),
			cmp.Compare(nodes[a].Column, nodes[b].Column),
			cmp.Compare(a, b),
		)
	})
	return nil
}

func (inv *Inventory) addGroups(file string, groups ordered[yamlGroup]) error {
	for _, name := range groups.names {
		group, content := inv.group(name), groups.values[name]
		group.inline = append(group.inline, variables(file, content.Vars)...)
		group.children = append(group.children, content.Children.names...)
		for _, pattern := range content.Hosts.names {
			if err := inv.addHosts(group, pattern, variables(file, content.Hosts.values[pattern])); err != nil {
				return err
			}
		}
		if err := inv.addGroups(file, content.Children); err != nil {
			return err
		}
	}
	return nil
}
