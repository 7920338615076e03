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

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const imagePath = "PATH=/var/lib/openstack/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// registry serves each image under any repository that ends in its name, and any tag.
type registry struct {
	files     map[string]string // Layers by digest.
	documents map[string][]byte // Manifests and configs by digest.
	manifests map[string]string // Digests by image name.
}

// serveRegistry serves a folder of layers with two tables, which may change while it runs. "digests" is what
// sha256sum prints for the layers. "images" has a line NAME LAYER,... USER [PROGRAM ARGUMENT...] for each image.
func serveRegistry(dir, address string) error {
	return http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r, err := readRegistry(dir)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		r.ServeHTTP(w, request)
	}))
}

func readTable(file string) (rows [][]string, err error) {
	text, err := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows, err
}

func readRegistry(dir string) (registry, error) {
	r := registry{map[string]string{}, map[string][]byte{}, map[string]string{}}
	digests, err := readTable(filepath.Join(dir, "digests"))
	if err != nil {
		return r, err
	}
	layers := map[string]v1.Descriptor{}
	for _, row := range digests {
		digest, file := v1.Hash{Algorithm: "sha256", Hex: row[0]}, filepath.Join(dir, row[1])
		info, err := os.Stat(file)
		if err != nil {
			return r, err
		}
		r.files[digest.String()] = file
		name := strings.TrimSuffix(info.Name(), ".tar")
		layers[name] = v1.Descriptor{MediaType: types.OCIUncompressedLayer, Digest: digest, Size: info.Size()}
	}
	images, err := readTable(filepath.Join(dir, "images"))
	if err != nil {
		return r, err
	}
	for _, row := range images {
		var stack []v1.Descriptor
		for name := range strings.SplitSeq(row[1], ",") {
			stack = append(stack, layers[name])
		}
		if err := r.addImage(row[0], stack, row[2], row[3:]); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r registry) addImage(name string, layers []v1.Descriptor, user string, program []string) error {
	// PROGRAM is for pods whose command is a fixed path, such as /manager.
	env := []string{imagePath, "LANG=C.UTF-8", "GOGC=400", "PROGRAM=" + strings.Join(program, " ")}
	file := v1.ConfigFile{
		Architecture: "amd64", OS: "linux", RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: program, User: user, Env: env},
	}
	for _, layer := range layers {
		file.RootFS.DiffIDs = append(file.RootFS.DiffIDs, layer.Digest)
	}
	config, err := json.Marshal(file)
	if err != nil {
		return err
	}
	manifest, err := json.Marshal(v1.Manifest{
		SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Config: r.add(types.OCIConfigJSON, config), Layers: layers,
	})
	r.manifests[name] = r.add(types.OCIManifestSchema1, manifest).Digest.String()
	return err
}

func (r registry) add(mediaType types.MediaType, document []byte) v1.Descriptor {
	digest := v1.Hash{Algorithm: "sha256", Hex: fmt.Sprintf("%x", sha256.Sum256(document))}
	r.documents[digest.String()] = document
	return v1.Descriptor{MediaType: mediaType, Digest: digest, Size: int64(len(document))}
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
		w.Header().Set("Content-Type", string(types.OCIManifestSchema1))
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
