package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/sandbox"
)

func (a *app) sandboxCommand() *cobra.Command {
	var options sandbox.Options
	command := &cobra.Command{
		Use:   "sandbox",
		Short: "Run a real control plane with simulated nodes, to rehearse on",
		Example: `  stackctl sandbox start --dir box --nodes 3
  stackctl up --kubeconfig box/kubeconfig --yes
  stackctl sandbox stop --dir box`,
	}
	command.PersistentFlags().StringVar(&options.Dir, "dir", ".stackctl-sandbox",
		"`folder` for the kubeconfig, the audit log and the control plane's files")
	start := &cobra.Command{
		Use: "start", Short: "Start a sandbox, and return once it is ready", Args: cobra.NoArgs,
		Example: "  stackctl sandbox start --dir box --nodes 3 --pace 0.1",
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if options.Dir, err = filepath.Abs(options.Dir); err != nil {
				return err
			}
			box, err := sandbox.Spawn(command.Context(), options, serveArgs(options))
			if err != nil {
				return err
			}
			paths := map[string]string{"kubeconfig": box.Kubeconfig, "auditLog": box.AuditLog}
			return result(a, paths, func(map[string]string) string {
				a.say("The sandbox is ready. Its nodes are simulated.")
				return box.Kubeconfig + "\n"
			})
		},
	}
	serve := &cobra.Command{
		Use: "serve", Hidden: true, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// etcd holds far more than an install does.
			debug.SetMemoryLimit(4 << 30)
			return sandbox.Serve(command.Context(), options)
		},
	}
	for _, runner := range []*cobra.Command{start, serve} {
		flags := runner.Flags()
		flags.IntVar(&options.Nodes, "nodes", 1, "number of simulated nodes")
		flags.Float64Var(&options.Pace, "pace", 0, "give pods, Jobs and operators their real durations times this `factor`")
		flags.IntVar(&options.MaxPods, "max-pods", 0,
			"pod limit of each node (default 250, as on the nodes that stackctl builds)")
		flags.BoolVar(&options.CNI, "cni", false, "start with pod networking, as a cluster with its own CNI has")
		flags.StringVar(&options.StorageClass, "storage-class", "", "start with a default StorageClass of this `name`")
	}
	command.AddCommand(start, serve, &cobra.Command{
		Use: "stop", Short: "Stop a sandbox", Args: cobra.NoArgs, Example: "  stackctl sandbox stop --dir box",
		RunE: func(command *cobra.Command, _ []string) error {
			err := sandbox.StopDir(command.Context(), options.Dir)
			if errors.Is(err, sandbox.ErrNotRunning) {
				a.say("No sandbox is running in %s.", options.Dir)
				return nil
			}
			return err
		},
	})
	return command
}

func serveArgs(options sandbox.Options) []string {
	return []string{
		"sandbox", "serve", "--dir=" + options.Dir,
		fmt.Sprint("--nodes=", options.Nodes), fmt.Sprint("--pace=", options.Pace),
		fmt.Sprint("--cni=", options.CNI), fmt.Sprint("--max-pods=", options.MaxPods),
		"--storage-class=" + options.StorageClass,
	}
}

// startThrowAway points the command at a sandbox that has what the config expects of its cluster, and ends with it.
func (a *app) startThrowAway(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "stackctl-sandbox-")
	if err != nil {
		return err
	}
	a.onClose(func() { _ = os.RemoveAll(dir) })
	cfg, graph := a.stack.Config, a.stack.Graph()
	options := sandbox.Options{Dir: dir, Nodes: 1, CNI: !graph.Has("cilium"), Offline: a.bundled != nil}
	if cfg.Profile == config.ProfileHA {
		options.Nodes = 3
	}
	if !graph.Has("csi") {
		options.StorageClass = cmp.Or(cfg.Storage.Claims.Class, "general")
	}
	debug.SetMemoryLimit(4 << 30)
	box, err := sandbox.Start(ctx, options)
	if err != nil {
		return err
	}
	a.onClose(box.Stop)
	a.say("Rehearsing on a throw-away sandbox: a real control plane with simulated nodes.")
	a.kubeconfig, a.context, a.yes = box.Kubeconfig, "", true
	// The pin names the real cluster, which a rehearsal is not.
	unpinned := *cfg
	unpinned.Cluster.UID = ""
	return a.useConfig(&unpinned)
}
