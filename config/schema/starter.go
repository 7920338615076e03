package schema

import (
	_ "embed"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/stackctl/stackctl/config"
)

//go:embed starter.yaml
var starter string

// WriteStarter writes a first config at path, which must not exist, and the schema that it links beside it.
func WriteStarter(path string, builtIn []string) (schemaPath string, err error) {
	schema, err := JSON(builtIn)
	if err != nil {
		return "", err
	}
	schemaPath = strings.TrimSuffix(path, filepath.Ext(path)) + ".schema.json"
	link := "# yaml-language-server: $schema=" + url.PathEscape(filepath.Base(schemaPath)) + "\n"
	if err := config.CreateFile(path, []byte(link+starter), 0o644); err != nil {
		return "", err
	}
	return schemaPath, renameio.WriteFile(schemaPath, schema, 0o644)
}
