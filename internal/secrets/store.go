// Package secrets makes each secret once, keeps it in the cluster and backs it up.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/kube"
)

const (
	// SecretName is the Secret, in stackctl's namespace, that holds the store.
	SecretName = "secrets"
	secretType = "stackctl.io/secrets.v1"
)

// Store holds a cloud's secrets by name. It is safe for concurrent use. Its getters
// make a missing value; a failure to do so is returned by the next Save.
type Store struct {
	*contents
	// note, if set, is told each name that is asked for.
	note func(name string)
}

type contents struct {
	redactor *redact.Redactor
	// readSecret and write are nil offline.
	readSecret func(namespace, name string) (map[string][]byte, error)
	write      func(context.Context, *corev1.Secret, bool) error

	saving  sync.Mutex
	mu      sync.Mutex
	values  map[string][]byte
	stored  bool
	unsaved bool
	err     error
}

// Placeholders returns a store of repeatable stand-in values, for working without a cluster.
func Placeholders(redactor *redact.Redactor) *Store {
	return &Store{contents: &contents{redactor: redactor, values: map[string][]byte{}}}
}

// Noting returns a view of the store that tells note each name that it is asked for.
func (s *Store) Noting(note func(name string)) *Store {
	return &Store{contents: s.contents, note: note}
}

// Load reads the cluster's store, which may not exist yet. Every value it holds or makes goes to the redactor.
func Load(ctx context.Context, client *kube.Client, redactor *redact.Redactor) (*Store, error) {
	store := Placeholders(redactor)
	store.write = client.PutSecret
	store.readSecret = func(namespace, name string) (map[string][]byte, error) {
		return client.SecretData(ctx, namespace, name)
	}
	secret, err := client.Core.CoreV1().Secrets(kube.Namespace).Get(ctx, SecretName, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return store, nil
	case err != nil:
		return nil, fmt.Errorf("read the stored secrets: %w", err)
	case secret.Type != secretType:
		return nil, fmt.Errorf("the stored secrets have format %s, which this stackctl cannot read: use a newer one",
			secret.Type)
	}
	store.stored = true
	for name, value := range secret.Data {
		store.values[name] = value
		redactor.Add(string(value))
	}
	return store, nil
}

// Stored reports whether the cluster holds the store.
func (s *Store) Stored() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stored
}

// All returns a copy of every value.
func (s *Store) All() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make(map[string]string, len(s.values))
	for name, value := range s.values {
		all[name] = string(value)
	}
	return all
}

// Custom returns the named value, calling generate only if there is none yet.
func (s *Store) Custom(name string, generate func() (string, error)) string {
	if s.note != nil {
		s.note(name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if value, found := s.values[name]; found {
		return string(value)
	}
	value, err := placeholder(name), error(nil)
	if s.write != nil {
		value, err = generate()
	}
	if err != nil {
		s.err = errors.Join(s.err, fmt.Errorf("make secret %s: %w", name, err))
		return ""
	}
	s.values[name], s.unsaved = []byte(value), true
	s.redactor.Add(value)
	return value
}

// Err returns the getters' failures so far.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Save stores what was made since the last call. No value may be used before it has returned.
func (s *Store) Save(ctx context.Context) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	values, stored, unsaved, err := maps.Clone(s.values), s.stored, s.unsaved, s.err
	s.mu.Unlock()
	if err != nil || (stored && !unsaved) {
		return err
	}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: kube.Namespace, Name: SecretName},
		Type:       secretType,
		Data:       values,
	}
	if err := s.write(ctx, secret, stored); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored, s.unsaved = true, len(s.values) != len(values)
	return nil
}
