package shell

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/stackctl/stackctl/config"
)

// identities returns the key in keyFile or, with none, the agent's and the usual ones.
// The agent is held until ctx ends.
func identities(ctx context.Context, keyFile string) ([]ssh.Signer, error) {
	if keyFile != "" {
		signer, err := readKey(keyFile)
		return []ssh.Signer{signer}, err
	}
	signers, problem := agentKeys(ctx)
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if signer, err := readKey(userFile(name)); err == nil {
			signers = append(signers, signer)
		} else if !errors.Is(err, fs.ErrNotExist) {
			problem = errors.Join(problem, err)
		}
	}
	if len(signers) == 0 {
		return nil, errors.Join(errors.New("no key to log in with: add one to ssh-agent, or set ssh.keyFile"), problem)
	}
	return signers, nil
}

func agentKeys(ctx context.Context) ([]ssh.Signer, error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return nil, nil
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, fmt.Errorf("reach ssh-agent: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return agent.NewClient(conn).Signers()
}

func readKey(path string) (ssh.Signer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	signer, err := ssh.ParsePrivateKey(data)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, fmt.Errorf("%s has a passphrase: add it to ssh-agent, and leave ssh.keyFile out", path)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return signer, nil
}

func userFile(name string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		home = "/root"
	}
	return filepath.Join(home, ".ssh", name)
}

// trustHost accepts only the configured host key, or those in known_hosts. It asks the
// server for those kinds of key, or a host with several would seem to have changed.
func trustHost(settings *ssh.ClientConfig, address string, to config.SSH) error {
	if to.HostKey != "" {
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(to.HostKey))
		if err != nil {
			return fmt.Errorf("read ssh.hostKey: %w", err)
		}
		settings.HostKeyCallback, settings.HostKeyAlgorithms = ssh.FixedHostKey(key), algorithms(key)
		return nil
	}
	file := to.KnownHosts
	if file == "" {
		file = userFile("known_hosts")
	}
	const advice = "log in once with ssh and check the fingerprint, or set ssh.hostKey"
	check, err := knownhosts.New(file)
	if err != nil {
		return fmt.Errorf("the host key is not known: %w; %s", err, advice)
	}
	// The package lists a host's keys only in the error for a wrong one.
	wrong, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if err != nil {
		return err
	}
	if known, ok := errors.AsType[*knownhosts.KeyError](check(address, &net.TCPAddr{}, wrong)); ok {
		for _, want := range known.Want {
			settings.HostKeyAlgorithms = append(settings.HostKeyAlgorithms, algorithms(want.Key)...)
		}
	}
	settings.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
		err := check(host, remote, key)
		switch refused, ok := errors.AsType[*knownhosts.KeyError](err); {
		case !ok:
			return err
		case len(refused.Want) > 0:
			return fmt.Errorf("the host key %s is not the one at %s:%d", ssh.FingerprintSHA256(key), file, refused.Want[0].Line)
		}
		return fmt.Errorf("the host key %s is not in %s; %s", ssh.FingerprintSHA256(key), file, advice)
	}
	return nil
}

func algorithms(key ssh.PublicKey) []string {
	if key.Type() == ssh.KeyAlgoRSA {
		return []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	}
	return []string{key.Type()}
}
