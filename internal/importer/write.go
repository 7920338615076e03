package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stackctl/stackctl/config"
)

// SecretsDir names the folder for the secrets of the config at path, relative to it.
func SecretsDir(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + "-secrets"
}

// CheckFree fails if Write would have to overwrite anything.
func CheckFree(path string) error {
	for _, taken := range []string{path, filepath.Join(filepath.Dir(path), SecretsDir(path))} {
		if _, err := os.Lstat(taken); err == nil {
			return fmt.Errorf("%s exists and is never overwritten: move it away, or name another config with -f", taken)
		}
	}
	_, err := os.Stat(filepath.Dir(path))
	return err
}

// Write saves the config and its secret files. Even the config is for its owner
// alone, since chart values may have come out of Vault.
func (r *Result) Write(path string) error {
	dir := filepath.Join(filepath.Dir(path), SecretsDir(path))
	for name, content := range r.Files {
		destination := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(dir, 0o700), config.CreateFile(destination, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return config.CreateFile(path, r.Config, 0o600)
}
