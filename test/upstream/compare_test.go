//go:build upstream

package upstream

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// cloud is what an installer leaves, as far as it is compared.
type cloud struct {
	releases map[string]release
	// objects are keyed by "KIND NAMESPACE/NAME".
	objects map[string]member
}

type release struct {
	// chart is "NAMESPACE NAME-VERSION", or empty if it is not known.
	chart  string
	values map[string]any
}

type member struct {
	// release is "-" outside Helm.
	release string
	// content is nil if it is not known.
	content map[string]any
}

func objectKey(kind, namespace, name string) string { return kind + " " + namespace + "/" + name }

// comparison collects the differences between Atmosphere's cloud and ours.
type comparison struct {
	differences []difference
	// counterparts pairs each of the reference's secrets and IDs with the one we have in its place.
	counterparts map[string]string
}

func compare(theirs, ours cloud) []difference {
	c := comparison{counterparts: map[string]string{}}
	for _, name := range inBoth(&c, "release", theirs.releases, ours.releases) {
		their, our := theirs.releases[name], ours.releases[name]
		if our.chart != "" && our.chart != their.chart {
			c.add("release "+name+" chart", their.chart, our.chart)
		}
		c.trees("values "+name, their.values, our.values)
	}
	for _, key := range inBoth(&c, "object", theirs.objects, ours.objects) {
		their, our := theirs.objects[key], ours.objects[key]
		// The reference credits a namespace to the release that happened to come first.
		if their.release != our.release && !strings.HasPrefix(key, "Namespace ") {
			c.add("object "+key+" release", their.release, our.release)
		}
		if their.content != nil && our.content != nil {
			c.trees("field "+key, their.content, our.content)
		}
	}
	return c.differences
}

func (c *comparison) add(id, theirs, ours string) {
	c.differences = append(c.differences, difference{id, fmt.Sprintf("Atmosphere has %.90s, we have %.90s", theirs, ours)})
}

// inBoth returns the keys on both sides, and records the others.
func inBoth[V any](c *comparison, what string, theirs, ours map[string]V) (both []string) {
	for _, key := range slices.Sorted(maps.Keys(theirs)) {
		if _, ok := ours[key]; ok {
			both = append(both, key)
		} else {
			c.add(what+" "+key+" missing", "it", "none")
		}
	}
	for key := range ours {
		if _, ok := theirs[key]; !ok {
			c.add(what+" "+key+" extra", "none", "it")
		}
	}
	return both
}

// madeUp matches the reference's secrets and IDs: "fake-", plain or in base64, and public keys.
var madeUp = regexp.MustCompile(`^(fake-|ZmFrZS|ssh-ed25519 )`)

func (c *comparison) trees(prefix string, theirs, ours map[string]any) {
	theirLeaves, ourLeaves := map[string]string{}, map[string]string{}
	flatten(theirLeaves, "", theirs)
	flatten(ourLeaves, "", ours)
	for _, path := range slices.Sorted(maps.Keys(theirLeaves)) {
		their := theirLeaves[path]
		our, present := ourLeaves[path]
		delete(ourLeaves, path)
		switch {
		case !present:
			c.add(prefix+" "+path, their, "nothing")
		case strings.HasPrefix(their, "<omitted"):
		case madeUp.MatchString(their):
			// Ours is another, but where they repeat one secret so must we.
			if first, seen := c.counterparts[their]; seen && first != our {
				c.add(prefix+" "+path, their, "another secret than elsewhere in its place")
			} else {
				c.counterparts[their] = our
			}
		case their != our:
			c.add(prefix+" "+path, their, our)
		}
	}
	for path, our := range ourLeaves {
		c.add(prefix+" "+path, "nothing", our)
	}
}

// flatten writes each scalar under its path, as the text that a template would print. Empty maps leave no trace.
func flatten(leaves map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			flatten(leaves, strings.TrimPrefix(path+"."+key, "."), child)
		}
	case []any:
		if len(value) == 0 {
			leaves[path] = "[]"
		}
		for i, name := range itemNames(value) {
			flatten(leaves, path+"["+name+"]", value[i])
		}
	case float64:
		leaves[path] = strconv.FormatFloat(value, 'f', -1, 64)
	case nil:
		leaves[path] = "null"
	default:
		leaves[path] = fmt.Sprint(value)
	}
}

// itemNames names a list's items by a field that tells them apart, or else by their places.
func itemNames(items []any) []string {
	for _, field := range []string{"mountPath", "name"} {
		var names []string
		for _, item := range items {
			fields, _ := item.(map[string]any)
			if name, ok := fields[field].(string); ok && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if len(names) == len(items) {
			return names
		}
	}
	names := make([]string, len(items))
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}
