package lab

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/internal/source"
)

const (
	registryPrefix = "registry.lab.test/"
	// siteFacts are what only the running lab knows.
	siteFacts = `storage:
  existingCeph:
    fsid: 5ca1ab1e-0000-4000-8000-000000000001
    monitors: [192.0.2.1]
    adminKey: {file: /lab/machines/host/ceph/admin.key}
cloud:
  images: [{name: guest, url: "http://files.lab.test/disk.raw", checksum: "sha256:%x", visibility: public}]
images:
  prefix: %s
  overrides:
%s`
)

// Config returns the flags for one of the configurations in test/lab/site: openvswitch or ovn.
func Config(name string) []string {
	return []string{"-f", "/lab/site/stackctl.yaml", "-f", "/lab/site/lab.yaml", "-f", "/lab/site/" + name + ".yaml"}
}

// publishSite brings in the configs, and the upstream sources, which the lab cannot fetch.
func (l *Lab) publishSite() error {
	if err := l.Copy("site", os.DirFS(filepath.Join(l.Project, "test/lab/site"))); err != nil {
		return err
	}
	disk, err := os.ReadFile(filepath.Join(l.Cache, "guest", "disk.raw"))
	if err != nil {
		return err
	}
	overrides, err := l.withoutDigests()
	if err != nil {
		return err
	}
	facts := fmt.Sprintf(siteFacts, sha256.Sum256(disk), registryPrefix, overrides)
	if err := l.Write("site/lab.yaml", facts); err != nil {
		return err
	}
	cache, err := source.DefaultDir()
	if err != nil {
		return err
	}
	if err := emptyFolder(filepath.Join(l.Dir, "stackctl-cache")); err != nil {
		return err
	}
	if err := l.Copy("stackctl-cache/sources", os.DirFS(filepath.Join(cache, "sources"))); err != nil {
		return fmt.Errorf("copy the upstream sources, which stackctl fetch gets: %w", err)
	}
	return nil
}

// withoutDigests overrides each image that the catalogue pins by a digest, which no image of the lab can have.
func (l *Lab) withoutDigests() (string, error) {
	table, err := os.ReadFile(filepath.Join(l.Project, "stages/atmosphere/images.yaml"))
	if err != nil {
		return "", err
	}
	var keysByImage map[string][]string
	if err := yaml.Unmarshal(table, &keysByImage); err != nil {
		return "", err
	}
	var overrides strings.Builder
	for image, keys := range keysByImage {
		if name, _, pinned := strings.Cut(image, "@"); pinned {
			for _, key := range keys {
				fmt.Fprintf(&overrides, "    %s: %s%s\n", key, registryPrefix, name)
			}
		}
	}
	return overrides.String(), nil
}
