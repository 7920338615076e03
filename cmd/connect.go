package cmd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/stackctl/stackctl/internal/node"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack"
)

// firstContact is how long a cluster has to answer at all. Once it has, outages are sat out.
const firstContact = 10 * time.Second

// errNoCluster means that the config's nodes have no cluster yet.
var errNoCluster = errors.New("there is no cluster yet: stackctl up builds it on the config's nodes")

// target is the cluster that a command works on.
type target struct {
	*stack.Target
	client *kube.Client
	name   string
}

// nodeKubeconfig is where the credentials of a cluster built from `nodes` live.
func (a *app) nodeKubeconfig() string {
	listed := filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar))
	if a.kubeconfig == "" && len(listed) > 0 {
		return listed[0]
	}
	return cmp.Or(a.kubeconfig, node.DefaultKubeconfig())
}

// restConfig resolves the target once. It never falls back on a default address.
func (a *app) restConfig() (config *rest.Config, name string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = a.kubeconfig, nil
	if len(a.stack.Config.Nodes) > 0 && a.context == "" {
		rules.ExplicitPath = a.nodeKubeconfig()
		if _, err := os.Stat(rules.ExplicitPath); errors.Is(err, os.ErrNotExist) {
			return nil, "", errNoCluster
		}
	}
	loaded, err := rules.Load()
	if err != nil {
		return nil, "", fmt.Errorf("read the kubeconfig: %w", err)
	}
	if name = cmp.Or(a.context, loaded.CurrentContext); name == "" {
		return nil, "", errors.New("no cluster is selected: pass --kubeconfig or --context, " +
			"list `nodes` in the config to build one, or rehearse with up --sandbox")
	}
	config, err = clientcmd.NewNonInteractiveClientConfig(*loaded, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, "", fmt.Errorf("use kubeconfig context %s: %w", name, err)
	}
	config.UserAgent = "stackctl/" + version()
	return config, name, nil
}

// connect sets the target. This is the one place that tells a sandbox from a real cluster.
func (a *app) connect(ctx context.Context) error {
	config, name, err := a.restConfig()
	if errors.Is(err, errNoCluster) && a.standIns {
		return errors.New("--stand-ins is only for a sandbox, and the config's nodes are real machines")
	} else if err != nil {
		return err
	}
	client, err := kube.New(config)
	if err != nil {
		return err
	}
	a.onClose(client.Close)
	name = fmt.Sprintf("%s (%s)", name, config.Host)
	greeting, cancel := context.WithTimeout(kube.Patience(ctx, firstContact), 3*firstContact)
	defer cancel()
	isSandbox, err := sandbox.Recognise(greeting, client.Core)
	switch {
	case err != nil:
		err = fmt.Errorf("reach cluster %s: %w", name, err)
	case isSandbox:
		err = a.rehearse()
	case a.standIns:
		err = fmt.Errorf("--stand-ins is only for a sandbox, and cluster %s is not one", name)
	}
	if err != nil {
		return err
	}
	reached, err := a.stack.Connect(ctx, client)
	if err == nil {
		a.target = &target{Target: reached, client: client, name: name}
	}
	return err
}

// rehearse keeps a run on a sandbox away from everything real: hosts, outside databases and downloads.
func (a *app) rehearse() error {
	scratch, err := os.MkdirTemp("", "stackctl-")
	if err != nil {
		return err
	}
	a.onClose(func() { _ = os.RemoveAll(scratch) })
	a.rehearsing, a.scratch = true, scratch
	if len(a.stack.Config.Nodes) == 0 {
		return nil
	}
	return a.useConfig(a.stack.Config)
}

// reach loads the stack and connects to its cluster.
func (a *app) reach(ctx context.Context) error {
	if err := a.load(); err != nil {
		return err
	}
	return a.connect(ctx)
}

// open also reads the cluster's state, for a command that changes nothing.
func (a *app) open(ctx context.Context) (*stack.Session, error) {
	if err := a.reach(ctx); err != nil {
		return nil, err
	}
	return a.target.Read(ctx)
}

// locked runs change as the cluster's one writer, on state read under the Lease.
func (a *app) locked(ctx context.Context, change func(context.Context, stack.Writer) error) error {
	return a.target.Lock(ctx, holder(), func(ctx context.Context, writer stack.Writer) error {
		a.session = writer.Session
		return change(ctx, writer)
	})
}

// converge brings stages in the cluster to a goal, and first asks what the edit makes necessary.
func (a *app) converge(ctx context.Context, goal stack.Goal, names []string) error {
	return a.locked(ctx, func(ctx context.Context, writer stack.Writer) error {
		run, err := writer.Prepare(ctx, goal, names, func(question string) error { return a.confirm(ctx, question) })
		if err != nil {
			return err
		}
		return a.follow(ctx, run.Apply)
	})
}

// holder tells another run who this one is.
func holder() string {
	host, _ := os.Hostname()
	name := "someone"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return fmt.Sprintf("%s@%s, process %d, run %.6s", name, host, os.Getpid(), rand.Text())
}
