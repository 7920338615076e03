package diagnose

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// Archive packs the evidence and its causes, all masked, as a gzipped tar with one folder.
func (e *Evidence) Archive() ([]byte, error) {
	files, err := e.files()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{
			Name: path.Join("diagnosis", name), Mode: 0o600, Size: int64(len(files[name])),
			ModTime: e.Time.Truncate(time.Second),
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

func (e *Evidence) files() (map[string][]byte, error) {
	objects := map[string]any{
		"causes.json": e.Causes(), "status.json": e.Status, "run.json": e.Run, "api-server.json": e.APIServer,
		"nodes.json": e.Nodes, "claims.json": e.Claims, "webhooks.json": e.Webhooks, "leases.json": e.Leases,
	}
	var events []string
	for _, event := range e.Events {
		about := event.InvolvedObject
		events = append(events, fmt.Sprintf("%s %s %s %s: %s: %s",
			lastSeen(event).UTC().Format(time.RFC3339), event.Type, about.Kind,
			path.Join(about.Namespace, about.Name), event.Reason, event.Message))
	}
	texts := map[string]string{"events.txt": strings.Join(events, "\n"), "gaps.txt": strings.Join(e.Gaps, "\n")}
	for _, pod := range e.Pods {
		folder := path.Join("pods", pod.Namespace, pod.Name)
		objects[folder+"/pod.json"] = pod.Pod
		for container, log := range pod.Logs {
			texts[folder+"/"+container+".log"] = log
		}
		for container, log := range pod.PreviousLogs {
			texts[folder+"/"+container+".previous.log"] = log
		}
	}
	files := map[string][]byte{}
	for name, text := range texts {
		files[name] = []byte(e.redactor.Foreign(text) + "\n")
	}
	for name, object := range objects {
		text, err := e.maskedJSON(object)
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", name, err)
		}
		files[name] = text
	}
	return files, nil
}
