package standins

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/stackctl/stackctl/internal/source"
)

// tree is the files of one source.
type tree = fstest.MapFS

type fields = map[string]any

// document is an object, and the condition under which a chart has it.
type document struct {
	object fields
	when   string
}

// generate builds every source from the tables, the folder files (kept as it is)
// and the folder templates (added to charts).
func generate() (map[source.ID]tree, error) {
	rows, err := readTables()
	if err != nil {
		return nil, err
	}
	trees := map[source.ID]tree{}
	write := func(id source.ID, name, text string) {
		if trees[id] == nil {
			trees[id] = tree{}
		}
		trees[id][name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	for _, row := range rows {
		files, err := row.files()
		if err != nil {
			return nil, fmt.Errorf("stand-in %s: %w", row.Name, err)
		}
		for name, text := range files {
			write(cmp.Or(row.Source, source.Atmosphere), name, text)
		}
	}
	return trees, fs.WalkDir(embedded, "files", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := embedded.ReadFile(name)
		id, inSource, _ := strings.Cut(strings.TrimPrefix(name, "files/"), "/")
		write(source.ID(id), inSource, string(data))
		return err
	})
}

func (s standIn) files() (map[string]string, error) {
	if s.OpenStack {
		s = s.withOpenStackJobs()
	}
	var objects []document
	for _, w := range s.Workloads {
		objects = append(objects, s.workloadDocuments(w)...)
	}
	for _, hook := range s.Webhooks {
		objects = append(objects, s.webhookDocuments(hook)...)
	}
	if s.File == "" {
		return s.chartFiles(objects)
	}
	namespaceDocument := []document{{object: object("v1", "Namespace", "", s.Namespace, nil)}}
	text, err := encode(slices.Concat(namespaceDocument, s.crds(), objects))
	if len(s.Versions) == 0 {
		return map[string]string{s.File: text}, err
	}
	files := map[string]string{}
	for _, version := range s.Versions {
		files[path.Join(s.Dir, version, s.File)] = text
	}
	return files, err
}

func (s standIn) chartFiles(objects []document) (map[string]string, error) {
	dir := cmp.Or(s.Dir, "charts/"+s.Name) + "/"
	files := map[string]string{
		dir + "Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\ndescription: A stand-in that runs nothing\n",
			s.Name, s.Version),
	}
	for name, documents := range map[string][]document{"templates/objects.yaml": objects, "crds/crds.yaml": s.crds()} {
		text, err := encode(documents)
		if err != nil {
			return nil, err
		}
		if text != "" {
			files[dir+name] = text
		}
	}
	extras := []string{s.Name}
	if s.OpenStack {
		extras = append(extras, "openstack")
	}
	for _, name := range extras {
		if data, err := embedded.ReadFile("templates/" + name + ".yaml"); err == nil { // most charts have none
			files[dir+"templates/"+name+".yaml"] = string(data)
		}
	}
	return files, nil
}

// expression stands for a value of any type that Helm computes. Text needs none: a string may hold {{ … }}.
func expression(pipeline string) string { return "@(" + pipeline + ")@" }

// valueOr is a template expression for the value at a dotted path. It has no double quotes, which JSON would escape.
func valueOr(dotted, fallback string) string {
	return "(dig `" + strings.ReplaceAll(dotted, ".", "` `") + "` " + fallback + " .Values.AsMap)"
}

func encode(documents []document) (string, error) {
	var text strings.Builder
	for _, d := range documents {
		data, err := json.Marshal(d.object)
		if err != nil {
			return "", err
		}
		if d.when == "" {
			fmt.Fprintf(&text, "---\n%s\n", data)
		} else {
			fmt.Fprintf(&text, "{{ if %s }}\n---\n%s\n{{ end }}\n", d.when, data)
		}
	}
	return strings.NewReplacer(`"@(`, "{{ ", `)@"`, " | toJson }}").Replace(text.String()), nil
}

func object(apiVersion, kind, namespace, name string, body fields) fields {
	metadata := fields{"name": name}
	if namespace != "" {
		metadata["namespace"] = namespace
	}
	built := fields{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}
	for key, value := range body {
		if key == "labels" || key == "annotations" {
			metadata[key] = value
		} else {
			built[key] = value
		}
	}
	return built
}

// namespace is where the objects go.
func (s standIn) namespace() string { return cmp.Or(s.Namespace, "{{ .Release.Namespace }}") }
