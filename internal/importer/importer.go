// Package importer turns an Atmosphere inventory into a config and the secrets of its cloud.
package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/importer/ansible"
)

// Options are what a conversion needs beside the inventory.
type Options struct {
	// Stages are the names of the built-in stages.
	Stages []string
	// SecretsDir is where Result.Files will be, relative to the config.
	SecretsDir string
	Cloud      Cloud
}

// Result is a converted inventory.
type Result struct {
	Config []byte
	Domain string
	// Files are the secrets that the config refers to, by their names in SecretsDir.
	Files map[string]string
	// Secrets go into the cluster, under Atmosphere's variable names.
	Secrets map[string]string
	// Skipped lists every variable, or part of one, that is in none of the above.
	Skipped []Skipped
	// Notes say what the operator must still do or check.
	Notes []string
}

// Skipped is a variable that was not carried over.
type Skipped struct {
	Variable string `json:"variable"`
	File     string `json:"file"`
	Reason   string `json:"reason"`
}

type conversion struct {
	Options
	Result
	inventory *ansible.Inventory
	scope     *ansible.Scope
	stack     config.Values
}

// Convert reads the variables as the first controller sees them, since Atmosphere installs from there.
func Convert(inventory *ansible.Inventory, options Options) (*Result, error) {
	controllers := inventory.Hosts("controllers")
	if len(controllers) == 0 {
		return nil, errors.New("the inventory has no host in group controllers, so it is not Atmosphere's")
	}
	c := &conversion{
		Options: options, inventory: inventory, scope: inventory.Scope(controllers[0]),
		Result: Result{Files: map[string]string{}, Secrets: map[string]string{}},
		// Atmosphere's defaults are those of ha, whatever the number of nodes. Profile aio would shrink the database.
		// With no nodes listed, stackctl leaves the hosts and their Kubernetes alone.
		stack: config.Values{"apiVersion": config.APIVersion, "kind": config.Kind, "profile": string(config.ProfileHA)},
	}
	if err := errors.Join(c.secrets(), c.hostnames()); err != nil {
		return nil, err
	}
	c.settings()
	c.storage()
	c.tls()
	c.resources()
	c.stages()
	c.listUnused(controllers[0])
	var err error
	c.Config, err = render(c.stack)
	return &c.Result, err
}

// value evaluates a variable, and lists the parts of it that cannot be.
func (c *conversion) value(name string) any {
	value, skipped := c.scope.Value(name)
	for path, reason := range skipped {
		c.skip(path, reason.Error())
	}
	return value
}

func (c *conversion) text(name string) string {
	if value := c.value(name); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// skip lists a variable, or a part of one such as nova_flavors[0].rxtx_factor.
func (c *conversion) skip(path, reason string) {
	name := path[:strings.IndexAny(path+".", ".[")]
	c.Skipped = append(c.Skipped, Skipped{path, c.scope.File(name), reason})
}

// set puts a value, unless it is nil, at a dotted key of the config.
func (c *conversion) set(key string, value any) { put(c.stack, key, value) }

func put(into config.Values, key string, value any) {
	if value == nil {
		return
	}
	first, rest, nested := strings.Cut(key, ".")
	if !nested {
		into[first] = value
		return
	}
	inner, exists := into[first].(config.Values)
	if !exists {
		inner = config.Values{}
		into[first] = inner
	}
	put(inner, rest, value)
}

// secretFile keeps a secret out of the config, which then refers to it.
func (c *conversion) secretFile(name, content string) any {
	if content == "" {
		return nil
	}
	c.Files[name] = content
	return config.Values{"file": c.SecretsDir + "/" + name}
}

func (c *conversion) listUnused(controller string) {
	for _, variable := range c.inventory.Variables() {
		seen := c.scope.Sees(variable)
		reason := reasonFor(variable.Name)
		switch {
		case seen && c.scope.Used(variable.Name):
			continue
		case reason != "":
		case seen:
			reason = "stackctl has no such setting"
		default:
			reason = "it is not the value that the first controller, " + controller + ", sees"
		}
		c.Skipped = append(c.Skipped, Skipped{variable.Name, variable.File, reason})
	}
	slices.SortFunc(c.Skipped, func(a, b Skipped) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Variable, b.Variable), cmp.Compare(a.Reason, b.Reason))
	})
	c.Skipped = slices.Compact(c.Skipped)
}

func reasonFor(name string) string {
	switch prefix, _, _ := strings.Cut(name, "_"); {
	case prefix == "ansible":
		return "only Ansible needs it"
	case name == "atmosphere_storage":
		return "up would return to the default Ceph pools: " +
			"set these backends in the values of glance, cinder, nova and libvirt first"
	case strings.HasSuffix(name, "_ingress_annotations"):
		return "write it as a patch on the stage's Ingress"
	case slices.Contains([]string{
		"kubernetes", "kubelet", "kubeadm", "containerd", "sysctls", "lpfc", "multipathd", "ethtool",
	}, prefix):
		return "the nodes stay as they are"
	case prefix == "ceph" && !strings.HasSuffix(name, helmValues):
		return "Ceph stays as it is"
	}
	return ""
}

// render writes the config with its keys in the order of the documentation.
func render(stack config.Values) ([]byte, error) {
	text := bytes.NewBufferString(
		"# Imported from an Atmosphere inventory. Run \"stackctl plan\" before the first \"stackctl up\".\n")
	for _, key := range []string{
		"apiVersion", "kind", "profile", "domain", "region", "hostnames",
		"cluster", "kubernetes", "network", "storage", "tls", "images", "cloud", "stages",
	} {
		if stack[key] == nil {
			continue
		}
		encoder := yaml.NewEncoder(text)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(config.Values{key: stack[key]}), encoder.Close()); err != nil {
			return nil, fmt.Errorf("write the config: %w", err)
		}
	}
	return text.Bytes(), nil
}
