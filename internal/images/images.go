// Package images finds the container images that an object names.
package images

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Find lists an object's images, always in the same order. It looks in every field, since operators are told
// their images in custom resources, flags, environment variables and config files.
func Find(object map[string]any) []string {
	if object["kind"] == "CustomResourceDefinition" { // its examples and defaults run nothing
		return nil
	}
	return find(nil, "", object)
}

func find(found []string, key string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		variable, named := value["name"].(string)
		for _, name := range slices.Sorted(maps.Keys(value)) {
			inner := value[name]
			// An environment variable's name says what its value is.
			if named && name == "value" {
				name = variable
			}
			if name != "annotations" && name != "labels" {
				found = find(found, name, inner)
			}
		}
	case []any:
		for _, inner := range value {
			found = find(found, key, inner)
		}
	case string:
		if key == "image" && patterns().whole.MatchString(value) {
			return append(found, value)
		}
		for _, match := range patterns().setting.FindAllStringSubmatch(key+"="+value, -1) {
			if namesImage(strings.ToLower(match[1])) {
				found = append(found, match[2])
			}
		}
	}
	return found
}

// namesImage passes over two defaults that operators carry for what the stack leaves off:
// Rook's CSI drivers and Thanos.
func namesImage(setting string) bool {
	unused := strings.HasPrefix(setting, "rook_csi") || setting == "--thanos-default-base-image"
	return !unused && (strings.Contains(setting, "image") || strings.HasSuffix(setting, "config-reloader"))
}

var patterns = sync.OnceValue(func() (p struct{ whole, setting *regexp.Regexp }) {
	const name = `[a-z0-9][a-z0-9._-]*(?:(?::\d+)?(?:/[a-z0-9._-]+)+)?`
	const tag, digest = `:\w[\w.-]*`, `@sha256:[0-9a-f]{64}`
	p.whole = regexp.MustCompile(`^` + name + `(?:` + tag + `)?(?:` + digest + `)?$`)
	// Outside a field called image, only a tag or a digest tells a reference from other text.
	const pinned = name + `(?:` + tag + `(?:` + digest + `)?|` + digest + `)`
	p.setting = regexp.MustCompile(`(?m)([\w.-]+)["']?(?:=|: +)["']?(` + pinned + `)(?:["',\s]|$)`)
	return p
})
