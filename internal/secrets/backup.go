package secrets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
)

const (
	backupFormat = "stackctl.io/backup.v1"
	// largestBackup is far above the few hundred kilobytes of a real one.
	largestBackup = 64 << 20
)

// Backup is everything needed to rebuild a cloud on its data.
type Backup struct {
	Format  string            `json:"format"`
	Values  map[string]string `json:"values"`
	Secrets []corev1.Secret   `json:"secrets"`
}

// Encrypt returns the backup as JSON in an age file.
func (b Backup) Encrypt(recipients ...age.Recipient) ([]byte, error) {
	var file bytes.Buffer
	plain, err := age.Encrypt(&file, recipients...)
	if err != nil {
		return nil, err
	}
	b.Format = backupFormat
	err = errors.Join(json.NewEncoder(plain).Encode(b), plain.Close())
	return file.Bytes(), err
}

// Decrypt reads what Encrypt wrote.
func Decrypt(file io.Reader, identities ...age.Identity) (backup Backup, err error) {
	plain, err := age.Decrypt(file, identities...)
	if err != nil {
		return backup, err
	}
	// Only reading to the end authenticates the whole file.
	text, err := io.ReadAll(io.LimitReader(plain, largestBackup))
	if err == nil {
		err = json.Unmarshal(text, &backup)
	}
	if err == nil && backup.Format != backupFormat {
		err = fmt.Errorf("its format is %q, which this stackctl cannot read", backup.Format)
	}
	return backup, err
}
