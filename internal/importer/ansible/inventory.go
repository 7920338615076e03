// Package ansible reads an Ansible inventory the way Ansible does, without running any of it.
package ansible

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const maxFileSize = 4 << 20

// Variable is one definition. Its value may still hold templates: see Scope.
type Variable struct {
	Name string
	// File is relative to the inventory.
	File  string
	value any
}

// Inventory holds groups, hosts and their variables.
type Inventory struct {
	files     fs.FS
	passwords Passwords
	groups    map[string]*group
	hosts     map[string]*owner
}

// An owner is a group or a host. What its own files define wins over the hosts file.
type owner struct{ inline, fromFiles []Variable }

type group struct {
	owner
	hosts, children []string
}

// Read loads the hosts files, group_vars and host_vars at the top of files.
func Read(files fs.FS, passwords Passwords) (*Inventory, error) {
	inv := &Inventory{files: files, passwords: passwords, groups: map[string]*group{"all": {}}, hosts: map[string]*owner{}}
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name, extension := entry.Name(), path.Ext(entry.Name())
		stem := strings.TrimSuffix(name, extension)
		namedLikeInventory := stem == "hosts" || stem == "inventory"
		if !entry.IsDir() && namedLikeInventory && (extension == ".ini" || holdsYAML(name)) {
			if err := inv.readHosts(name); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	if len(inv.hosts) == 0 {
		return nil, errors.New("found no hosts: expected a file such as hosts.ini or hosts.yml")
	}
	for name, group := range inv.groups {
		if err := inv.readVars(path.Join("group_vars", name), &group.owner); err != nil {
			return nil, err
		}
	}
	for name, host := range inv.hosts {
		if err := inv.readVars(path.Join("host_vars", name), host); err != nil {
			return nil, err
		}
	}
	return inv, nil
}

func holdsYAML(name string) bool {
	return slices.Contains([]string{"", ".yml", ".yaml", ".json"}, path.Ext(name))
}

// readVars takes the first that exists of the folder base and the files base, base.yml and so on.
func (inv *Inventory) readVars(base string, into *owner) error {
	for _, extension := range []string{"", ".yml", ".yaml", ".json"} {
		if _, err := fs.Stat(inv.files, base+extension); !errors.Is(err, fs.ErrNotExist) {
			return inv.readVarsAt(base+extension, into)
		}
	}
	return nil
}

func (inv *Inventory) readVarsAt(name string, into *owner) error {
	info, err := fs.Stat(inv.files, name)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		data, err := inv.readFile(name)
		var values map[string]any
		if err == nil {
			err = inv.decode(data, &values)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		into.fromFiles = append(into.fromFiles, variables(name, values)...)
		return nil
	}
	entries, err := fs.ReadDir(inv.files, name)
	for _, entry := range entries {
		inner := entry.Name()
		hiddenOrBackup := strings.HasPrefix(inner, ".") || strings.HasSuffix(inner, "~")
		if err == nil && holdsYAML(inner) && !hiddenOrBackup {
			err = inv.readVarsAt(path.Join(name, inner), into)
		}
	}
	return err
}

func (inv *Inventory) readFile(name string) ([]byte, error) {
	file, err := inv.files.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxFileSize>>20)
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if strings.HasPrefix(text, vaultHeader) {
		return decrypt(text, inv.passwords)
	}
	return []byte(text), nil
}

func variables(file string, values map[string]any) []Variable {
	var list []Variable
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, Variable{name, file, values[name]})
	}
	return list
}

// Hosts lists the members of a group and of its children, in the inventory's order.
func (inv *Inventory) Hosts(name string) []string {
	var hosts []string
	seen := map[string]bool{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if group := inv.groups[queue[0]]; group != nil && !seen["group "+queue[0]] {
			seen["group "+queue[0]] = true
			queue = append(queue, group.children...)
			for _, host := range group.hosts {
				if !seen[host] {
					seen[host], hosts = true, append(hosts, host)
				}
			}
		}
	}
	return hosts
}

// Scope returns the variables that a host sees.
func (inv *Inventory) Scope(host string) *Scope {
	depths := inv.depths()
	var groups []string
	for name := range inv.groups {
		if name == "all" || slices.Contains(inv.Hosts(name), host) {
			groups = append(groups, name)
		}
	}
	slices.SortFunc(groups, func(a, b string) int { return cmp.Or(cmp.Compare(depths[a], depths[b]), cmp.Compare(a, b)) })
	var inline, fromFiles []Variable
	for _, name := range groups {
		inline, fromFiles = append(inline, inv.groups[name].inline...), append(fromFiles, inv.groups[name].fromFiles...)
	}
	scope := &Scope{variables: map[string]Variable{}, used: map[string]bool{}}
	for _, variable := range slices.Concat(inline, fromFiles, inv.hosts[host].inline, inv.hosts[host].fromFiles) {
		scope.variables[variable.Name] = variable
	}
	return scope
}

// depths ranks the groups: a child's variables win over its parents'.
func (inv *Inventory) depths() map[string]int {
	depths := map[string]int{"all": -1}
	// The bound ends the loop even if groups contain each other.
	for pass, changed := 0, true; changed && pass < len(inv.groups); pass++ {
		changed = false
		for name, group := range inv.groups {
			for _, child := range group.children {
				if depths[child] <= depths[name] {
					depths[child], changed = depths[name]+1, true
				}
			}
		}
	}
	return depths
}

// Variables lists every definition, whichever hosts it applies to.
func (inv *Inventory) Variables() []Variable {
	var all []Variable
	for _, group := range inv.groups {
		all = append(append(all, group.inline...), group.fromFiles...)
	}
	for _, host := range inv.hosts {
		all = append(append(all, host.inline...), host.fromFiles...)
	}
	return all
}
