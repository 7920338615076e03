package harness

import (
	"context"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack"
)

// Up converges just the named stages, for a stack that no config could describe.
func Up(ctx context.Context, s *stack.Stack, client *kube.Client, names ...string) error {
	// A client that has held the Lease writes nothing without it.
	own, err := kube.New(client.Config)
	if err != nil {
		return err
	}
	defer own.Close()
	target, err := s.Connect(ctx, own)
	if err != nil {
		return err
	}
	return target.Lock(ctx, "test", func(ctx context.Context, writer stack.Writer) error {
		run, err := writer.Prepare(ctx, stack.Up, names, nil)
		if err != nil {
			return err
		}
		return run.Apply(ctx)
	})
}
