package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/crypto/ssh"

	"github.com/stackctl/stackctl/config"
)

const loginTimeout = time.Minute

// Remote is a machine that is reached over SSH.
type Remote struct {
	*ssh.Client
}

// Dial logs in to a machine whose host key is known.
func Dial(ctx context.Context, to config.SSH) (*Remote, error) {
	address := net.JoinHostPort(to.Host, strconv.Itoa(to.Port))
	client, err := login(ctx, address, to)
	if err != nil {
		return nil, fmt.Errorf("ssh to %s@%s: %w", to.User, address, err)
	}
	return &Remote{client}, nil
}

func login(ctx context.Context, address string, to config.SSH) (*ssh.Client, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fmt.Errorf("no answer in %s", loginTimeout))
	defer cancel()
	settings := &ssh.ClientConfig{User: to.User}
	if err := trustHost(settings, address, to); err != nil {
		return nil, err
	}
	signers, err := identities(ctx, to.KeyFile)
	if err != nil {
		return nil, err
	}
	settings.Auth = []ssh.AuthMethod{ssh.PublicKeys(signers...)}

	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	session, channels, requests, err := ssh.NewClientConn(conn, address, settings)
	if !keep() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(session, channels, requests), nil
}

// Run implements Shell. Cancelling ctx closes the connection.
func (r *Remote) Run(ctx context.Context, script string, stdin io.Reader) (string, error) {
	defer context.AfterFunc(ctx, func() { _ = r.Close() })()
	var stdout, stderr bytes.Buffer
	session, err := r.NewSession()
	if err == nil {
		session.Stdin, session.Stdout, session.Stderr = stdin, &stdout, &stderr
		err = session.Run(shellescape.QuoteCommand(commandLine(script, r.User() == "root")))
		_ = session.Close() // It is closed already, unless the command never started.
	}
	if exit, ok := errors.AsType[*ssh.ExitError](err); ok {
		err = fmt.Errorf("exit status %d", exit.ExitStatus())
	}
	if err != nil {
		return "", failure(ctx, err, &stderr)
	}
	return stdout.String(), nil
}
