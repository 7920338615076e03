// Package harness runs the real command line, as its own process, against a sandbox.
package harness

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stackctl/stackctl/cmd"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
)

const asCommand = "STACKCTL_TEST_AS_COMMAND"

// Main lets the test binary double as stackctl, which spares a second link. Call it from TestMain.
func Main(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		cmd.Main()
	}
	m.Run()
}

// Site is a folder with a config, and the cluster that commands run there are pointed at.
type Site struct {
	T   *testing.T
	Dir string
	// Box and Client are nil on a site without a cluster.
	Box    *sandbox.Sandbox
	Client *kube.Client
	// Flags and Env are added to every command.
	Flags, Env []string
	// Program, if set, is the path of another stackctl to run.
	Program string
}

// Offline returns an empty folder whose commands can find no cluster.
func Offline(t *testing.T) *Site {
	dir := t.TempDir()
	return &Site{T: t, Dir: dir, Env: []string{"KUBECONFIG=" + filepath.Join(dir, "no-kubeconfig")}}
}

// New returns an empty folder with a sandbox of its own.
func New(t *testing.T, options sandbox.Options) *Site {
	t.Helper()
	site := Offline(t)
	site.Box = sandboxtest.Start(t, options)
	site.Env = []string{"KUBECONFIG=" + site.Box.Kubeconfig}
	config := *site.Box.Config
	config.UserAgent = "test"
	var err error
	site.Client, err = kube.New(&config)
	site.Check(err)
	t.Cleanup(site.Client.Close)
	return site
}

// In returns the site for use in a subtest.
func (s Site) In(t *testing.T) *Site {
	s.T = t
	return &s
}

// Check fails the test on an error.
func (s *Site) Check(err error) {
	s.T.Helper()
	if err != nil {
		s.T.Fatal(err)
	}
}

// Write writes a file in the site's folder.
func (s *Site) Write(name, content string) {
	s.T.Helper()
	path := filepath.Join(s.Dir, name)
	s.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	s.Check(os.WriteFile(path, []byte(content), 0o600))
}

// Config writes stackctl.yaml with the given keys.
func (s *Site) Config(keys string) {
	s.T.Helper()
	s.Write("stackctl.yaml", "apiVersion: stackctl/v1\nkind: Stack\n"+keys)
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Text is all that the command printed.
func (r Result) Text() string { return r.Stdout + r.Stderr }

// Process is a running command.
type Process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	// Wait returns once the command has ended.
	Wait func() Result
}

// Start starts a command. It is killed when the test ends.
func (s *Site) Start(args ...string) *Process {
	s.T.Helper()
	self, err := os.Executable()
	s.Check(err)
	program := cmp.Or(s.Program, self)
	p := &Process{Cmd: exec.CommandContext(s.T.Context(), program, append(args[:len(args):len(args)], s.Flags...)...)}
	p.Dir, p.Stdout, p.Stderr = s.Dir, &p.stdout, &p.stderr
	p.Env = append(append(os.Environ(), asCommand+"=1", "GITHUB_ACTIONS="), s.Env...)
	s.Check(p.Start())
	p.Wait = sync.OnceValue(func() Result {
		_ = p.Cmd.Wait() // the exit code says it all
		return Result{Code: p.ProcessState.ExitCode(), Stdout: p.stdout.String(), Stderr: p.stderr.String()}
	})
	s.T.Cleanup(func() { p.Wait() })
	return p
}

// Run runs a command to its end.
func (s *Site) Run(args ...string) Result {
	s.T.Helper()
	return s.Start(args...).Wait()
}

// OK runs a command that must succeed.
func (s *Site) OK(args ...string) Result {
	s.T.Helper()
	result := s.Run(args...)
	if result.Code != 0 {
		s.T.Fatalf("stackctl %s: exit %d\n%s", strings.Join(args, " "), result.Code, result.Text())
	}
	return result
}

// Fails runs a command that must exit with 1.
func (s *Site) Fails(args ...string) Result {
	s.T.Helper()
	result := s.Run(args...)
	if result.Code != 1 {
		s.T.Fatalf("stackctl %s: exit %d, want 1\n%s", strings.Join(args, " "), result.Code, result.Text())
	}
	return result
}

// Stalls repeats a command with a short timeout until it fails on the stall that the phrases describe.
// On a busy machine the first try may time out before it has got that far.
func (s *Site) Stalls(command string, phrases ...string) {
	s.T.Helper()
	s.Eventually(command+" times out on "+strings.Join(phrases, ", "), func() bool {
		_, stall, _ := strings.Cut(s.Fails(append(strings.Fields(command), "--timeout=1s")...).Text(), "Error: ")
		return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(stall, phrase) })
	})
}

// Says requires each phrase in what a command printed.
func (s *Site) Says(result Result, phrases ...string) {
	s.T.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(result.Text(), phrase) {
			s.T.Errorf("the output lacks %q:\n%s", phrase, result.Text())
		}
	}
}
