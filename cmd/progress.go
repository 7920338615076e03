package cmd

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path"
	"sync"

	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/internal/ui"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// progress is where the events of up and its kin go.
type progress struct {
	run   *ui.Run
	lines *ui.Lines
	json  stages.Sink
	// started says that the run got as far as its stages, and live that the terminal's view has replaced the lines.
	started, live bool

	mu sync.Mutex
	// events is the whole stream, for a diagnosis.
	events []stages.Event
}

func (p *progress) emit(event stages.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events = append(p.events, event)
	stage := p.run.Record(event)
	if !p.live {
		p.lines.Show(event, stage)
	}
	if p.json != nil {
		p.json(event)
	}
}

func (p *progress) show(live bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started, p.live = true, live
}

// events returns the sink for the engine. A command that only reads has nothing but notices.
func (a *app) events() stages.Sink {
	if a.progress == nil {
		return func(event stages.Event) { a.say("%s: %s", event.Stage, ui.Printable(event.Message)) }
	}
	return a.progress.emit
}

// follow shows the engine's events while work runs.
func (a *app) follow(ctx context.Context, work func(context.Context) error) error {
	p := a.progress
	terminal, isFile := a.Err.(*os.File)
	live := isFile && ui.InForeground(terminal) && os.Getenv("TERM") != "dumb" && !a.verbose && p.json == nil
	p.show(live)
	defer p.show(false)
	showing, stop := context.WithCancel(ctx)
	var shown sync.WaitGroup
	shown.Go(func() {
		if !live {
			p.lines.Beat(showing)
		} else if err := ui.Live(showing, terminal, p.run, os.Getenv("NO_COLOR") == ""); err != nil {
			a.say("The live view failed, and the run goes on: %v", err)
		}
		if ctx.Err() != nil {
			a.say("Stopping. A second interrupt exits at once.")
		}
	})
	err := work(ctx)
	stop()
	shown.Wait()
	return err
}

// showingDownloads also covers those that start ahead of their stage, and so have no event.
func showingDownloads(outside spec.Outside, run *ui.Run) spec.Outside {
	download := outside.Download
	outside.Download = func(
		ctx context.Context, address, checksum string, report func(done, total int64),
	) (string, error) {
		name := "a file"
		if parsed, err := url.Parse(address); err == nil {
			name = path.Base(parsed.Path)
		}
		show, end := run.Downloading(name)
		defer end()
		return download(ctx, address, checksum, func(done, total int64) {
			show(done, total)
			if report != nil {
				report(done, total)
			}
		})
	}
	return outside
}

type shownSources struct {
	*source.Cache
	run *ui.Run
}

func (s shownSources) FS(ctx context.Context, id source.ID) (fs.FS, error) {
	if !s.Has(id) {
		show, end := s.run.Downloading("source " + string(id))
		defer end()
		show(0, 0)
	}
	return s.Cache.FS(ctx, id)
}
