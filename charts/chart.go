// Package charts renders Helm charts and keeps ordinary Helm releases. It is the only importer of Helm.
//
// Helm loads and renders a chart and defines the stored format. A Step runs the hooks and writes the objects
// through package manifests, so that waits, cancellation and drift work as they do for every other stage.
package charts

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/stackctl/stackctl/manifests"
)

// Chart is a chart that can be loaded.
type Chart struct {
	// Digest changes with the chart's content.
	Digest string
	// files are shared, never a loaded chart: rendering rewrites one.
	files func() ([]*loader.BufferedFile, error)
}

// Pinned returns the chart in dir of a source whose digest is known. It opens nothing until it is rendered.
func Pinned(open func() (fs.FS, error), dir, sourceDigest string) Chart {
	return Chart{Digest: sourceDigest + " " + dir, files: func() ([]*loader.BufferedFile, error) {
		source, err := open()
		if err != nil {
			return nil, err
		}
		return readFiles(source, dir)
	}}
}

func fromFiles(files []*loader.BufferedFile) (Chart, error) {
	digest, err := manifests.Digest(files)
	return Chart{Digest: digest, files: func() ([]*loader.BufferedFile, error) { return files, nil }}, err
}

func fromLoaded(loaded *chart.Chart, err error) (Chart, error) {
	if err != nil {
		return Chart{}, err
	}
	files := make([]*loader.BufferedFile, len(loaded.Raw))
	for i, file := range loaded.Raw {
		files[i] = &loader.BufferedFile{Name: file.Name, Data: file.Data}
	}
	return fromFiles(files)
}

func readFiles(source fs.FS, dir string) (files []*loader.BufferedFile, err error) {
	rules := ignore.Empty()
	if text, err := fs.ReadFile(source, path.Join(dir, ignore.HelmIgnore)); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(text)); err != nil {
			return nil, err
		}
	}
	rules.AddDefaults()
	err = fs.WalkDir(source, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		relative := strings.TrimPrefix(name, dir+"/")
		switch ignored := rules.Ignore(relative, info); {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case ignored || entry.IsDir():
			return nil
		}
		data, err := fs.ReadFile(source, name)
		files = append(files, &loader.BufferedFile{Name: relative, Data: bytes.TrimPrefix(data, []byte("\ufeff"))})
		return err
	})
	return files, err
}

func (c Chart) load() (*chart.Chart, error) {
	files, err := c.files()
	if err != nil {
		return nil, err
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	if kind := loaded.Metadata.Type; kind != "" && kind != "application" {
		return nil, fmt.Errorf("%s is a %s chart, which cannot be installed", loaded.Name(), kind)
	}
	present := map[string]bool{}
	for _, dependency := range loaded.Dependencies() {
		present[dependency.Name()] = true
	}
	for _, wanted := range loaded.Metadata.Dependencies {
		if !present[wanted.Name] {
			return nil, fmt.Errorf("chart %s depends on %s, which is not in its charts folder", loaded.Name(), wanted.Name)
		}
	}
	return loaded, nil
}

// templatesOf lists the templates of a chart and its subcharts.
func templatesOf(loaded *chart.Chart) []*chart.File {
	templates := slices.Clone(loaded.Templates)
	for _, dependency := range loaded.Dependencies() {
		templates = append(templates, templatesOf(dependency)...)
	}
	return templates
}
