package spec

import (
	"context"
	"database/sql/driver"
	"io/fs"
	"net/netip"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/kube"
)

// Env is what one step can see.
type Env struct {
	Config  *config.Stack
	Sources Sources
	Secrets *secrets.Store
	Facts   Facts
	Outside Outside
	// Cluster is nil offline and in stages that run on nodes. Builders may read it, never write.
	Cluster *kube.Client

	// Output returns what an action of this stage, or of one it needs, has published.
	Output func(stage, key string) Output
	// Await returns an output that is not known, for what can be read only once a stage is ready.
	Await func(stage string) Output
	// Publish stores an output of this stage in the cluster.
	Publish func(key, value string)
	// Progress says what the step is doing or waiting for now.
	Progress func(message string)
	// Notice tells the user something that should outlast the progress view.
	Notice func(message string)
}

// Output is a value that a stage passes on. A step that was given one that is not known can be shown,
// but is built again before it is applied.
type Output struct {
	// Text is the value or, until that is known, words to show in its place.
	Text  string
	Known bool
}

// NotYet is an output that a stage has yet to publish.
func NotYet(stage string) Output { return Output{Text: "(known after " + stage + ")"} }

// Sources opens pinned sources.
type Sources interface {
	// FS returns the source's files by their paths in its repository, downloading them if need be.
	FS(ctx context.Context, id source.ID) (fs.FS, error)
	// Digest changes with those files.
	Digest(id source.ID) string
}

// Facts describe the cluster as the run found it. Offline they follow the config.
type Facts struct {
	// KubernetesVersion looks like v1.34.3.
	KubernetesVersion string
	ServiceCIDR       netip.Prefix
	// Nodes are sorted by name.
	Nodes []Node
}

// Node is a member of the cluster with the roles it has or is about to get.
type Node struct {
	Name, Address       string
	Controller, Compute bool
	// NoKVM says that the node carries NoKVMLabel.
	NoKVM bool
	// System is the kubelet's name for the distribution, such as "Rocky Linux 9.4 (Blue Onyx)". It is empty offline.
	System string
}

// The labels, with the value "enabled", that give a node its roles.
const (
	ControllerLabel = "openstack-control-plane"
	ComputeLabel    = "openstack-compute-node"
)

// LabelStage is the stage that sets those labels.
const LabelStage = "node-labels"

// NoKVMLabel is "true" on a node that had no KVM when the kubernetes stage set it up.
const NoKVMLabel = "stackctl.io/no-kvm"

// Outside is how steps reach what is not in the cluster. The command layer chooses real or fake.
type Outside struct {
	// Database connects to a MySQL server.
	Database func(ctx context.Context, server config.Server) (driver.Connector, error)
	// Download returns the path of a cached copy of url, checked against checksum ("sha256:…") if one is given.
	Download func(ctx context.Context, url, checksum string, progress func(done, total int64)) (string, error)
}
