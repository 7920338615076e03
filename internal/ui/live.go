package ui

import (
	"context"
	"io"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

const framesPerSecond = 4

// Live draws the run on a terminal until the context ends, and leaves a summary in its place.
// It reads no input: the terminal is asked nothing, and Ctrl-C stays a signal.
func Live(ctx context.Context, terminal *os.File, run *Run, colour bool) error {
	restore, err := muteEcho(terminal)
	if err != nil {
		return err
	}
	program := tea.NewProgram(liveView{run: run, screen: Screen{Width: 80, Height: 24, Colour: colour}},
		tea.WithOutput(terminal), tea.WithInput(nil), tea.WithoutSignalHandler(),
		tea.WithColorProfile(colorprofile.ANSI), tea.WithFPS(2*framesPerSecond))
	defer restore()
	// A second interrupt ends the process at once, so the terminal is put right on the first.
	defer context.AfterFunc(ctx, func() { restore(); program.Send(closeView{}) })()
	last, err := program.Run()
	if err != nil {
		return err
	}
	_, err = io.WriteString(terminal, last.(liveView).screen.closing(run.At(time.Now())))
	return err
}

type (
	redraw    struct{}
	closeView struct{}
)

// liveView looks at the run on a timer, so that a burst of events costs no drawing.
type liveView struct {
	run    *Run
	screen Screen
	frame  string
}

func (v liveView) Init() tea.Cmd {
	return tea.Tick(time.Second/framesPerSecond, func(time.Time) tea.Msg { return redraw{} })
}

func (v liveView) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		v.screen.Width, v.screen.Height = message.Width, message.Height
	case redraw:
		v.frame = v.screen.frame(v.run.At(time.Now()))
		return v, v.Init()
	case closeView:
		v.frame = ""
		return v, tea.Quit
	}
	return v, nil
}

func (v liveView) View() tea.View {
	view := tea.NewView(v.frame)
	view.DisableBracketedPasteMode = true
	return view
}
