//go:build bench

// Command bench measures stackctl beside helmfile, each on a fresh sandbox, and prints a table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

// bench holds the programs, the scratch folder and the samples so far.
type bench struct {
	stackctl, config, dir string
	samples               map[string][]sample
	order                 []string
	outside               outsideHelm
}

func main() {
	stackctl := flag.String("stackctl", "bin/stackctl", "the binary to measure")
	config := flag.String("config", "examples/demo.yaml", "the stack to install")
	runs := flag.Int("runs", 3, "how often to measure each row")
	parts := flag.String("parts", "offline,scale,reaction,stackctl,helmfile", "what to measure; helmfile needs stackctl")
	flag.Parse()
	log.SetOutput(io.Discard) // Helm warns of every old chart it loads
	if err := run(*stackctl, *config, *runs, strings.Split(*parts, ",")); err != nil {
		_, _ = fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(stackctl, config string, runs int, parts []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{samples: map[string][]sample{}}
	var errs [3]error
	b.stackctl, errs[0] = filepath.Abs(stackctl)
	b.config, errs[1] = filepath.Abs(config)
	b.dir, errs[2] = os.MkdirTemp("", "stackctl-bench-")
	err := errors.Join(errs[:]...)
	defer func() { _ = os.RemoveAll(b.dir) }()
	for range runs {
		for _, part := range []struct {
			name string
			run  func(context.Context) error
		}{
			{"offline", b.offline}, {"scale", b.scale}, {"reaction", b.reaction},
			{"stackctl", b.ours}, {"helmfile", b.theirs},
		} {
			if err == nil && slices.Contains(parts, part.name) {
				err = part.run(ctx)
			}
		}
	}
	_, printErr := fmt.Fprint(os.Stdout, b.table())
	return errors.Join(err, printErr)
}
