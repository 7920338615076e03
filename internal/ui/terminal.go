package ui

import (
	"os"
	"sync"

	"github.com/charmbracelet/x/termios"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// InForeground reports whether the file is a terminal on which this process is the foreground job.
func InForeground(file *os.File) bool {
	group, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// muteEcho keeps typed keys from shifting the view.
func muteEcho(terminal *os.File) (restore func(), err error) {
	fd := int(terminal.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return nil, err
	}
	settings, err := termios.GetTermios(fd)
	if err != nil {
		return nil, err
	}
	noEcho := map[termios.L]bool{termios.ECHO: false}
	//nolint:unconvert // the speeds are uint64 on macOS
	err = termios.SetTermios(fd, uint32(settings.Ispeed), uint32(settings.Ospeed), nil, nil, nil, nil, noEcho)
	return sync.OnceFunc(func() { _ = term.Restore(fd, before) }), err
}
