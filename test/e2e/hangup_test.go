package e2e

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

// inShell prepares a script in which "$0" is stackctl.
func inShell(site *harness.Site, script string) *exec.Cmd {
	model := site.Start("version")
	model.Wait()
	command := exec.CommandContext(site.T.Context(), "sh", "-c", script, model.Path)
	command.Dir, command.Env = model.Dir, model.Env
	return command
}

func TestAHangUpOrAClosedPipeStopsARunCleanly(t *testing.T) {
	site := newSite(t, bare)
	site.Write("m/all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
	ownStages(site, "  app: {manifests: ./m, wait: [service: absent]}")
	held := func() bool {
		lease := site.Get(kube.Ref{
			APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: kube.Namespace, Name: kube.LeaseName,
		})
		return lease != nil && lease.Object["spec"].(map[string]any)["holderIdentity"] != nil
	}
	for name, c := range map[string]struct {
		script string
		code   int
	}{
		"hang-up": {`exec "$0" up --yes`, 130},
		"nohup":   {`trap '' HUP; exec "$0" up --yes --timeout 3s`, 1},
		"pipe":    {`exec "$0" up --yes --timeout 3s`, 130},
	} {
		reader, writer, err := os.Pipe()
		site.Check(err)
		command := inShell(site, c.script)
		command.Stdout, command.Stderr = writer, writer
		site.Check(command.Start())
		site.Eventually("the Lease is taken", held)
		if name == "pipe" {
			site.Check(reader.Close())
		} else {
			for range 100 {
				_ = command.Process.Signal(syscall.SIGHUP) // it may have ended
			}
		}
		_ = command.Wait()
		_, _ = reader.Close(), writer.Close()
		equal(site, name+": the exit code", command.ProcessState.ExitCode(), c.code)
		equal(site, name+": the Lease is held", held(), false)
	}

	reader, writer, err := os.Pipe()
	site.Check(err)
	site.Check(reader.Close())
	var said strings.Builder
	render := inShell(site, `exec "$0" render`)
	render.Stdout, render.Stderr = writer, &said
	_, _ = render.Run(), writer.Close()
	equal(site, "render's exit code", render.ProcessState.ExitCode(), 130)
	equal(site, "what render said", said.String(), "")
}
