package cmd

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
)

// errReaderGone stops a command whose output goes to a pipe that nobody reads any more.
var errReaderGone = errors.New("the output's reader has gone")

// interruptible returns the process's streams, and a context that an interrupt, a hang-up or a closed pipe ends.
func interruptible() (context.Context, Streams) {
	ctx, stop := context.WithCancelCause(context.Background())
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-interrupts
		stop(nil)
		<-interrupts
		os.Exit(exitInterrupted)
	}()
	// A hang-up never counts as the second interrupt: a terminal and its shell each send one.
	if !signal.Ignored(syscall.SIGHUP) {
		hungUp, _ := signal.NotifyContext(context.Background(), syscall.SIGHUP)
		context.AfterFunc(hungUp, func() { stop(nil) })
	}
	// Caught, SIGPIPE makes the write fail instead of killing. Sockets raise it too, so only that failure counts.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx, Streams{In: os.Stdin, Out: watched(os.Stdout, stop), Err: watched(os.Stderr, stop)}
}

// watched leaves all but pipes as they are, since a terminal is recognised by its file.
func watched(file *os.File, stop context.CancelCauseFunc) io.Writer {
	info, err := file.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return file
	}
	return pipe{file, stop}
}

type pipe struct {
	file *os.File
	stop context.CancelCauseFunc
}

func (p pipe) Write(text []byte) (int, error) {
	n, err := p.file.Write(text)
	if errors.Is(err, syscall.EPIPE) {
		p.stop(errReaderGone)
	}
	return n, err
}
