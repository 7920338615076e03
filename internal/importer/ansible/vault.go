package ansible

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
)

const (
	vaultHeader     = "$ANSIBLE_VAULT;"
	vaultIterations = 10_000
	vaultKeySize    = 32
)

// Passwords returns the Vault passwords to try. It is called only for encrypted content.
type Passwords func() ([]string, error)

// decrypt opens Vault's formats 1.1 and 1.2: a header, then salt, HMAC and
// AES-256-CTR ciphertext as three lines of hex, all in hex once more.
func decrypt(envelope string, passwords Passwords) ([]byte, error) {
	damaged := errors.New("the Vault content is damaged")
	header, body, _ := strings.Cut(strings.TrimSpace(envelope), "\n")
	if !strings.HasPrefix(header, vaultHeader+"1.1;AES256") && !strings.HasPrefix(header, vaultHeader+"1.2;AES256") {
		return nil, errors.New("only Vault's formats 1.1 and 1.2 can be read")
	}
	inner, err := hex.DecodeString(strings.Join(strings.Fields(body), ""))
	lines := strings.Fields(string(inner))
	if err != nil || len(lines) != 3 {
		return nil, damaged
	}
	var parts [3][]byte
	for i, line := range lines {
		if parts[i], err = hex.DecodeString(line); err != nil || len(parts[i]) == 0 {
			return nil, damaged
		}
	}
	salt, signature, data := parts[0], parts[1], parts[2]

	candidates, err := passwords()
	if err != nil {
		return nil, err
	}
	for _, password := range candidates {
		keys, err := pbkdf2.Key(sha256.New, password, salt, vaultIterations, 2*vaultKeySize+aes.BlockSize)
		if err != nil {
			return nil, err
		}
		mac := hmac.New(sha256.New, keys[vaultKeySize:2*vaultKeySize])
		if mac.Write(data); !hmac.Equal(mac.Sum(nil), signature) {
			continue
		}
		block, err := aes.NewCipher(keys[:vaultKeySize])
		if err != nil {
			return nil, err
		}
		cipher.NewCTR(block, keys[2*vaultKeySize:]).XORKeyStream(data, data)
		padding := int(data[len(data)-1])
		if padding > len(data) {
			return nil, damaged
		}
		return data[:len(data)-padding], nil
	}
	return nil, errors.New("the Vault password is wrong, or the content was altered")
}
