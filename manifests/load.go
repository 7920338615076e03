package manifests

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ErrEmpty means that a location has no manifests.
var ErrEmpty = errors.New("holds no objects")

// Read reads a kustomization, a folder of YAML and JSON files with its subfolders, or one file. It follows links.
// Each notice names something that was passed over although it looks like a manifest, or like a part of one.
func Read(location string) (objects []Object, notices []string, err error) {
	l := &loader{read: map[string]bool{}, included: map[string]bool{}}
	if isKustomization(location) {
		location = filepath.Dir(location)
	}
	if err := l.visit(location, nil); err != nil {
		return nil, nil, err
	}
	for _, file := range l.passed {
		target, err := resolve(file.name)
		if err == nil && !l.read[target] && !l.included[target] && looksLikeManifest(file.name) {
			l.notices = append(l.notices, file.name+" is not applied: "+file.why)
		}
	}
	if len(l.objects) == 0 {
		// Taken at its word, an empty folder would prune the whole stage.
		return nil, nil, fmt.Errorf("%s %w%s", location, ErrEmpty, strings.Join(append([]string{""}, l.notices...), "; "))
	}
	return l.objects, l.notices, nil
}

type loader struct {
	objects []Object
	notices []string
	passed  []passedFile
	// read holds resolved paths, so that what two links lead to counts once.
	read map[string]bool
	// included holds those that a kustomization has used.
	included map[string]bool
}

type passedFile struct{ name, why string }

// visit reads a file or a folder. parents are the resolved folders that led to it.
func (l *loader) visit(name string, parents []string) error {
	info, err := os.Stat(name)
	if err != nil {
		return unreachable(name, err)
	}
	if len(parents) > 0 && !info.IsDir() && !hasExtension(name, ".yaml", ".yml", ".json") {
		l.passOver(name, "its name does not end in .yaml, .yml or .json")
		return nil
	}
	target, err := resolve(name)
	if err != nil {
		return err
	}
	kustomized := info.IsDir() && holdsKustomization(name)
	if info.IsDir() && !kustomized && holdsAny(target, parents) {
		return fmt.Errorf("%s is a link in a loop: it leads back to %s", name, target)
	}
	if l.read[target] {
		return nil
	}
	l.read[target] = true
	var found []Object
	switch {
	case kustomized:
		l.passOver(name, "the kustomization does not list it")
		found, err = l.kustomization(target)
	case info.IsDir():
		return l.folder(name, append(slices.Clip(parents), target))
	case info.Mode().IsRegular():
		found, err = l.file(name)
	default:
		err = errors.New("not a regular file")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	l.objects = append(l.objects, found...)
	return nil
}

func (l *loader) folder(name string, parents []string) error {
	entries, err := os.ReadDir(name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		child := filepath.Join(name, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") {
			l.passOver(child, "it is hidden")
		} else if err := l.visit(child, parents); err != nil {
			return err
		}
	}
	return nil
}

// passOver remembers a file, or all those below a folder. They are not needed, so a failure to look is no error.
func (l *loader) passOver(name, why string) {
	if filepath.Base(name) == ".git" {
		return
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		l.passed = append(l.passed, passedFile{name, why})
		return
	}
	_ = fs.WalkDir(os.DirFS(name), ".", func(below string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		l.passed = append(l.passed, passedFile{filepath.Join(name, below), why})
		return nil
	})
}

func unreachable(name string, cause error) error {
	target, err := os.Readlink(name)
	if err != nil {
		return cause
	}
	return fmt.Errorf("%s is a link to %s: %w", name, target, errors.Unwrap(cause))
}

func resolve(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// holdsAny reports whether one of the paths is the folder, or lies below it.
func holdsAny(folder string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	})
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// looksLikeManifest goes by the keys in a file's start. Documentation only quotes manifests.
func looksLikeManifest(name string) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || hasExtension(name, ".md", ".rst", ".adoc") {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	text, _ := toUTF8(start)
	has := func(key string) bool { return regexp.MustCompile(key + `["']?\s*:`).Match(text) }
	return has("apiVersion") && has("kind") && has("metadata")
}
