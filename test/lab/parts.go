package lab

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

//go:embed all:recipes
var recipes embed.FS

// part is a folder of the cache. recipes/NAME.sh makes it, from the files in recipes/NAME and from other parts.
type part struct {
	name string
	from []string
	// programs are added to its files, from the folder that make fills.
	programs []string
}

// parts lists each part after those that it is made from.
func parts() []part {
	return []part{
		{name: "openstack"},
		{name: "node"},
		{name: "adaptations", from: []string{"openstack"}},
		{name: "guest", from: []string{"node"}},
		{name: "standins", programs: []string{"standin", "pause"}},
		{name: "operators", programs: []string{
			"cert-manager-controller", "cert-manager-webhook", "cert-manager-cainjector", "cert-manager-startupapicheck",
			"orc", "capi-core", "capi-bootstrap", "capi-control-plane", "rabbitmq-operator", "kubectl", "coredns",
		}},
	}
}

// buildParts makes the parts whose recipes have changed.
func (o Options) buildParts(ctx context.Context) error {
	if err := os.MkdirAll(o.Cache, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(o.Cache, "lock")) // labs share the cache
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	keys := map[string]string{}
	for _, p := range parts() {
		key, err := p.key(keys, o.programs())
		if err != nil {
			return err
		}
		keys[p.name] = key
		keyFile := filepath.Join(o.Cache, p.name, "key")
		if built, _ := os.ReadFile(keyFile); string(built) == key {
			continue
		}
		_, _ = fmt.Fprintf(o.Progress, "building the lab's %s part\n", p.name)
		if err := p.build(ctx, filepath.Join(o.Cache, p.name), o.programs()); err != nil {
			return err
		}
		if err := os.WriteFile(keyFile, []byte(key), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (p part) script() (string, error) {
	shared, err := recipes.ReadFile("recipes/debian.sh")
	if err != nil {
		return "", err
	}
	own, err := recipes.ReadFile("recipes/" + p.name + ".sh")
	return string(shared) + string(own), err
}

// files is nil for a recipe that has none.
func (p part) files() fs.FS {
	if _, err := fs.Stat(recipes, "recipes/"+p.name); err != nil {
		return nil
	}
	files, _ := fs.Sub(recipes, "recipes/"+p.name)
	return files
}

// key is a digest of all that the part is made from.
func (p part) key(earlier map[string]string, programs string) (string, error) {
	text, err := p.script()
	if err != nil {
		return "", err
	}
	for _, name := range p.from {
		text += earlier[name]
	}
	for _, name := range p.programs {
		content, err := os.ReadFile(filepath.Join(programs, name))
		if err != nil {
			return "", err
		}
		text += fmt.Sprintf("%x", sha256.Sum256(content))
	}
	if files := p.files(); files != nil {
		err = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(files, path)
			text += path + string(content)
			return err
		})
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text))), err
}

func (p part) build(ctx context.Context, dir, programs string) error {
	if err := emptyFolder(dir); err != nil {
		return err
	}
	if files := p.files(); files != nil {
		if err := os.CopyFS(filepath.Join(dir, "files"), files); err != nil {
			return err
		}
	}
	if err := copyPrograms(programs, filepath.Join(dir, "files"), p.programs...); err != nil {
		return err
	}
	script, err := p.script()
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(dir, "build.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := confined(ctx, "bash", "-c", "mount -t proc proc /proc\n"+script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("build the lab's %s part (see %s): %w", p.name, log.Name(), err)
	}
	return nil
}
