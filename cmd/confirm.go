package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// terminalOf returns a stream's file descriptor, if it is a terminal.
func terminalOf[Stream any](stream Stream) (int, bool) {
	file, isFile := any(stream).(*os.File)
	if !isFile {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// confirm asks unless --yes was given. With no terminal to ask on, it refuses.
func (a *app) confirm(ctx context.Context, question string) error {
	if a.yes {
		return nil
	}
	if _, isTerminal := terminalOf(a.In); !isTerminal {
		return fmt.Errorf("%s There is no terminal to ask on: pass --yes", question)
	}
	_, _ = fmt.Fprint(a.Err, question+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.In).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case given := <-answer:
		if given == "y" || given == "yes" {
			return nil
		}
		return errors.New("declined; nothing was changed")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// askSecret reads a line from the terminal without showing it.
func (a *app) askSecret(terminal int, prompt string) (string, error) {
	_, _ = fmt.Fprint(a.Err, prompt)
	typed, err := term.ReadPassword(terminal)
	a.say("")
	return string(typed), err
}
