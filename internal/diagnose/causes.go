package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stages"
)

// Cause is one likely reason for trouble.
type Cause struct {
	Summary string `json:"summary"`
	// Evidence quotes what the cluster said.
	Evidence string `json:"evidence,omitempty"`
	Advice   string `json:"advice,omitempty"`
	// Alike counts the other pods or webhooks of the same owner with this trouble.
	Alike int `json:"alike,omitempty"`

	rank  rank
	owner string
}

// rank orders causes, so that what can explain others comes first.
type rank int

const (
	controlPlane rank = iota
	brokenNode
	lostLease
	brokenPod
	missingResource
	deadWebhook
	otherRun
	// What is left may be only the effect of a cause above.
	recovered
	symptom
)

const slowAnswer = 2 * time.Second

// Causes lists the likely causes, masked, the likeliest first.
func (e *Evidence) Causes() []Cause {
	found := slices.Concat(
		e.controlPlaneCauses(), e.nodeCauses(), e.podCauses(), e.claimCauses(), e.webhookCauses(), e.stageCauses(),
	)
	slices.SortStableFunc(found, func(a, b Cause) int { return cmp.Compare(a.rank, b.rank) })
	causes := []Cause{}
	for _, cause := range found {
		if same := slices.IndexFunc(causes, func(other Cause) bool {
			return cause.owner != "" && other.owner == cause.owner && other.rank == cause.rank
		}); same >= 0 {
			causes[same].Alike++
			continue
		}
		cause.Summary, cause.Evidence = e.redactor.Foreign(cause.Summary), e.redactor.Foreign(cause.Evidence)
		causes = append(causes, cause)
	}
	return causes
}

func (e *Evidence) controlPlaneCauses() (causes []Cause) {
	const advice = "Check the controllers' load and the latency of etcd's disk."
	if failing := lastLineWith(e.APIServer.Checks, "[-]"); failing != "" {
		causes = append(causes, Cause{
			rank: controlPlane, Summary: "The API server is not ready", Evidence: failing, Advice: advice,
		})
	} else if e.APIServer.Took > slowAnswer {
		took := fmt.Sprint("its health check took ", e.APIServer.Took.Round(100*time.Millisecond))
		causes = append(causes, Cause{rank: controlPlane, Summary: "The API server is slow", Evidence: took, Advice: advice})
	}
	for _, lease := range e.Leases {
		holder, renewed := ptr.Deref(lease.Spec.HolderIdentity, ""), lease.Spec.RenewTime
		lasts := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
		isOurs := lease.Namespace == kube.Namespace && lease.Name == kube.LeaseName
		if isOurs && holder != "" && renewed != nil && e.Time.Sub(renewed.Time) < lasts {
			causes = append(causes, Cause{
				rank: otherRun, Summary: "A stackctl run holds the cluster's Lease", Evidence: holder,
				Advice: "Let it finish: stages are unready while it works.",
			})
		}
	}
	return causes
}

func (e *Evidence) nodeCauses() (causes []Cause) {
	pressures := []corev1.NodeConditionType{corev1.NodeDiskPressure, corev1.NodeMemoryPressure, corev1.NodePIDPressure}
	for _, node := range e.Nodes {
		for _, condition := range node.Status.Conditions {
			cause := Cause{rank: brokenNode, Evidence: condition.Message}
			switch holds := condition.Status == corev1.ConditionTrue; {
			case condition.Type == corev1.NodeReady && !holds:
				cause.Summary = "Node " + node.Name + " is not ready"
				cause.Advice = "Check its network plugin's pod, and journalctl -u kubelet on it."
			case slices.Contains(pressures, condition.Type) && holds:
				cause.Summary = "Node " + node.Name + " has " + string(condition.Type)
				cause.Advice = "Make room on it: the kubelet evicts pods until then."
			default:
				continue
			}
			causes = append(causes, cause)
		}
	}
	return causes
}

func (e *Evidence) claimCauses() (causes []Cause) {
	for _, claim := range e.Claims {
		// A claim that only waits for its pod has no warning, and names a class.
		class, warning := ptr.Deref(claim.Spec.StorageClassName, ""), e.lastWarning(&claim)
		if claim.Status.Phase != corev1.ClaimBound && (warning != "" || class == "") {
			causes = append(causes, Cause{
				rank: missingResource, Summary: fmt.Sprintf("Claim %s/%s has no volume", claim.Namespace, claim.Name),
				Evidence: cmp.Or(warning, "it names no StorageClass, and there is no default"),
				Advice:   "Check the StorageClass and its provisioner, or storage.claims in the config.",
			})
		}
	}
	return causes
}

func (e *Evidence) webhookCauses() (causes []Cause) {
	for _, hook := range e.Webhooks {
		cause := Cause{
			rank: deadWebhook, owner: hook.Service, Summary: "Webhook " + hook.Name + " refuses the writes that it checks",
		}
		if !hook.FailsClosed {
			cause.Summary = "Webhook " + hook.Name + " is being skipped"
		}
		switch {
		case hook.Service == "":
			continue
		case hook.ReadyEndpoints == 0:
			cause.Evidence = "Service " + hook.Service + " has no ready endpoint"
			cause.Advice = "Repair its pods or, if they are gone for good, delete " + hook.Configuration + "."
		case !hook.HasCABundle:
			cause.Evidence = "it has no CA bundle"
			cause.Advice = "Check what injects it: usually cert-manager's cainjector, or a certgen Job."
		default:
			continue
		}
		causes = append(causes, cause)
	}
	return causes
}

func (e *Evidence) stageCauses() (causes []Cause) {
	for _, event := range e.Run {
		if event.Type == stages.Failed {
			causes = append(causes, Cause{
				rank: symptom, owner: event.Stage, Summary: cmp.Or(event.Stage, "The command") + " failed", Evidence: event.Message,
			})
		}
	}
	for _, report := range e.Status {
		failed := slices.ContainsFunc(causes, func(cause Cause) bool { return cause.owner == report.Stage })
		if !failed && (report.Health == stack.Unhealthy || report.Error != "") {
			causes = append(causes, Cause{
				rank: symptom, Summary: "Stage " + report.Stage + " is not ready", Evidence: cmp.Or(report.Reason, report.Error),
			})
		}
	}
	return causes
}

// lastLineWith returns the last line that holds one of the lower-case phrases.
func lastLineWith(text string, phrases ...string) string {
	for _, line := range slices.Backward(strings.Split(strings.TrimSpace(text), "\n")) {
		if slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(line), phrase) }) {
			return line
		}
	}
	return ""
}
