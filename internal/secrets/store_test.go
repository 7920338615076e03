package secrets_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"filippo.io/age"
	"golang.org/x/sync/errgroup"

	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func TestAValueIsStoredOnceSaveReturnsAndIsNeverMadeAgain(t *testing.T) {
	site := harness.New(t, sandbox.Options{Bare: true})
	site.Create("{apiVersion: v1, kind: Namespace, metadata: {name: " + kube.Namespace + "}}")
	site.Create("{apiVersion: v1, kind: Secret, metadata: {name: old, namespace: default}, stringData: {root: in-use}}")
	load := func() (*secrets.Store, error) { return secrets.Load(t.Context(), site.Client, &redact.Redactor{}) }
	store, err := load()
	site.Check(err)
	if got := store.Adopted("root", "default", "old", "root"); got != "in-use" {
		t.Errorf("the password in use was replaced by %s", got)
	}
	var steps errgroup.Group
	for i := range 20 {
		steps.Go(func() error {
			name := fmt.Sprint("password_", i/2)
			made := store.Password(name)
			if err := store.Save(t.Context()); err != nil {
				return err
			}
			var redactor redact.Redactor
			next, err := secrets.Load(t.Context(), site.Client, &redactor)
			if err == nil && (next.Password(name) != made || redactor.Redact(made) != redact.Mask) {
				err = fmt.Errorf("the next run does not know %s", name)
			}
			return err
		})
	}
	site.Check(steps.Wait())

	store.Custom("broken", func() (string, error) { return "", errors.New("no entropy") })
	if err := store.Save(t.Context()); err == nil || !strings.Contains(err.Error(), "broken: no entropy") {
		t.Errorf("a value that could not be made gave %v", err)
	}
}

func TestABackupOpensOnlyWholeAndWithItsKey(t *testing.T) {
	site := harness.Offline(t)
	key, err := age.GenerateX25519Identity()
	site.Check(err)
	other, err := age.GenerateX25519Identity()
	site.Check(err)
	values := map[string]string{"root": "in-use"}
	file, err := secrets.Backup{Values: values}.Encrypt(key.Recipient())
	site.Check(err)
	if backup, err := secrets.Decrypt(bytes.NewReader(file), key); err != nil || !maps.Equal(backup.Values, values) {
		t.Errorf("got %v, %v", backup.Values, err)
	}
	if _, err := secrets.Decrypt(bytes.NewReader(file), other); err == nil {
		t.Error("another key opened it")
	}
	if _, err := secrets.Decrypt(bytes.NewReader(file[:len(file)-1]), key); err == nil {
		t.Error("a cut file was accepted")
	}
}
