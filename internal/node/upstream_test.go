//go:build upstream

package node

import (
	"testing"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
)

func TestUpstreamsTablesListEveryDefaultProgram(t *testing.T) {
	cache := &source.Cache{Dir: must(source.DefaultDir())}
	for _, arch := range []string{"amd64", "arm64"} {
		for _, name := range config.NodePrograms() {
			if sum, err := programOf(parse(oneNode), name, arch).listedChecksum(t.Context(), cache); err != nil || len(sum) != 64 {
				t.Errorf("%s for %s: %q, %v", name, arch, sum, err)
			}
		}
	}
}
