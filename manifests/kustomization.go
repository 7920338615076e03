package manifests

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}

func holdsKustomization(dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// kustomization builds one of the user's.
func (l *loader) kustomization(dir string) ([]Object, error) {
	disk := &userDisk{FileSystem: filesys.MakeFsOnDisk(), loader: l, resources: map[string]bool{}}
	objects, err := build(disk, dir)
	return objects, cmp.Or(disk.refusal, err)
}

// userDisk gives kustomize the files under `resources` in a form that it reads whole. By itself it stops
// after the first object of a UTF-16 file or a JSON stream. Other files, such as a generator's, stay as they are.
type userDisk struct {
	filesys.FileSystem
	loader    *loader
	resources map[string]bool
	// refusal is kept because kustomize takes a file that it cannot read for a folder, and complains of that.
	refusal error
}

func (d *userDisk) ReadFile(name string) ([]byte, error) {
	text, err := d.FileSystem.ReadFile(name)
	if err != nil {
		return nil, err
	}
	d.loader.included[name] = true
	if isKustomization(name) {
		d.noteResources(filepath.Dir(name), text)
	}
	if !d.resources[name] {
		return text, nil
	}
	text, err = d.loader.wholeText(name)
	if err != nil {
		d.refusal = fmt.Errorf("%s: %w", name, err)
		return nil, err
	}
	values, rest := leadingJSON(text)
	return bytes.Join(append(values, rest), []byte("\n---\n")), nil
}

func (d *userDisk) noteResources(dir string, text []byte) {
	var listed types.Kustomization
	_ = yaml.Unmarshal(text, &listed) // kustomize names the fault
	for _, entry := range listed.Resources {
		if target, err := resolve(filepath.Join(dir, entry)); err == nil {
			d.resources[target] = true
		}
	}
}
