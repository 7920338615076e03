// Package standins generates small charts and manifests that take the place of the pinned sources, so that the whole
// catalogue runs on a sandbox with no network. They have the real ones' Services, CRDs and webhooks,
// and start no real program.
package standins

import (
	"context"
	"fmt"
	"io/fs"
	"sync"

	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

// Sources holds a stand-in for every file that the catalogue reads, at the real one's path.
func Sources() spec.Sources { return sources{sync.OnceValues(generate)} }

type sources struct {
	trees func() (map[source.ID]tree, error)
}

func (s sources) FS(_ context.Context, id source.ID) (fs.FS, error) {
	trees, err := s.trees()
	if err != nil {
		return nil, fmt.Errorf("generate the stand-ins: %w", err)
	}
	if trees[id] == nil {
		return nil, fmt.Errorf("source %s has no stand-in", id)
	}
	return trees[id], nil
}

func (sources) Digest(source.ID) string { return "stand-in" }
