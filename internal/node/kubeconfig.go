package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/stackctl/stackctl/stack/spec"
)

// DefaultKubeconfig is where the credentials go when the user names no file. It is not kubectl's
// own file, which may hold other clusters.
func DefaultKubeconfig() string { return filepath.Join(clientcmd.RecommendedConfigDir, "stackctl") }

// ownership is what the file at Options.Kubeconfig is to the nodes' cluster.
type ownership int

const (
	absent ownership = iota
	// ours is a copy of admin.conf, as we wrote it. An outdated one is from before the certificates were renewed.
	ours
	outdated
	// users leads to the same cluster, but the user made it.
	users
	foreign
)

// judgeKubeconfig goes by the certificate authority, since two clusters may have had one address.
func judgeKubeconfig(content []byte, seed *survey) ownership {
	if len(content) == 0 {
		return absent
	}
	parsed, err := clientcmd.Load(content)
	if err != nil {
		return foreign
	}
	current := parsed.Contexts[parsed.CurrentContext]
	if current == nil || parsed.Clusters[current.Cluster] == nil ||
		hash(parsed.Clusters[current.Cluster].CertificateAuthorityData) != seed.hashes[caFile] {
		return foreign
	}
	switch copied, marked := bytes.CutPrefix(content, []byte(header)); {
	case !marked:
		return users
	case hash(copied) != seed.hashes[adminConf]:
		return outdated
	}
	return ours
}

func (f *fleet) kubeconfigOwnership(ctx context.Context) (ownership, error) {
	if err := f.look(ctx); err != nil {
		return foreign, err
	}
	content, err := os.ReadFile(f.options.Kubeconfig)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return foreign, err
	}
	return judgeKubeconfig(content, &f.seed().survey), nil
}

func (f *fleet) pendingKubeconfig(ctx context.Context, _ *spec.Env) ([]string, error) {
	switch owner, err := f.kubeconfigOwnership(ctx); {
	case err != nil || owner == ours || owner == users:
		return nil, err
	case owner == foreign:
		return nil, fmt.Errorf("%s is not for the cluster on these nodes, and is never overwritten: "+
			"move it away, or name a new file with --kubeconfig", f.options.Kubeconfig)
	}
	return []string{"write the cluster's credentials to " + f.options.Kubeconfig}, nil
}

func (f *fleet) writeKubeconfig(ctx context.Context, env *spec.Env) error {
	if pending, err := f.pendingKubeconfig(ctx, env); len(pending) == 0 {
		return err
	}
	content, err := f.seed().run(ctx, "cat "+adminConf)
	if err != nil {
		return fmt.Errorf("read %s on %s: %w", adminConf, f.seed().Name, err)
	}
	if err := os.MkdirAll(filepath.Dir(f.options.Kubeconfig), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(f.options.Kubeconfig, []byte(header+content), 0o600,
		renameio.IgnoreUmask(), renameio.WithStaticPermissions(0o600))
}

func (f *fleet) removeKubeconfig(ctx context.Context, _ *spec.Env) error {
	if owner, err := f.kubeconfigOwnership(ctx); err != nil || owner != ours && owner != outdated {
		return err
	}
	return os.Remove(f.options.Kubeconfig)
}
