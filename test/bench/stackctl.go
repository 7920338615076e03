//go:build bench

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

const (
	header     = "apiVersion: stackctl/v1\nkind: Stack\n"
	oneSetting = "{conf: {keystone: {DEFAULT: {max_param_size: 128}}}}"
	// quiet lets the cluster finish what one row left it to do before the next starts.
	quiet = 5 * time.Second
)

func (b *bench) offline(ctx context.Context) (err error) {
	for _, command := range []string{"--help", "version", "validate", "render"} {
		err = errors.Join(err, b.measure(ctx, command, nil, b.stackctl, command, "--config="+b.config))
	}
	return err
}

func (b *bench) ours(ctx context.Context) error {
	return b.onSandbox(ctx, sandbox.Options{}, func(r *rig) error {
		if err := b.write("setting.yaml", header+"stages: {keystone: {values: "+oneSetting+"}}"); err != nil {
			return err
		}
		if err := b.measure(ctx, "first install", r, b.stackctl, "up", "--yes", "-f", b.config); err != nil {
			return err
		}
		time.Sleep(quiet)
		// These are short and close together, so they take several turns each.
		rows := [][]string{{"up, nothing to do", "up"}, {"status", "status"}, {"plan, nothing to do", "plan"}}
		for _, row := range slices.Repeat(rows, 5) {
			if err := b.measure(ctx, row[0], r, b.stackctl, row[1], "-f", b.config); err != nil {
				return err
			}
			time.Sleep(time.Second)
		}
		if err := b.describeForHelmfile(ctx, r); err != nil {
			return err
		}
		return b.measure(ctx, "upgrade keystone", r, b.stackctl, "upgrade", "keystone", "-f", b.config, "-f", "setting.yaml")
	})
}

// ownStages writes a config of stages that each apply one ConfigMap.
func (b *bench) ownStages(count int, settings func(i int) string) error {
	var stages strings.Builder
	for i := range count {
		fmt.Fprintf(&stages, "  s%d: {manifests: own/s%[1]d, %s}\n", i, settings(i))
		manifest := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: s%d}}", i)
		if err := b.write(fmt.Sprintf("own/s%d/map.yaml", i), manifest); err != nil {
			return err
		}
	}
	return b.write("own.yaml", header+"profile: none\nstages:\n"+stages.String())
}

func needs(i, other int) string {
	if i == 0 {
		return "needs: []"
	}
	return fmt.Sprintf("needs: [s%d]", other)
}

func (b *bench) scale(ctx context.Context) (err error) {
	for _, count := range []int{50, 500} {
		writeErr := b.ownStages(count, func(i int) string { return needs(i, i/3) })
		err = errors.Join(err, writeErr, b.onSandbox(ctx, sandbox.Options{Bare: true}, func(r *rig) error {
			return b.measure(ctx, fmt.Sprint(count, " own stages"), r, b.stackctl, "up", "--yes", "-f", "own.yaml")
		}))
	}
	return err
}

// reaction makes each stage of a chain ready in turn, and reads from the audit log how soon the next one wrote.
func (b *bench) reaction(ctx context.Context) error {
	const links = 41
	err := b.ownStages(links, func(i int) string {
		return fmt.Sprintf("%s, wait: [{resource: configmaps/go%d}]", needs(i, i-1), i)
	})
	return errors.Join(err, b.onSandbox(ctx, sandbox.Options{Bare: true}, func(r *rig) error {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
		up := b.command(ctx, r, b.stackctl, "up", "--yes", "-f", "own.yaml")
		if err := up.Start(); err != nil {
			return err
		}
		var released []time.Time
		for i := range links {
			applied := wait.Exists("configmaps", "default", fmt.Sprint("s", i)).Gate()
			if err := wait.Until(ctx, r.client, []wait.Gate{applied}, wait.Observer{}); err != nil {
				return err
			}
			time.Sleep(50 * time.Millisecond)
			released = append(released, time.Now())
			signal := kube.Write{
				Ref: kube.Core("ConfigMap", "default", fmt.Sprint("go", i)), Patch: types.ApplyPatchType,
				Body: fmt.Appendf(nil, "{apiVersion: v1, kind: ConfigMap, metadata: {name: go%d}}", i),
			}
			if _, err := r.client.Send(ctx, signal); err != nil {
				return err
			}
		}
		if err := up.Wait(); err != nil {
			return err
		}
		requests, err := r.audit()
		var delays []float64
		for i := 1; i < links; i++ {
			ofStage := func(request sandboxtest.Request) bool { return request.Name == fmt.Sprint("stage.s", i) }
			first := requests.Where(ofStage)[0]
			delays = append(delays, first.Time.Sub(released[i-1]).Seconds())
		}
		slices.Sort(delays)
		b.add("ready to a dependant's first request, 95th percentile", sample{wall: delays[len(delays)*95/100]})
		return err
	}))
}
