package manifests

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/config"
)

// kustomizing admits one build at a time: kustomize keeps its OpenAPI schema in globals.
var kustomizing sync.Mutex

func build(files filesys.FileSystem, dir string) ([]Object, error) {
	kustomizing.Lock()
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, dir)
	kustomizing.Unlock()
	if err != nil {
		return nil, fmt.Errorf("kustomize: %w", err)
	}
	var documents []Document
	for _, resource := range built.Resources() {
		text, err := resource.MarshalJSON()
		if err == nil {
			documents, err = appendDocument(documents, text)
		}
		if err != nil {
			return nil, err
		}
	}
	return objectsOf(documents), nil
}

func buildOverlay(memory filesys.FileSystem, overlay types.Kustomization, base string) ([]Object, error) {
	overlay.Resources = append(slices.Clone(overlay.Resources), base)
	text, err := yaml.Marshal(overlay)
	if err != nil {
		return nil, err
	}
	if err := memory.WriteFile("/overlay/kustomization.yaml", text); err != nil {
		return nil, err
	}
	return build(memory, "/overlay")
}

// Kustomize builds the kustomization in dir, under an overlay if one is given. It may refer to anything in files.
func Kustomize(files fs.FS, dir string, overlay *types.Kustomization) ([]Object, error) {
	memory := filesys.MakeFsInMemory()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return memory.WriteFile(path.Join("/base", name), content)
	})
	if err != nil {
		return nil, err
	}
	if overlay == nil {
		return build(memory, path.Join("/base", dir))
	}
	return buildOverlay(memory, *overlay, path.Join("../base", dir))
}

// Patch applies kustomize patches. One that matches none of the objects changes nothing.
func Patch(objects []Object, patches []config.Patch) ([]Object, error) {
	for _, patch := range patches {
		target, err := targetOf(patch)
		if err != nil {
			return nil, err
		}
		// Only candidates go through kustomize, which is slow on large sets.
		var chosen, rest []Object
		for _, object := range objects {
			if mayMatch(target, object) {
				chosen = append(chosen, object)
			} else {
				rest = append(rest, object)
			}
		}
		if len(chosen) == 0 {
			continue
		}
		stream, err := Encode(chosen)
		if err != nil {
			return nil, err
		}
		memory := filesys.MakeFsInMemory()
		if err := memory.WriteFile("/overlay/objects.yaml", stream); err != nil {
			return nil, err
		}
		overlay := types.Kustomization{Patches: []types.Patch{{Patch: patch.Patch, Target: target}}}
		if chosen, err = buildOverlay(memory, overlay, "objects.yaml"); err != nil {
			return nil, err
		}
		objects = append(rest, chosen...)
	}
	return objects, nil
}

// targetOf returns what a patch selects: its target, or else the object that it names itself.
func targetOf(patch config.Patch) (*types.Selector, error) {
	if t := patch.Target; t != nil {
		gvk := resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}
		id := resid.ResId{Gvk: gvk, Name: t.Name, Namespace: t.Namespace}
		return &types.Selector{ResId: id, LabelSelector: t.LabelSelector, AnnotationSelector: t.AnnotationSelector}, nil
	}
	named, err := Decode([]byte(patch.Patch))
	if err != nil || len(named) != 1 {
		unnamed := errors.New("a patch without a target must name one object by apiVersion, kind and metadata.name")
		return nil, errors.Join(unnamed, err)
	}
	return &types.Selector{ResId: resid.ResId{Gvk: resid.Gvk{Kind: named[0].GetKind()}, Name: named[0].GetName()}}, nil
}

func mayMatch(target *types.Selector, object Object) bool {
	selector, err := types.NewSelectorRegex(target)
	if err != nil {
		return true // kustomize names the fault
	}
	kind := object.GroupVersionKind()
	return selector.MatchName(object.GetName()) &&
		selector.MatchGvk(resid.Gvk{Group: kind.Group, Version: kind.Version, Kind: kind.Kind})
}

// Matches reports whether a patch selects any of the objects by kind and name.
func Matches(patch config.Patch, objects []Object) bool {
	target, err := targetOf(patch)
	return err == nil && slices.ContainsFunc(objects, func(object Object) bool { return mayMatch(target, object) })
}
