package manifests

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/packed"
	"github.com/stackctl/stackctl/kube"
)

// ErrForgotten means that a step's history no longer has the state that was asked for.
var ErrForgotten = errors.New("the revision to return to is no longer kept")

func historyRecord() kube.Record {
	return kube.Record{Kind: "history", Format: "stackctl.io/history.v1"}
}

// History holds the states of plain manifests that a rollback may return to.
type History struct {
	// Cluster is nil offline.
	Cluster *kube.Client
	Name    string
}

// revision is one state. Like a release it leaves the CRDs out: they only move forward.
type revision struct {
	Digest  string   `json:"digest"`
	Version string   `json:"version,omitempty"`
	Objects []Object `json:"objects"`
}

// read returns the packed revisions. Their keys are their digests or, from format v1's first release,
// "current" and "previous", beside two keys that hold no revision.
func (h History) read(ctx context.Context) (map[string][]byte, error) {
	name := historyRecord().Ref(h.Name).Name
	stored, err := h.Cluster.Core.CoreV1().Secrets(kube.Namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the history %s: %w", h.Name, err)
	}
	return stored.Data, historyRecord().Check(stored)
}

// packedRevision returns nil if the history lacks that state.
func packedRevision(stored map[string][]byte, mark Mark) []byte {
	for _, key := range []string{"current", "previous"} {
		if found, _ := packed.Unmarshal[Mark](stored[key]); found.Digest == mark.Digest {
			return stored[key]
		}
	}
	return stored[mark.Digest]
}

func (h History) find(ctx context.Context, mark Mark) (revision, error) {
	stored, err := h.read(ctx)
	if err != nil {
		return revision{}, err
	}
	found := packedRevision(stored, mark)
	if found == nil {
		return revision{}, ErrForgotten
	}
	return packed.Unmarshal[revision](found)
}

// add stores a revision, and keeps of the others the returnable ones, as far as they fit in that order.
func (h History) add(ctx context.Context, wanted revision, returnable []Mark) (fits bool, err error) {
	stored, err := h.read(ctx)
	if err != nil || packedRevision(stored, Mark{Digest: wanted.Digest}) != nil {
		return true, err
	}
	wanted.Objects = slices.DeleteFunc(slices.Clone(wanted.Objects), func(object Object) bool {
		return kube.RefOf(object).Is("CustomResourceDefinition")
	})
	encoded, err := packed.Marshal(wanted)
	if err != nil {
		return false, err
	}
	data, room := map[string][]byte{}, packed.SecretLimit
	keep := func(digest string, content []byte) {
		if content != nil && data[digest] == nil && len(content) <= room {
			data[digest], room = content, room-len(content)
		}
	}
	keep(wanted.Digest, encoded)
	for _, mark := range returnable {
		keep(mark.Digest, packedRevision(stored, mark))
	}
	return data[wanted.Digest] != nil, h.Cluster.PutSecret(ctx, historyRecord().Secret(h.Name, data), stored != nil)
}

// Previous returns the state before the latest in a history that has no marks beside it, or the zero Mark.
func (h History) Previous(ctx context.Context) (Mark, error) {
	stored, err := h.read(ctx)
	if err != nil || len(stored["previous"]) == 0 {
		return Mark{}, err
	}
	return packed.Unmarshal[Mark](stored["previous"])
}

// Forget deletes the history.
func (h History) Forget(ctx context.Context) error {
	return h.Cluster.Delete(ctx, historyRecord().Ref(h.Name), "")
}
