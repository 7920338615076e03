// Package diagnose gathers a cluster's state, names the likely causes of trouble, and packs both without secrets.
package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stages"
)

// patience is how long a request sits out an API server that does not answer.
const patience = 5 * time.Second

// Evidence is what was seen. It still holds secrets: only Causes and Archive mask them.
type Evidence struct {
	Time time.Time
	// Run is the stream of the command that failed, if any, and Status how the stages stand. The caller sets both.
	Run    []stages.Event
	Status []stack.Report

	APIServer APIServer
	Nodes     []corev1.Node
	// Pods are unready or have restarted.
	Pods     []Pod
	Claims   []corev1.PersistentVolumeClaim
	Events   []corev1.Event
	Webhooks []Webhook
	Leases   []coordinationv1.Lease
	// Gaps say what could not be read.
	Gaps []string

	mu       sync.Mutex
	redactor *redact.Redactor
}

// APIServer is the server's own verdict on its health, and how long that took.
type APIServer struct {
	Checks string        `json:"checks"`
	Took   time.Duration `json:"nanoseconds"`
}

// New returns empty evidence that will be masked with the redactor.
func New(redactor *redact.Redactor) *Evidence {
	return &Evidence{Time: time.Now(), redactor: redactor}
}

// Missed notes something that could not be read, if err is set.
func (e *Evidence) Missed(what string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err != nil {
		e.Gaps = append(e.Gaps, fmt.Sprintf("%s: %v", what, err))
	}
}

// Collect reads the cluster, and writes nothing to it. A sick cluster answers only in part, so a failure is a gap.
func (e *Evidence) Collect(ctx context.Context, client *kube.Client) {
	ctx = kube.Patience(ctx, patience)
	core, all := client.Core.CoreV1(), metav1.ListOptions{}
	start := time.Now()
	checks, err := core.RESTClient().Get().AbsPath("/readyz").Param("verbose", "").DoRaw(kube.Patience(ctx, 0))
	e.APIServer = APIServer{Checks: string(checks), Took: time.Since(start)}
	if len(checks) == 0 {
		e.Missed("the API server's health", err)
	}
	var reading sync.WaitGroup
	read := func(what string, get func() error) { reading.Go(func() { e.Missed(what, get()) }) }
	read("nodes", func() error {
		list, err := core.Nodes().List(ctx, all)
		e.Nodes = list.Items
		return err
	})
	read("claims", func() error {
		list, err := core.PersistentVolumeClaims("").List(ctx, all)
		e.Claims = list.Items
		return err
	})
	read("events", func() error {
		list, err := core.Events("").List(ctx, all)
		e.Events = slices.SortedStableFunc(slices.Values(list.Items), func(a, b corev1.Event) int {
			return lastSeen(a).Compare(lastSeen(b))
		})
		return err
	})
	read("leases", func() error {
		list, err := client.Core.CoordinationV1().Leases("").List(ctx, all)
		e.Leases = list.Items
		return err
	})
	read("webhooks", func() (err error) { e.Webhooks, err = webhooksOf(ctx, client); return err })
	read("pods", func() error {
		list, err := core.Pods("").List(ctx, all)
		e.Pods = troubled(list.Items)
		if err != nil {
			return err
		}
		if err := learnSecrets(ctx, client, e.Pods, e.redactor); err != nil {
			return fmt.Errorf("their logs are left out, since the Secrets to mask in them cannot be read: %w", err)
		}
		e.readLogs(ctx, client)
		return nil
	})
	reading.Wait()
	slices.Sort(e.Gaps)
}

func lastSeen(event corev1.Event) time.Time {
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}
