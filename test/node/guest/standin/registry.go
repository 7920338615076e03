package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const (
	registryAddress = "127.0.0.1:5050"
	manifestType    = "application/vnd.oci.image.manifest.v1+json"
)

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int64  `json:"size"`
}

// registry serves one image for each layer, under any repository that ends in its name, and any tag.
type registry struct {
	files     map[string]string // Layers by digest.
	documents map[string][]byte // Manifests and configs by digest.
	manifests map[string]string // Digests by image name.
}

func serveRegistry(dir string) error {
	list, err := os.ReadFile(filepath.Join(dir, "digests"))
	if err != nil {
		return err
	}
	r := registry{map[string]string{}, map[string][]byte{}, map[string]string{}}
	layers := map[string]descriptor{}
	for line := range strings.Lines(string(list)) {
		fields := strings.Fields(line)
		digest, file := "sha256:"+fields[0], filepath.Join(dir, fields[1])
		info, err := os.Stat(file)
		if err != nil {
			return err
		}
		r.files[digest] = file
		layers[strings.TrimSuffix(info.Name(), ".tar")] = descriptor{"application/vnd.oci.image.layer.v1.tar", digest, info.Size()}
	}
	for name, layer := range layers {
		if name == "openstack" {
			err = r.addImage(name, nil, layer)
		} else {
			err = r.addImage(name, []string{name}, layers["libc"], layer)
		}
		if err != nil {
			return err
		}
	}
	return http.ListenAndServe(registryAddress, r)
}

func (r registry) addImage(name string, entrypoint []string, layers ...descriptor) error {
	var digests []string
	for _, layer := range layers {
		digests = append(digests, layer.Digest)
	}
	config, err := r.addDocument("application/vnd.oci.image.config.v1+json", map[string]any{
		"architecture": "amd64", "os": "linux",
		"config": map[string][]string{"Entrypoint": entrypoint, "Env": {"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "GOGC=400"}},
		"rootfs": map[string]any{"type": "layers", "diff_ids": digests},
	})
	if err != nil {
		return err
	}
	manifest, err := r.addDocument(manifestType, map[string]any{"schemaVersion": 2, "mediaType": manifestType, "config": config, "layers": layers})
	r.manifests[name] = manifest.Digest
	return err
}

func (r registry) addDocument(mediaType string, fields map[string]any) (descriptor, error) {
	data, err := json.Marshal(fields)
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
	r.documents[digest] = data
	return descriptor{mediaType, digest, int64(len(data))}, err
}

// ServeHTTP demands a password, so that a pull proves that the credentials reached containerd.
func (r registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if user, password, _ := request.BasicAuth(); user != "guest" || password != `pa"ss\word` {
		w.Header().Set("WWW-Authenticate", `Basic realm="guest"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	digest := path.Base(request.URL.Path)
	if repository, found := strings.CutSuffix(path.Dir(request.URL.Path), "/manifests"); found {
		digest = r.manifests[path.Base(repository)]
		w.Header().Set("Content-Type", manifestType)
	}
	w.Header().Set("Docker-Content-Digest", digest)
	if file, found := r.files[digest]; found {
		http.ServeFile(w, request, file)
	} else if document, found := r.documents[digest]; found {
		http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(document))
	} else {
		http.NotFound(w, request)
	}
}
