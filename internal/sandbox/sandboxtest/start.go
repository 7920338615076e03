// Package sandboxtest gives tests a sandbox and a view of what was asked of it.
package sandboxtest

import (
	"testing"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/controlplane"
)

// Start runs a sandbox until the test ends, in a temporary directory unless options name one.
// It fails the test, rather than download anything, if the Kubernetes programs are not installed.
func Start(t testing.TB, options sandbox.Options) *sandbox.Sandbox {
	t.Helper()
	for _, name := range options.Programs() {
		if _, err := controlplane.Installed(name); err != nil {
			t.Fatal(err)
		}
	}
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	s, err := sandbox.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}
