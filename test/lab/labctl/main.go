// Command labctl starts, enters and stops a lab to work in. make runs it; see docs/lab.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"

	"github.com/stackctl/stackctl/test/lab"
)

const usage = "usage: labctl start | refresh | add-node NUMBER | on host|NUMBER [PROGRAM...] | stop"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && error(exit) == err {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	options, err := lab.Default(".")
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return errors.New(usage)
	}
	if args[0] == "start" {
		_, err := lab.Start(ctx, options, true)
		return err
	}
	running, err := lab.Attach(options)
	switch {
	case args[0] == "stop" && err != nil:
		return os.RemoveAll(options.Dir)
	case err != nil:
		return err
	case args[0] == "stop":
		return running.Stop()
	case args[0] == "refresh":
		return running.Refresh(ctx)
	case args[0] == "add-node" && len(args) == 2:
		number, err := strconv.Atoi(args[1])
		if err != nil {
			return err
		}
		return running.AddNode(ctx, number)
	case args[0] == "on" && len(args) > 1:
		return enter(running, args[1], args[2:])
	}
	return errors.New(usage)
}

// enter runs a program on a machine, or a shell. An interrupt is the program's to handle.
func enter(running *lab.Lab, name string, program []string) error {
	machine := running.Host()
	if name != machine.Name {
		number, err := strconv.Atoi(name)
		if err != nil {
			return errors.New(usage)
		}
		machine = running.Node(number)
	}
	if len(program) == 0 {
		program = []string{"bash"}
	}
	cmd := machine.Command(context.Background(), program...)
	cmd.Env = append(cmd.Env, "TERM="+os.Getenv("TERM"))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
