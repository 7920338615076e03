// Package sandbox runs a real Kubernetes control plane on loopback and simulates what needs an image:
// kubelets, operators, and the servers behind webhooks and Services.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/stackctl/stackctl/internal/sandbox/controlplane"
	"github.com/stackctl/stackctl/internal/sandbox/network"
	"github.com/stackctl/stackctl/internal/source"
)

const (
	maxNodes = 200
	// defaultMaxPods is the limit of the nodes that stackctl builds.
	defaultMaxPods = 250
)

// Options describe a sandbox.
type Options struct {
	// Dir receives kubeconfig, audit.log and the control plane's files. Every start is a new cluster.
	Dir string
	// Nodes is the number of simulated nodes. Zero means one.
	Nodes int
	// MaxPods is each node's limit. Zero means 250; a kubelet's own default is 110.
	MaxPods int
	// Pace multiplies the real durations of pods, Jobs, operators and probes. At zero they take no time.
	Pace float64
	// Bare runs only etcd and the API server: no nodes, controllers or simulation.
	Bare bool
	// CNI starts the cluster with working pod networking, as if another plugin were installed.
	CNI bool
	// StorageClass, if set, starts the cluster with a default class of this name and its provisioner.
	StorageClass string
	// Offline refuses to download the control plane's programs.
	Offline bool
	// Forward, if set, answers every port-forward in place of the simulated servers.
	Forward func(ctx context.Context, pod *corev1.Pod, port int, conn net.Conn)
	// Real replaces the simulation of the workloads that it names. A function is called for each pod until it
	// succeeds, which makes the pod ready. Its context ends when the pod is deleted.
	Real map[string]func(ctx context.Context, pod *corev1.Pod) error
}

// Sandbox is a running sandbox.
type Sandbox struct {
	// Kubeconfig is the path of an administrator's kubeconfig, and Config the same in memory.
	Kubeconfig string
	Config     *rest.Config
	// AuditLog is the path of the API server's audit log.
	AuditLog string

	plane   *controlplane.ControlPlane
	network atomic.Pointer[network.Network]
	// stops are called last to first.
	stops []func()
	once  sync.Once
}

// Start returns once the sandbox is ready. The context bounds only the start; Stop ends the sandbox.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	s := at(options.Dir)
	if err := s.start(ctx, options); err != nil {
		s.Stop()
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	return s, nil
}

func at(dir string) *Sandbox {
	return &Sandbox{Kubeconfig: filepath.Join(dir, kubeconfigFile), AuditLog: filepath.Join(dir, auditFile)}
}

func (o Options) complete() (_ Options, err error) {
	switch {
	case o.Dir == "":
		return o, errors.New("a sandbox needs a directory")
	case o.Nodes < 0 || o.Nodes > maxNodes:
		return o, fmt.Errorf("a sandbox has 1 to %d nodes, not %d", maxNodes, o.Nodes)
	case o.MaxPods < 0:
		return o, fmt.Errorf("a node cannot have room for %d pods", o.MaxPods)
	case o.Pace < 0 || math.IsNaN(o.Pace) || o.Pace > 1000:
		return o, fmt.Errorf("a sandbox's pace is between 0 and 1000, not %v", o.Pace)
	}
	o.Nodes, o.MaxPods = cmp.Or(o.Nodes, 1), cmp.Or(o.MaxPods, defaultMaxPods)
	o.Dir, err = filepath.Abs(o.Dir)
	return o, err
}

func (s *Sandbox) start(ctx context.Context, options Options) error {
	release, err := claim(options.Dir)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, release)

	programs, err := findPrograms(ctx, options)
	if err != nil {
		return err
	}
	s.plane, err = controlplane.Start(ctx, controlplane.Options{
		Dir:        filepath.Join(options.Dir, controlPlaneDir),
		Kubeconfig: s.Kubeconfig,
		AuditLog:   s.AuditLog,
		Programs:   programs,
		Route:      s.route,
	})
	if err != nil {
		return err
	}
	s.stops = append(s.stops, s.plane.Stop)
	s.Config = s.plane.Admin

	client, err := kubernetes.NewForConfig(s.plane.Simulator)
	if err != nil {
		return err
	}
	if err := mark(ctx, client); err != nil || options.Bare {
		return err
	}
	return s.simulate(ctx, options)
}

// Programs names the Kubernetes programs that a sandbox with these options runs.
func (o Options) Programs() []string {
	if o.Bare {
		return []string{controlplane.APIServer}
	}
	return []string{controlplane.APIServer, controlplane.ControllerManager, controlplane.Scheduler}
}

func findPrograms(ctx context.Context, options Options) (map[string]string, error) {
	download := func(ctx context.Context, url, checksum string, progress func(done, total int64)) (string, error) {
		dir, err := source.DefaultDir()
		if err != nil {
			return "", err
		}
		return (&source.Cache{Dir: dir, Offline: options.Offline}).Download(ctx, url, checksum, progress)
	}
	programs := map[string]string{}
	for _, name := range options.Programs() {
		path, err := controlplane.Find(ctx, name, controlplane.OfficialRelease, download)
		if err != nil {
			return nil, err
		}
		programs[name] = path
	}
	return programs, nil
}

// Stop ends the sandbox and leaves its files. It may be called twice.
func (s *Sandbox) Stop() {
	s.once.Do(func() {
		for i := len(s.stops) - 1; i >= 0; i-- {
			s.stops[i]()
		}
	})
}

// RestartAPIServer kills the API server, leaves its port closed for downFor, and returns when it is ready again.
func (s *Sandbox) RestartAPIServer(ctx context.Context, downFor time.Duration) error {
	return s.plane.RestartAPIServer(ctx, downFor)
}
