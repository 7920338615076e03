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

	"github.com/stackctl/stackctl/internal/database"
	"github.com/stackctl/stackctl/internal/deploy"
	"github.com/stackctl/stackctl/internal/node"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
)

// firstContact is how long a cluster has to answer at all. Once it has, outages are sat out.
const firstContact = 10 * time.Second

// errNoCluster means that the config's nodes have no cluster yet.
var errNoCluster = errors.New("there is no cluster yet: stackctl up builds it on the config's nodes")

// connection is the cluster that a command works on.
type connection struct {
	deploy.Target
	client    *kube.Client
	name      string
	isSandbox bool
}

// nodeKubeconfig is where the credentials of a cluster built from `nodes` live.
func (a *app) nodeKubeconfig() string {
	if listed := filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar)); a.kubeconfig == "" && len(listed) > 0 {
		return listed[0]
	}
	return cmp.Or(a.kubeconfig, node.DefaultKubeconfig())
}

// restConfig resolves the target once. It never falls back on a default address.
func (a *app) restConfig() (config *rest.Config, name string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = a.kubeconfig, nil
	if len(a.engine.Config.Nodes) > 0 && a.context == "" {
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
		return nil, "", errors.New("no cluster is selected: pass --kubeconfig or --context, list `nodes` in the config to build one, or rehearse with up --sandbox")
	}
	config, err = clientcmd.NewNonInteractiveClientConfig(*loaded, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, "", fmt.Errorf("use kubeconfig context %s: %w", name, err)
	}
	config.UserAgent = "stackctl/" + version()
	return config, name, nil
}

// connect binds the engine to the cluster. This is the one place that tells a sandbox from a real one.
func (a *app) connect(ctx context.Context) (c connection, err error) {
	config, name, err := a.restConfig()
	if errors.Is(err, errNoCluster) && a.standIns {
		return c, errors.New("--stand-ins is only for a sandbox, and the config's nodes are real machines")
	} else if err != nil {
		return c, err
	}
	if c.client, err = kube.New(config); err != nil {
		return c, err
	}
	a.onClose(c.client.Close)
	c.name = fmt.Sprintf("%s (%s)", name, config.Host)
	greeting, cancel := context.WithTimeout(kube.Patience(ctx, firstContact), 3*firstContact)
	defer cancel()
	if c.isSandbox, err = sandbox.Recognise(greeting, c.client.Core); err != nil {
		return c, fmt.Errorf("reach cluster %s: %w", c.name, err)
	}
	a.engine.Outside.Database = database.Connector(c.client)
	if c.isSandbox {
		err = a.rehearse()
	} else if a.standIns {
		err = fmt.Errorf("--stand-ins is only for a sandbox, and cluster %s is not one", c.name)
	}
	if err != nil {
		return c, err
	}
	c.Target, err = a.engine.Connect(ctx, c.client)
	return c, err
}

// rehearse keeps a run on a sandbox away from everything real: hosts, outside databases and downloads.
func (a *app) rehearse() error {
	scratch, err := os.MkdirTemp("", "stackctl-")
	if err != nil {
		return err
	}
	a.onClose(func() { _ = os.RemoveAll(scratch) })
	a.rehearsing = true
	a.engine.Outside = sandbox.Outside(a.engine.Outside, scratch)
	if len(a.engine.Config.Nodes) == 0 {
		return nil
	}
	return a.setStages(nil)
}

// open loads the stack and the cluster's state, for a command that only reads.
func (a *app) open(ctx context.Context) (*deploy.Engine, error) {
	engine, err := a.load()
	if err != nil {
		return nil, err
	}
	if _, err := a.connect(ctx); err != nil {
		return nil, err
	}
	return engine, engine.Load(ctx)
}

// locked runs change as the cluster's one writer, on state read under the Lease.
func (a *app) locked(ctx context.Context, change func(context.Context) error) error {
	ctx, unlock, err := a.engine.Lock(ctx, holder())
	if err != nil {
		return err
	}
	defer unlock()
	if err := a.engine.Load(ctx); err != nil {
		return err
	}
	return change(ctx)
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
