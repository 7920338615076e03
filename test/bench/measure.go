//go:build bench

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
)

// sample is one run of a command. CPU includes its children; memory is that of its largest process.
type sample struct{ wall, cpu, megabytes, requests, writes float64 }

func (b *bench) add(row string, s sample) {
	if b.samples[row] == nil {
		b.order = append(b.order, row)
	}
	b.samples[row] = append(b.samples[row], s)
	_, _ = fmt.Fprintf(os.Stderr, "%s: %+v\n", row, s)
}

// rig is a sandbox with a client of the benchmark's own.
type rig struct {
	*sandbox.Sandbox
	client *kube.Client
}

func (b *bench) onSandbox(ctx context.Context, options sandbox.Options, use func(*rig) error) (err error) {
	options.Dir = filepath.Join(b.dir, "sandbox")
	r := &rig{}
	if r.Sandbox, err = sandbox.Start(ctx, options); err != nil {
		return err
	}
	defer r.Stop()
	config := *r.Config
	config.UserAgent = "bench"
	if r.client, err = kube.New(&config); err != nil {
		return err
	}
	defer r.client.Close()
	return use(r)
}

func (r *rig) audit() (sandboxtest.Requests, error) {
	if r == nil {
		return nil, nil
	}
	requests, err := sandboxtest.ReadAudit(r.AuditLog)
	return requests.Where(func(request sandboxtest.Request) bool {
		return request.Ours() || strings.HasPrefix(request.UserAgent, "Helm/")
	}), err
}

func (b *bench) command(ctx context.Context, r *rig, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = b.dir
	command.Env = append(os.Environ(), "HELM_QPS=500", "HELM_BURST_LIMIT=1000",
		"KUBECACHEDIR="+filepath.Join(b.dir, "sandbox", "cache"))
	if r != nil {
		command.Env = append(command.Env, "KUBECONFIG="+r.Kubeconfig)
	}
	return command
}

func (b *bench) measure(ctx context.Context, row string, r *rig, program string, args ...string) error {
	before, err := r.audit()
	if err != nil {
		return err
	}
	// A child of this large process would inherit its peak memory, so GNU time starts it.
	peakFile := filepath.Join(b.dir, "peak")
	command := b.command(ctx, r, "time", append([]string{"--format=%M", "--output=" + peakFile, program}, args...)...)
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", row, err, output[max(len(output)-4000, 0):])
	}
	wall, state := time.Since(start), command.ProcessState
	peak, readErr := os.ReadFile(peakFile)
	kilobytes, parseErr := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	after, err := r.audit()
	if err := errors.Join(readErr, parseErr, err); err != nil {
		return err
	}
	writes := after[len(before):].Where(func(request sandboxtest.Request) bool {
		return request.IsWrite() && request.Resource != "leases"
	})
	b.add(row, sample{
		wall: wall.Seconds(), cpu: (state.UserTime() + state.SystemTime()).Seconds(), megabytes: kilobytes / 1024,
		requests: float64(len(after) - len(before)), writes: float64(len(writes)),
	})
	return nil
}

func (b *bench) median(row string) (median sample) {
	for _, field := range []func(*sample) *float64{
		func(s *sample) *float64 { return &s.wall },
		func(s *sample) *float64 { return &s.cpu },
		func(s *sample) *float64 { return &s.megabytes },
		func(s *sample) *float64 { return &s.requests },
		func(s *sample) *float64 { return &s.writes },
	} {
		var values []float64
		for _, one := range b.samples[row] {
			values = append(values, *field(&one))
		}
		slices.Sort(values)
		*field(&median) = (values[len(values)/2] + values[(len(values)-1)/2]) / 2
	}
	return median
}

func (b *bench) table() string {
	text := "| Work | Runs | Wall, s | CPU, s | Peak MB | Requests | Writes |\n|---|--:|--:|--:|--:|--:|--:|\n"
	for _, row := range b.order {
		m := b.median(row)
		text += fmt.Sprintf("| %s | %d | %.3f | %.2f | %.0f | %.0f | %.0f |\n",
			row, len(b.samples[row]), m.wall, m.cpu, m.megabytes, m.requests, m.writes)
	}
	text += "\n| Ratio | Wall | CPU | Memory |\n|---|--:|--:|--:|\n"
	for _, pair := range [][2]string{
		{"helmfile: first install", "first install"}, {"helmfile: nothing to do", "up, nothing to do"},
		{"helmfile: upgrade keystone", "upgrade keystone"}, {"500 own stages", "50 own stages"},
	} {
		if b.samples[pair[0]] != nil && b.samples[pair[1]] != nil {
			over, under := b.median(pair[0]), b.median(pair[1])
			text += fmt.Sprintf("| %s ÷ %s | %.1f | %.1f | %.1f |\n", pair[0], pair[1],
				over.wall/under.wall, over.cpu/under.cpu, over.megabytes/under.megabytes)
		}
	}
	return text
}

func (b *bench) write(name, content string) error {
	path := filepath.Join(b.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
