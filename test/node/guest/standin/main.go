// Command standin plays the small programs that the guest cannot download. The name it is called by chooses one.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

func main() {
	if err := run(filepath.Base(os.Args[0]), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(name string, args []string) error {
	switch name {
	case "pause":
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
		defer stop()
		<-ctx.Done()
		return nil
	case "coredns":
		return syscall.Exec("/coredns", []string{"coredns", "-conf", "/Corefile"}, os.Environ())
	case "kubernetes-entrypoint":
		return awaitDependencies()
	case "crictl":
		return crictl(args)
	case "registry":
		return serveRegistry(args[0])
	}
	return fmt.Errorf("no stand-in for %s", name)
}
