package node

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

const (
	binDir = "/usr/local/bin"
	cniDir = "/opt/cni/bin"
)

// Program is a file to download for the nodes.
type Program struct {
	Name string
	// URL is the publisher's or a mirror's, or the path of a local file.
	URL string
	// Checksum looks like "sha256:…".
	Checksum string
}

// program is a pinned release.
type program struct {
	name, version, arch, url string
	// local replaces the download, if it has a path.
	local config.ProgramFile
	// dir receives the program or, if it is packed, the programs in the archive.
	dir    string
	packed bool
	// The checksum is in this variable of an Ansible role of a pinned source.
	source      source.ID
	role, table string
	// sum is the checksum of a version that is newer than the table, and listed the version that the table has.
	sum, listed string
}

func programOf(cfg *config.Stack, name, arch string) program {
	p := program{name: name, arch: arch, local: cfg.Host.Files[name], dir: binDir, packed: true, source: source.Containers}
	const github = "https://github.com/"
	switch name {
	case "containerd":
		p.version, p.listed, p.role, p.table = "2.3.4", "2.3.1", "containerd", "containerd_archive_checksums"
		p.sum = map[string]string{
			"amd64": "9d68969855fbf676cdb8ed758e420fb048d61f984f61de3e53eddfebe484d168",
			"arm64": "a985fbb7e18fc0362d31a055338f5d7b0e087a3e27f14c70d1c5965399a29f95",
		}[arch]
		p.url = github + "containerd/containerd/releases/download/vVERSION/containerd-VERSION-linux-ARCH.tar.gz"
	case "runc":
		p.version, p.role, p.table, p.packed = "v1.4.2", "runc", "runc_checksums", false
		p.url = github + "opencontainers/runc/releases/download/VERSION/runc.ARCH"
	case "crictl":
		p.version, p.role, p.table = "v1.35.0", "cri_tools", "cri_tools_crictl_checksums"
		p.url = github + "kubernetes-sigs/cri-tools/releases/download/VERSION/crictl-VERSION-linux-ARCH.tar.gz"
	case "cni-plugins":
		p.version, p.role, p.table, p.dir = "v1.9.1", "cni_plugins", "cni_plugins_checksums", cniDir
		p.url = github + "containernetworking/plugins/releases/download/VERSION/cni-plugins-linux-ARCH-VERSION.tgz"
	default:
		p.version, p.role, p.table = cfg.Kubernetes.Version, name, name+"_checksums"
		p.packed, p.source = false, source.Kubernetes
		p.url = "https://dl.k8s.io/release/vVERSION/bin/linux/ARCH/" + name
	}
	p.url = mirrored(strings.NewReplacer("VERSION", p.version, "ARCH", arch).Replace(p.url), cfg.Host.Mirrors)
	return p
}

// mirrored applies the mirror with the longest matching prefix.
func mirrored(url string, mirrors map[string]string) string {
	longest, result := 0, url
	for from, to := range mirrors {
		from = strings.TrimSuffix(from, "/") + "/"
		if rest, ok := strings.CutPrefix(url, from); ok && len(from) > longest {
			longest, result = len(from), strings.TrimSuffix(to, "/")+"/"+rest
		}
	}
	return result
}

// identity changes when other content is wanted. It needs no source, so an unchanged run opens none.
func (p program) identity() string { return cmp.Or(p.local.SHA256, p.version) }

// Programs lists the downloads for nodes of one architecture, such as amd64.
// Of env it uses Sources and Outside.Download.
func Programs(ctx context.Context, env *spec.Env, arch string) ([]Program, error) {
	if len(env.Config.Nodes) == 0 {
		return nil, nil
	}
	var programs []Program
	for _, name := range config.NodePrograms() {
		resolved, err := programOf(env.Config, name, arch).resolve(ctx, env)
		if err != nil {
			return nil, err
		}
		programs = append(programs, resolved)
	}
	return programs, nil
}

func (p program) resolve(ctx context.Context, env *spec.Env) (Program, error) {
	var err error
	sum := cmp.Or(p.local.SHA256, p.sum)
	if sum == "" {
		sum, err = p.listedChecksum(ctx, env.Sources)
	} else if p.local.SHA256 == "" && p.local.Path != "" {
		// A config may name a file of the table's version without its checksum.
		listed, _ := p.listedChecksum(ctx, env.Sources)
		if _, err := env.Outside.Download(ctx, p.local.Path, "sha256:"+listed, nil); err == nil {
			sum = listed
		}
	}
	// Only Kubernetes can be newer than the tables, and it publishes a checksum beside each program.
	if sum == "" && err == nil {
		sum, err = p.publishedChecksum(ctx, env.Outside)
	}
	if err != nil {
		return Program{}, fmt.Errorf("find the checksum of %s %s: %w", p.name, p.version, err)
	}
	return Program{p.name, cmp.Or(p.local.Path, p.url), "sha256:" + sum}, nil
}

func (p program) listedChecksum(ctx context.Context, sources spec.Sources) (string, error) {
	files, err := sources.FS(ctx, p.source)
	if err != nil {
		return "", err
	}
	data, err := fs.ReadFile(files, "roles/"+p.role+"/defaults/main.yml")
	if err != nil {
		return "", err
	}
	var variables map[string]yaml.Node
	if err := yaml.Unmarshal(data, &variables); err != nil {
		return "", err
	}
	var byArch map[string]map[string]string
	table := variables[p.table]
	err = table.Decode(&byArch)
	return byArch[p.arch][cmp.Or(p.listed, p.version)], err
}

func (p program) publishedChecksum(ctx context.Context, outside spec.Outside) (string, error) {
	path, err := outside.Download(ctx, p.url+".sha256", "", func(int64, int64) {})
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if words := strings.Fields(string(text)); len(words) > 0 && len(words[0]) == 64 {
		return words[0], nil
	}
	return "", fmt.Errorf("%s.sha256 holds no checksum", source.Redact(p.url))
}
