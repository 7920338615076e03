package shell_test

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node/shell"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey() (crypto.PrivateKey, ssh.Signer) {
	key := ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:ed25519.SeedSize])
	return key, must(ssh.NewSignerFromKey(key))
}

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(0, os.WriteFile(path, content, 0o600))
	return path
}

func accept(t *testing.T, listener net.Listener, serve func(net.Conn)) {
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
}

// server is an sshd on loopback with two host keys. Its sudo is a shell function that only says that it was called.
type server struct {
	to      config.SSH
	address string
	userKey crypto.PrivateKey
	hostKey ssh.PublicKey
}

func startServer(t *testing.T) server {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("SSH_AUTH_SOCK", "")
	userKey, user := newKey()
	_, host := newKey()
	settings := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if string(key.Marshal()) != string(user.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return nil, nil
	}}
	settings.AddHostKey(host)
	settings.AddHostKey(must(ssh.NewSignerFromKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	accept(t, listener, func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, settings)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for channel := range channels {
			go serveSession(channel)
		}
	})
	return server{
		address: listener.Addr().String(), userKey: userKey, hostKey: host.PublicKey(),
		to: config.SSH{
			Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, User: "root",
			KeyFile: writeFile(t, pem.EncodeToMemory(must(ssh.MarshalPrivateKey(userKey, "")))),
			HostKey: string(ssh.MarshalAuthorizedKey(host.PublicKey())),
		},
	}
}

func serveSession(asked ssh.NewChannel) {
	channel, requests, err := asked.Accept()
	if err != nil {
		return
	}
	defer func() { _ = channel.Close() }()
	var payload struct{ Command string }
	request := <-requests
	if request == nil || ssh.Unmarshal(request.Payload, &payload) != nil || request.Reply(true, nil) != nil {
		return
	}
	command := exec.Command("sh", "-c", `sudo() { printf 'sudo %s: ' "$1"; shift; "$@"; }; `+payload.Command)
	command.Stdin, command.Stdout, command.Stderr = channel, channel, channel.Stderr()
	_ = command.Run() // The status goes to the client.
	_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(command.ProcessState.ExitCode())}))
}

func dial(t *testing.T, to config.SSH) shell.Shell {
	t.Helper()
	remote, err := shell.Dial(t.Context(), to)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = remote.Close() })
	return remote
}

func TestTextArrivesUnchangedAndOnlyRootGoesWithoutSudo(t *testing.T) {
	const text = `it's "$HOME" $(echo no) ; \n *` + "\n`echo no`"
	to := startServer(t).to
	for user, prefix := range map[string]string{"root": "", "ubuntu": "sudo -n: "} {
		to.User = user
		got, err := dial(t, to).Run(t.Context(), "printf %s "+shellescape.Quote(text)+"; cat", strings.NewReader("input"))
		if want := prefix + text + "input"; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", user, got, err, want)
		}
	}
}

func TestAScriptStopsAtItsFirstFailureAndSaysWhy(t *testing.T) {
	_, err := dial(t, startServer(t).to).Run(t.Context(), "echo token; echo the cause >&2; (exit 3); echo further >&2", nil)
	if err == nil || err.Error() != "exit status 3: the cause" {
		t.Errorf("got %v", err)
	}
}

// cancellingInput ends the run once it has begun, and never gives any input.
type cancellingInput struct {
	cancel func()
	done   <-chan struct{}
}

func (c cancellingInput) Read([]byte) (int, error) {
	c.cancel()
	<-c.done
	return 0, os.ErrClosed
}

func TestCancellingEndsARunningScript(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := dial(t, startServer(t).to).Run(ctx, "cat", cancellingInput{cancel, t.Context().Done()})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAKnownHostKeyIsAccepted(t *testing.T) {
	s := startServer(t)
	_, other := newKey()
	listed := func(host string, key ssh.PublicKey) string {
		return writeFile(t, []byte(knownhosts.Line([]string{host}, key)))
	}
	for name, c := range map[string]struct{ hostKey, knownHosts, refusal string }{
		"listed, though not the kind that a client prefers": {"", listed(s.address, s.hostKey), ""},
		"changed":            {"", listed(s.address, other.PublicKey()), "is not the one at"},
		"of another host":    {"", listed("elsewhere.test", s.hostKey), "check the fingerprint"},
		"no known_hosts":     {"", "", "check the fingerprint"},
		"not the pinned one": {string(ssh.MarshalAuthorizedKey(other.PublicKey())), "", "mismatch"},
	} {
		s.to.HostKey, s.to.KnownHosts = c.hostKey, c.knownHosts
		if c.refusal == "" {
			dial(t, s.to)
		} else if _, err := shell.Dial(t.Context(), s.to); err == nil || !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", name, err, c.refusal)
		}
	}
}

func TestTheAgentServesWhenNoKeyFileIsGiven(t *testing.T) {
	s := startServer(t)
	s.to.KeyFile = ""
	if _, err := shell.Dial(t.Context(), s.to); err == nil || !strings.Contains(err.Error(), "no key to log in with") {
		t.Errorf("with no agent: %v", err)
	}
	keys, socket := agent.NewKeyring(), filepath.Join(t.TempDir(), "a")
	must(0, keys.Add(agent.AddedKey{PrivateKey: s.userKey}))
	accept(t, must(net.Listen("unix", socket)), func(conn net.Conn) { _ = agent.ServeAgent(keys, conn) })
	t.Setenv("SSH_AUTH_SOCK", socket)
	dial(t, s.to)
}
