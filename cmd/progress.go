package cmd

import (
	"context"
	"time"

	"github.com/stackctl/stackctl/internal/ui"
)

// follow shows the engine's events while run runs.
func (a *app) follow(ctx context.Context, run func(context.Context) error) error {
	a.engine.Events = ui.Plain(a.Err, a.verbose)
	if a.output == outputJSON {
		a.engine.Events = ui.JSON(a.Out)
	}
	start := time.Now()
	if err := run(ctx); err != nil {
		return err
	}
	a.say("Done in %s.", time.Since(start).Round(100*time.Millisecond))
	return nil
}
