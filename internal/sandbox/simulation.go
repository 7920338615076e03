package sandbox

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/stackctl/stackctl/internal/sandbox/kubelet"
	"github.com/stackctl/stackctl/internal/sandbox/network"
	"github.com/stackctl/stackctl/internal/sandbox/operators"
	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const controllersTimeout = 3 * time.Minute

// simulate starts the nodes and everything that runs on them.
func (s *Sandbox) simulate(ctx context.Context, options Options) error {
	log, err := os.Create(filepath.Join(options.Dir, controlPlaneDir, "simulator.log"))
	if err != nil {
		return err
	}
	s.stops = append(s.stops, func() { _ = log.Close() })
	w, err := world.New(s.plane.Simulator, pace.Factor(options.Pace), slog.New(slog.NewTextHandler(log, nil)))
	if err != nil {
		return err
	}
	s.stops = append(s.stops, w.Stop)
	w.Real = slices.Collect(maps.Keys(options.Real))

	servers := network.New(w)
	serve := servers.Serve
	if options.Forward != nil {
		serve = options.Forward
	}
	servers.Kubelets = kubelet.New(w, kubelet.Options{
		Nodes: options.Nodes, MaxPods: options.MaxPods, CNI: options.CNI,
		Work: func(ctx context.Context, pod *corev1.Pod) error {
			if start := options.Real[world.Program(pod)]; start != nil {
				return start(ctx, pod)
			}
			return operators.Work(ctx, w, pod)
		},
		Serve:  serve,
		Output: servers.Output,
	})
	s.network.Store(servers)
	operators.Start(w)
	if err := servers.Kubelets.Start(ctx); err != nil {
		return err
	}
	if err := createAddOns(ctx, w.Core, options); err != nil {
		return fmt.Errorf("create the cluster's add-ons: %w", err)
	}
	return s.awaitControllers(ctx, w)
}

// awaitControllers takes a scheduled pod and a service account as proof that both programs work.
func (s *Sandbox) awaitControllers(ctx context.Context, w *world.World) error {
	const interval = 50 * time.Millisecond
	err := wait.PollUntilContextTimeout(ctx, interval, controllersTimeout, true, func(ctx context.Context) (bool, error) {
		if err := s.plane.Failure(); err != nil || !s.network.Load().Kubelets.Placed(kubeProxy) {
			return false, err
		}
		_, err := w.Core.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("wait for the controller manager and the scheduler: %w", err)
	}
	return nil
}

// route refuses every connection until the simulation runs, which in a bare sandbox is never.
func (s *Sandbox) route(address string) (func(net.Conn), error) {
	if servers := s.network.Load(); servers != nil {
		return servers.Route(address)
	}
	return nil, network.Refused(address)
}

// Statements returns the SQL that the cluster's database was sent, oldest first.
func (s *Sandbox) Statements() []string {
	if servers := s.network.Load(); servers != nil {
		return servers.Database.Statements()
	}
	return nil
}

// Execs returns the commands that were run in pods, oldest first.
func (s *Sandbox) Execs() []kubelet.Exec {
	if servers := s.network.Load(); servers != nil {
		return servers.Kubelets.Execs()
	}
	return nil
}
