// Command pause holds a pod's namespaces. It is a program of its own so that it stays small: every pod runs one.
package main

import (
	"context"
	"os/signal"
	"syscall"
)

func main() {
	signal.Ignore(syscall.SIGCHLD) // so that orphans in a shared process namespace are reaped
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	<-ctx.Done()
}
