package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// replaceFile gives the file the mode, whatever one that it replaces had.
func replaceFile(name string, content []byte, mode fs.FileMode) error {
	file, err := renameio.NewPendingFile(name, renameio.WithTempDir(filepath.Dir(name)), renameio.WithPermissions(mode))
	if err == nil {
		if _, err = file.Write(content); err == nil {
			err = file.CloseAtomicallyReplace()
		}
		err = errors.Join(err, file.Cleanup())
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}

// checkWritable finds a wrong path before the run rather than after it. Empty names are passed over.
func (a *app) checkWritable(names ...string) error {
	taken := map[string]bool{}
	for _, input := range append([]string{defaultConfig, a.kubeconfig, a.bundle}, a.configs...) {
		absolute, _ := filepath.Abs(input)
		taken[absolute] = input != ""
	}
	for _, name := range names {
		if name == "" {
			continue
		}
		absolute, err := filepath.Abs(name)
		if err != nil {
			return err
		}
		if taken[absolute] {
			return fmt.Errorf("cannot write %s: this command uses it for something else", name)
		}
		taken[absolute] = true
		if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is not a regular file", name)
		}
		trial, err := renameio.NewPendingFile(name, renameio.WithTempDir(filepath.Dir(name)))
		if failure := new(*fs.PathError); errors.As(err, failure) {
			err = (*failure).Err
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", name, err)
		}
		if err := trial.Cleanup(); err != nil {
			return err
		}
	}
	return nil
}
