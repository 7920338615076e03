package controlplane

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
)

const (
	startTimeout = 3 * time.Minute
	// Ports come from below the ephemeral range, so no outgoing connection takes one during a restart.
	firstPort, portCount = 20000, 12000
	portAttempts         = 20
)

// Bindings stay in the log because fail-open webhooks are called for the scheduler too.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    resources: [{group: "", resources: [pods/binding]}]
  - level: None
    users: ["system:apiserver", "` + controllersUser + `", "` + simulatorUser + `"]
  - level: Metadata
`

const egressSelections = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %[1]q}}}
  - name: controlplane
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %[1]q}}}
`

func (c *ControlPlane) writeAPIServerFiles() error {
	for name, content := range map[string][]byte{
		"ca.crt":               c.credentials.ca.Certificate,
		"serving.crt":          c.credentials.serving.Certificate,
		"serving.key":          c.credentials.serving.Key,
		"service-accounts.key": c.credentials.serviceAccounts.Key,
		"tokens.csv":           c.credentials.tokenFile(),
		"audit.yaml":           []byte(auditPolicy),
		"egress.yaml":          fmt.Appendf(nil, egressSelections, c.socket("egress")),
	} {
		if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (c *ControlPlane) apiServerFlags() []string {
	// The simulated kubelets taint their own nodes.
	disabled := "TaintNodesByCondition"
	if c.options.Programs[ControllerManager] == "" {
		disabled += ",ServiceAccount,StorageObjectInUseProtection"
	}
	return []string{
		"--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1",
		"--secure-port=" + strconv.Itoa(c.port),
		"--etcd-servers=unix://" + c.socket("etcd"),
		"--etcd-count-metric-poll-period=0",
		"--tls-cert-file=serving.crt",
		"--tls-private-key-file=serving.key",
		"--client-ca-file=ca.crt",
		"--token-auth-file=tokens.csv",
		"--anonymous-auth=false",
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-key-file=service-accounts.key",
		"--service-account-signing-key-file=service-accounts.key",
		"--service-cluster-ip-range=" + ServiceCIDR,
		"--endpoint-reconciler-type=none",
		"--egress-selector-config-file=egress.yaml",
		"--kubelet-preferred-address-types=InternalIP",
		"--allow-privileged=true",
		"--disable-admission-plugins=" + disabled,
		"--audit-policy-file=audit.yaml",
		"--audit-log-path=" + c.options.AuditLog,
		"--audit-log-maxsize=10000",
		"--enable-priority-and-fairness=false",
		"--max-requests-inflight=0",
		"--max-mutating-requests-inflight=0",
		"--profiling=false",
	}
}

// startAPIServerOnFreePort tries again when another process takes the port between the look and the start.
func (c *ControlPlane) startAPIServerOnFreePort(ctx context.Context) (err error) {
	for range portAttempts {
		c.port = firstPort + rand.N(portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", c.port)); err != nil {
			continue
		}
		if err = listener.Close(); err != nil {
			continue
		}
		if err = c.startAPIServer(ctx); err == nil || !strings.Contains(err.Error(), "address already in use") {
			return err
		}
	}
	return fmt.Errorf("find a free port: %w", err)
}

func (c *ControlPlane) startAPIServer(ctx context.Context) error {
	client, err := discovery.NewDiscoveryClientForConfig(c.restConfig(simulatorUser))
	if err != nil {
		return err
	}
	if c.apiServer, err = c.run(APIServer, c.apiServerFlags()...); err != nil {
		return err
	}
	const interval = 100 * time.Millisecond
	err = wait.PollUntilContextTimeout(ctx, interval, startTimeout, false, func(ctx context.Context) (bool, error) {
		if err := c.apiServer.failure(); err != nil {
			return false, err
		}
		answers := func(path string) bool {
			return client.RESTClient().Get().AbsPath(path).MaxRetries(0).Do(ctx).Error() == nil
		}
		// The server calls itself ready a moment before it has made its own Service.
		return answers("/readyz") && answers("/api/v1/namespaces/default/services/kubernetes"), nil
	})
	if err != nil {
		return fmt.Errorf("wait for the API server: %w", err)
	}
	return nil
}

// RestartAPIServer kills the API server, leaves its port closed for downFor, and returns when it is ready again.
func (c *ControlPlane) RestartAPIServer(ctx context.Context, downFor time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return errors.New("the sandbox has stopped")
	}
	c.apiServer.kill()
	select {
	case <-time.After(downFor):
		return c.startAPIServer(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}
