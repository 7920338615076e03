package atmosphere

import (
	"embed"
	"fmt"

	"github.com/stackctl/stackctl/config"
)

//go:embed values
var staticFiles embed.FS

// staticValues reads values/NAME.yaml and merges the layers over it, later ones winning.
func staticValues(name string, layers ...config.Values) (config.Values, error) {
	file := "values/" + name + ".yaml"
	data, err := staticFiles.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read static values: %w", err)
	}
	values, err := config.ParseValues(file, data)
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		values = config.Merge(values, layer)
	}
	return values, nil
}
