// Package cmd is the command line: it parses, calls and prints.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"strings"

	"github.com/go-logr/logr"
	"github.com/hashicorp/go-multierror"
	"k8s.io/klog/v2"
)

// The exit codes.
const (
	exitFailure     = 1
	exitChanges     = 2
	exitInterrupted = 130
)

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprint("exit code ", int(code)) }

// Main runs the process's command line and exits. A first interrupt stops cleanly, a second at once.
func Main() {
	// Helm and client-go log on their own, and Helm's warnings quote values.
	log.SetOutput(io.Discard)
	klog.SetLogger(logr.Discard())
	tuneMemory()
	ctx, streams := interruptible()
	os.Exit(Run(ctx, os.Args[1:], streams))
}

// tuneMemory trades some memory for less collecting, unless the environment has chosen.
func tuneMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(220 << 20)
	}
}

// Streams are a command's input and output. Results go to Out and progress to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	a := &app{Streams: streams}
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	a.close()
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case errors.Is(context.Cause(ctx), errReaderGone):
		return exitInterrupted
	case ctx.Err() != nil:
		a.say("Interrupted. Run the same command again to carry on.")
		return exitInterrupted
	}
	for _, cause := range causesOf(err) {
		a.say("Error: %s", strings.TrimSpace(a.redact(cause)))
	}
	return exitFailure
}

// causesOf lists each of several errors by itself, with what wrapped them in front.
func causesOf(err error) (causes []string) {
	var several *multierror.Error
	if !errors.As(err, &several) {
		return []string{err.Error()}
	}
	before, after, _ := strings.Cut(err.Error(), several.Error())
	for _, one := range several.Errors {
		for _, cause := range causesOf(one) {
			causes = append(causes, before+cause)
		}
	}
	if after = strings.TrimSpace(after); after != "" {
		causes = append(causes, after)
	}
	return causes
}
