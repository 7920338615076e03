//go:build upstream

package upstream

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackctl/stackctl/cmd"
	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
)

// install is a stack on a sandbox of its own.
type install struct {
	stack
	sandbox *sandbox.Sandbox
}

func TestUpInstallsEachKindOfCloud(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		i := install{s, sandboxtest.Start(t, s.sandboxOptions())}
		i.stackctl(t, "validate")
		i.stackctl(t, "up", "--yes", "--timeout", "6m")
		first := sandboxtest.Audit(t, i.sandbox.AuditLog)
		t.Run("no write met a dead webhook", func(t *testing.T) {
			if len(writes(first)) == 0 {
				t.Fatal("the audit log holds no write of ours")
			}
			for _, request := range writes(first).Where(sandboxtest.Request.MetDeadWebhook) {
				t.Error(request)
			}
		})
		t.Run("a second up writes only its Lease", func(t *testing.T) {
			i.stackctl(t, "up", "--yes", "--timeout", "1m")
			for _, request := range writes(sandboxtest.Audit(t, i.sandbox.AuditLog)[len(first):]) {
				if request.Resource != "leases" {
					t.Error(request)
				}
			}
		})
		t.Run("every stage is ready", func(t *testing.T) { i.stackctl(t, "status") })
		t.Run("helm lists every release as deployed", i.requireDeployed)
		if s.name == referenceStack {
			t.Run("it is the cloud that Atmosphere builds", i.requireParity)
		}
	})
}

func (s stack) sandboxOptions() sandbox.Options {
	options := sandbox.Options{Nodes: 1, CNI: !s.Graph().Has("cilium")}
	if s.Config.Profile == config.ProfileHA {
		options.Nodes = 3
	}
	if claims := s.Config.Storage.Claims; claims.Driver == config.ClaimsExisting {
		options.StorageClass = claims.Class
	}
	return options
}

func writes(requests sandboxtest.Requests) sandboxtest.Requests {
	return requests.Where(sandboxtest.Request.Ours).Where(sandboxtest.Request.IsWrite)
}

func (i install) stackctl(t *testing.T, args ...string) {
	t.Helper()
	var output, progress bytes.Buffer
	args = append(args, "--config", i.file, "--kubeconfig", i.sandbox.Kubeconfig)
	if code := cmd.Run(t.Context(), args, cmd.Streams{In: &bytes.Buffer{}, Out: &output, Err: &progress}); code != 0 {
		t.Fatalf("stackctl %v: exit code %d\n%s%s", args, code, &output, progress.Bytes()[max(0, progress.Len()-6000):])
	}
}

// helm runs the helm program, and decodes its answer.
func (i install) helm(t *testing.T, answer any, args ...string) {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), "helm", append(args, "--output", "json", "--kubeconfig", i.sandbox.Kubeconfig)...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("helm %v: %v\n%s", args, err, &complaints)
	}
	check(t, json.Unmarshal(output, answer))
}

type listedRelease struct{ Name, Namespace, Chart, Status string }

func (i install) helmList(t *testing.T) (releases []listedRelease) {
	t.Helper()
	i.helm(t, &releases, "list", "--all-namespaces")
	return releases
}

func (i install) requireDeployed(t *testing.T) {
	var want, got []string
	for _, stage := range i.stages {
		for _, step := range stage.Steps {
			if step.Chart != nil {
				want = append(want, step.Chart.Namespace+"/"+step.Chart.Release+" deployed")
			}
		}
	}
	for _, listed := range i.helmList(t) {
		got = append(got, listed.Namespace+"/"+listed.Name+" "+listed.Status)
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("releases (-declared +listed):\n%s", diff)
	}
}
