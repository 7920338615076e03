package secrets

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const passwordLength = 32

// newPassword is alphanumeric, so it needs no escaping anywhere.
func newPassword() (string, error) {
	return (rand.Text() + strings.ToLower(rand.Text()))[10:][:passwordLength], nil
}

func placeholder(name string) string {
	sum := sha256.Sum256([]byte(name))
	return ("placeholder" + hex.EncodeToString(sum[:]))[:passwordLength]
}

// Password returns 32 letters and digits.
func (s *Store) Password(name string) string { return s.Custom(name, newPassword) }

// Key returns 32 bytes in base64.
func (s *Store) Key(name string) string {
	return s.Custom(name, func() (string, error) {
		password, err := newPassword()
		return base64.StdEncoding.EncodeToString([]byte(password)), err
	})
}

// Adopted returns a password. If the store has none yet and the given Secret holds one, that is kept.
func (s *Store) Adopted(name, namespace, secret, key string) string {
	return s.Custom(name, func() (string, error) {
		data, err := s.readSecret(namespace, secret)
		if err != nil && !apierrors.IsNotFound(err) {
			return "", err
		}
		if len(data[key]) > 0 {
			return string(data[key]), nil
		}
		return newPassword()
	})
}

// SSHKey returns a private key in OpenSSH's format and its line for authorized_keys.
func (s *Store) SSHKey(name string) (private, public string) {
	private = s.Custom(name, func() (string, error) {
		_, key, err := ed25519.GenerateKey(nil)
		if err != nil {
			return "", err
		}
		block, err := ssh.MarshalPrivateKey(key, "")
		if err != nil {
			return "", err
		}
		return string(pem.EncodeToMemory(block)), nil
	})
	if s.write == nil {
		return private, "ssh-ed25519 " + placeholder(name+".pub")
	}
	signer, err := ssh.ParsePrivateKey([]byte(private))
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.err = errors.Join(s.err, fmt.Errorf("read secret %s as an SSH key: %w", name, err))
		return private, ""
	}
	return private, strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
}
