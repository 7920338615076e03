// Command standin plays the programs whose images the lab and the qemu guests cannot download.
// The name it is called by chooses one, or else its first argument.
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
	args := os.Args
	if filepath.Base(args[0]) == "standin" && len(args) > 1 {
		args = args[1:]
	}
	// The first process of a container gets only the signals that it asks for.
	stopped, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	ended := make(chan error)
	go func() { ended <- run(context.Background(), filepath.Base(args[0]), args[1:]) }()
	select {
	case <-stopped.Done():
		os.Exit(128 + int(syscall.SIGTERM))
	case err := <-ended:
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

func run(ctx context.Context, name string, args []string) error {
	switch name {
	case "coredns":
		return syscall.Exec("/coredns", []string{"coredns", "-conf", "/Corefile"}, os.Environ())
	case "crictl":
		return crictl(args)
	case "registry":
		return serveRegistry(args[0], args[1])
	case "answer":
		return answer(args[0])
	case "webhook":
		return serveManager(args[0])
	}
	program, found := map[string]func(context.Context, *cluster, []string) error{
		"kubernetes-entrypoint":    awaitDependencies,
		"nginx-ingress-controller": serveIngresses,
		"kube-webhook-certgen":     generateWebhookCertificate,
		"libvirt-tls-sidecar":      provideLibvirtCertificates,
		"local-path-provisioner":   provisionClaims,
		"secretgen-controller":     generateSSHKeys,
	}[name]
	if !found {
		return fmt.Errorf("no stand-in for %s", name)
	}
	c, err := connect()
	if err != nil {
		return err
	}
	return program(ctx, c, args)
}
