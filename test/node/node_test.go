//go:build node

// Package node_test runs the real binary in throw-away qemu guests, from bare Debian to Kubernetes and back.
// Run it with "make test-node". With NODE_RESUME=1 it carries on where the last run stopped, with a new binary.
package node_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/source"
)

const configs = " -f config/stackctl.yaml -f config/files.yaml -f config/nodes.yaml -f config/later.yaml"

type scenario struct {
	*guest
	cable [2]int
}

func TestFromBareLinuxToKubernetesAndBack(t *testing.T) {
	if os.Getenv("NODE_CACHE") == "" {
		t.Fatal("NODE_CACHE is not set: run make test-node")
	}
	s := scenario{cable: [2]int{freePort(t), freePort(t)}}
	resume := os.Getenv("NODE_RESUME") != ""
	s.guest = startGuest(t, 1, size{"2", "5G", "40G"}, s.cable, resume)
	s.deliver(t, resume)
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"preflight", s.preflightReportsEverythingAtOnce},
		{"plan", s.planWorksOnTheBareNode},
		{"up", s.upRunsAPod},
		{"unchanged", s.secondUpChangesNothing},
		{"reboot", s.statusTurnsGreenAfterAReboot},
		{"join", s.secondGuestJoinsOverSSH},
		{"reset", s.resetUndoesTheBootstrap},
		{"refusal", s.proposalIsRefusedOnTooSmallAMachine},
		{"controllers", s.controllersShareAnAddress},
		{"proposal", s.proposalIsSavedOnALargeMachine},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

// deliver brings the binary, the config and the sources, which the guest cannot fetch.
func (s scenario) deliver(t *testing.T, resume bool) {
	s.install(t)
	for _, name := range []string{"stackctl.yaml", "proof/answer.yaml"} {
		s.write(t, "config/"+name, readFile(t, "testdata/"+name))
	}
	if resume {
		if s.run(t, "ls "+kubeconfig+" || true") != "" {
			s.awaitNode(t, s.name)
		}
		return
	}
	s.deliverSources(t)
	files := "host:\n  files:\n"
	for line := range strings.Lines(readFile(t, inCache("payload", "files.sha256"))) {
		words := strings.Fields(line)
		program, _, _ := strings.Cut(words[1], ".")
		files += fmt.Sprintf("    %s: {path: /payload/files/%s, sha256: %q}\n", program, words[1], words[0])
	}
	s.write(t, "config/files.yaml", files)
	s.write(t, "config/nodes.yaml", firstNode)
	s.write(t, "config/later.yaml", "{}")
}

func (g *guest) deliverSources(t *testing.T) {
	dir, err := source.DefaultDir()
	must(t, err)
	cache := &source.Cache{Dir: dir}
	for _, id := range source.All() {
		must(t, cache.Fetch(t.Context(), id))
	}
	archives, err := filepath.Glob(filepath.Join(cache.Dir, "sources", "*.zip"))
	must(t, err)
	for _, archive := range archives {
		g.write(t, "cache/sources/"+filepath.Base(archive), readFile(t, archive))
	}
}

func (g *guest) install(t *testing.T) {
	content := readFile(t, inCache("stackctl"))
	if stamp := fmt.Sprintf("%x", sha256.Sum256([]byte(content))); g.run(t, "cat stackctl.sha256 || true") != stamp {
		g.write(t, "stackctl", content)
		g.run(t, "chmod +x stackctl\necho "+stamp+" >stackctl.sha256")
	}
}

const firstNode = "nodes:\n  - {name: node1, address: 192.168.77.1, local: true}\n"
