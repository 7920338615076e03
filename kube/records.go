package kube

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// Namespace holds stackctl's own records.
	Namespace = "stackctl"
	// RecordLabel holds a record's kind.
	RecordLabel = "stackctl.io/record"
)

// Record is a kind of record. Records are Secrets, since their hashes and objects derive from passwords.
type Record struct {
	Kind string
	// Format is the Secret's type, which carries the version.
	Format corev1.SecretType
}

// Ref names a record's Secret.
func (r Record) Ref(name string) Ref { return Core("Secret", Namespace, r.Kind+"."+name) }

// Secret holds data as the named record.
func (r Record) Secret(name string, data map[string][]byte) *corev1.Secret {
	labels := map[string]string{RecordLabel: r.Kind}
	meta := metav1.ObjectMeta{Namespace: Namespace, Name: r.Ref(name).Name, Labels: labels}
	return &corev1.Secret{ObjectMeta: meta, Type: r.Format, Data: data}
}

// Check refuses a stored record of another format.
func (r Record) Check(stored *corev1.Secret) error {
	if stored.Type == r.Format {
		return nil
	}
	return fmt.Errorf("record %s/%s has format %s, which this stackctl cannot read: use a newer one",
		Namespace, stored.Name, stored.Type)
}
