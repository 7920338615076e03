package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hashicorp/go-multierror"
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/ui"
	"github.com/stackctl/stackctl/stages"
)

// reportFiles are the files that a run leaves behind.
type reportFiles struct{ junit, page, diagnosis string }

// reported makes a command that runs stages show its progress and leave its reports, however it ends.
func (a *app) reported(command *cobra.Command) *cobra.Command {
	var files reportFiles
	flags := command.Flags()
	flags.StringVar(&files.junit, "junit", "", "write a JUnit test case for each stage to this `file`")
	flags.StringVar(&files.page, "report", "",
		"write the timeline, the critical path and the failures to this HTML `file`")
	flags.StringVar(&files.diagnosis, "diagnose-on-failure", "",
		"if the run fails, write what stackctl diagnose does to this `file`")
	work := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		p := a.startProgress(command)
		if err := a.checkWritable(files.junit, files.page, files.diagnosis); err != nil {
			a.noteEnd(ctx, err)
			return err
		}
		err := work(command, args)
		a.noteEnd(ctx, err)
		timeline := p.run.At(time.Now())
		if p.started {
			a.say("%s", timeline.Outcome())
		}
		written := files.write(timeline)
		switch {
		case ctx.Err() != nil:
		case err != nil && files.diagnosis != "":
			written = errors.Join(written, a.diagnoseRun(ctx, files.diagnosis))
		case p.started && command.Name() == "up":
			a.sayNextSteps(ctx, command, timeline, err)
		}
		if err == nil && written != nil {
			a.noteEnd(ctx, written)
			return written
		}
		if written != nil {
			a.say("Error: %v", written)
		}
		return err
	}
	return command
}

func (a *app) startProgress(command *cobra.Command) *progress {
	run := ui.NewRun(command.CommandPath(), time.Now(), command.Name() == "down")
	a.progress = &progress{run: run, lines: &ui.Lines{Run: run, Verbose: a.verbose}}
	if underGitHub() {
		a.progress.lines.Commands, a.Err = a.Err, ui.Defused(a.Err)
	}
	a.progress.lines.Out = a.Err
	if a.output == outputJSON {
		a.progress.json = ui.JSON(a.Out)
	}
	return a.progress
}

func underGitHub() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// noteEnd adds to the stream what no stage has reported.
func (a *app) noteEnd(ctx context.Context, err error) {
	if err != nil && ctx.Err() != nil {
		a.progress.emit(stages.Event{Time: time.Now(), Type: stages.Cancelled})
		return
	}
	for _, failure := range multierror.Append(nil, err).Errors {
		if errors.As(failure, new(*stages.StageError)) {
			continue
		}
		for _, cause := range causesOf(failure) {
			a.progress.emit(stages.Event{Time: time.Now(), Type: stages.Failed, Message: a.redact(cause)})
		}
	}
}

func (f reportFiles) write(timeline ui.Timeline) error {
	write := func(file string, render func(ui.Timeline) ([]byte, error)) error {
		if file == "" {
			return nil
		}
		content, err := render(timeline)
		if err != nil {
			return fmt.Errorf("write %s: %w", file, err)
		}
		return replaceFile(file, content, 0o644)
	}
	return errors.Join(write(f.junit, ui.JUnit), write(f.page, ui.Report), appendJobSummary(timeline))
}

func appendJobSummary(timeline ui.Timeline) error {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if !underGitHub() || name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("write the job summary: %w", err)
	}
	_, err = file.WriteString(ui.JobSummary(timeline))
	return errors.Join(err, file.Close())
}
