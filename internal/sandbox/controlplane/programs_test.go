package controlplane_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/sandbox/controlplane"
	"github.com/stackctl/stackctl/internal/source"
)

func TestAMissingProgramComesFromTheReleaseOnlyIfItsChecksumMatches(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the server programs are released for Linux only")
	}
	const program = "#!/bin/sh\necho released\n"
	release := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, ".sha256"):
			_, _ = fmt.Fprintf(w, "%x\n", sha256.Sum256([]byte(program)))
		case strings.HasSuffix(r.URL.Path, "/altered"):
			_, _ = fmt.Fprint(w, "something else")
		default:
			_, _ = fmt.Fprint(w, program)
		}
	}))
	defer release.Close()
	find := func(name string) (string, error) {
		return controlplane.Find(t.Context(), name, release.URL, (&source.Cache{Dir: t.TempDir()}).Download)
	}

	path, err := find("kube-not-installed")
	if err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command(path).Output(); string(output) != "released\n" {
		t.Errorf("the program said %q, %v", output, err)
	}
	if _, err := find("altered"); err == nil || !strings.Contains(err.Error(), "KUBEBUILDER_ASSETS") {
		t.Errorf("an altered program gave %v, not the remedy", err)
	}
}
