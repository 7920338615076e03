package contents

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stackctl/stackctl/internal/deploy"
	"github.com/stackctl/stackctl/internal/node"
)

// Images lists the container images of the named stages, sorted.
func Images(ctx context.Context, engine *deploy.Engine, names []string) ([]string, error) {
	onNodes, inCluster := engine.Split(names)
	byStage := make([][]string, len(inCluster))
	err := engine.RenderAll(ctx, inCluster, func(position int, rendered []deploy.Rendered) error {
		for _, step := range rendered {
			for _, object := range step.Objects {
				if object.GetKind() != "CustomResourceDefinition" {
					byStage[position] = findImages(byStage[position], "", object.Object)
				}
			}
		}
		return nil
	})
	images := append([]string{}, slices.Concat(byStage...)...)
	if len(onNodes) > 0 {
		images = append(images, node.Images(engine.Config)...)
	}
	slices.Sort(images)
	return slices.Compact(images), err
}

// findImages looks in every field, since operators are told their images in custom resources,
// flags, environment variables and config files.
func findImages(found []string, key string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			// An environment variable's name says what its value is.
			if variable, named := value["name"].(string); named && name == "value" {
				name = variable
			}
			if name != "annotations" && name != "labels" {
				found = findImages(found, name, inner)
			}
		}
	case []any:
		for _, inner := range value {
			found = findImages(found, key, inner)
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

// namesImage passes over two defaults that operators carry for what the stack leaves off: Rook's CSI drivers and Thanos.
func namesImage(setting string) bool {
	unused := strings.HasPrefix(setting, "rook_csi") || setting == "--thanos-default-base-image"
	return !unused && (strings.Contains(setting, "image") || strings.HasSuffix(setting, "config-reloader"))
}

var patterns = sync.OnceValue(func() (p struct{ whole, setting *regexp.Regexp }) {
	const name, tag, digest = `[a-z0-9][a-z0-9._-]*(?:(?::\d+)?(?:/[a-z0-9._-]+)+)?`, `:\w[\w.-]*`, `@sha256:[0-9a-f]{64}`
	p.whole = regexp.MustCompile(`^` + name + `(?:` + tag + `)?(?:` + digest + `)?$`)
	// Outside a field called image, only a tag or a digest tells a reference from other text.
	p.setting = regexp.MustCompile(`(?m)([\w.-]+)["']?(?:=|: +)["']?(` + name + `(?:` + tag + `(?:` + digest + `)?|` + digest + `))(?:["',\s]|$)`)
	return p
})
