package stack_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

// This does what stackctl up keystone does, on the cluster of a kubeconfig.
func Example() {
	if err := upKeystone(context.Background(), "stackctl.yaml", "kubeconfig"); err != nil {
		log.Fatal(err)
	}
}

func upKeystone(ctx context.Context, configFile, kubeconfig string) error {
	cfg, err := config.Load([]string{configFile}, atmosphere.Names())
	if err != nil {
		return err
	}
	cloud, err := stack.Load(cfg, stack.Options{Events: func(event stages.Event) { log.Println(event.Stage, event.Type) }})
	if err != nil {
		return err
	}
	names, err := cloud.Select([]string{"keystone"}, true)
	if err != nil {
		return err
	}
	connection, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	client, err := kube.New(connection)
	if err != nil {
		return err
	}
	defer client.Close()
	target, err := cloud.Connect(ctx, client)
	if err != nil {
		return err
	}
	return target.Lock(ctx, "my program", func(ctx context.Context, writer stack.Writer) error {
		run, err := writer.Prepare(ctx, stack.Up, names, nil)
		if err != nil {
			return err
		}
		return run.Apply(ctx)
	})
}

func ExampleStack_Select() {
	const text = "{apiVersion: stackctl/v1, kind: Stack, profile: none, stages: {orc: {enabled: true}, " +
		"tenants: {needs: [orc], manifests: .}}}"
	cfg, err := config.Parse("stackctl.yaml", []byte(text), atmosphere.Names())
	if err != nil {
		log.Fatal(err)
	}
	cloud, err := stack.Load(cfg, stack.Options{})
	if err != nil {
		log.Fatal(err)
	}
	names, err := cloud.Select([]string{"tenants"}, true)
	_, _ = fmt.Fprintln(os.Stdout, names, err)
	// Output: [node-labels orc tenants] <nil>
}
