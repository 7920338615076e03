package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/packed"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Records are Secrets, since their hashes and objects derive from passwords. The type carries the format's version.
const (
	recordLabel = "stackctl.io/record"
	stageFormat = "stackctl.io/stage.v1"
)

// stageRecord is what the cluster remembers of a stage.
type stageRecord struct {
	Name string `json:"name"`
	// Needs and Uses order a removal even after the stage has left the config.
	Needs []string `json:"needs,omitempty"`
	Uses  []string `json:"uses,omitempty"`
	// Ready says that the last run finished; Installed, that one has since the last removal.
	Ready     bool `json:"ready,omitempty"`
	Installed bool `json:"installed,omitempty"`
	Removed   bool `json:"removed,omitempty"`
	// Edition counts the runs that changed what the stage wants.
	Edition int               `json:"edition,omitempty"`
	Outputs map[string]string `json:"outputs,omitempty"`
	RestsOn map[string]string `json:"restsOn,omitempty"`
	Steps   []stepRecord      `json:"steps,omitempty"`
	// Kept holds data that the stage no longer applies, and that only down --delete-data deletes.
	Kept manifests.Inventory `json:"kept,omitempty"`
	// Made lists what the stage's programs make by themselves, whether or not it exists. It too is data.
	Made []kube.Ref `json:"made,omitempty"`
	// Leaving lists the workloads that a removal set out to delete, so that the next one waits for their pods too.
	Leaving []kube.Ref `json:"leaving,omitempty"`
}

// stepRecord is what the cluster remembers of a step.
type stepRecord struct {
	Name string `json:"name"`
	// Digest is that of what was last written in full; Inputs, that of what it was built from.
	Digest  string `json:"digest,omitempty"`
	Inputs  string `json:"inputs,omitempty"`
	Version string `json:"version,omitempty"`
	// Edition is the stage's when the step last changed.
	Edition   int    `json:"edition,omitempty"`
	Release   string `json:"release,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Open says that the step's Before has run and its After has not.
	Open      bool                `json:"open,omitempty"`
	Inventory manifests.Inventory `json:"inventory,omitempty"`
}

func (r stageRecord) step(name string) stepRecord {
	for _, step := range r.Steps {
		if step.Name == name {
			return step
		}
	}
	return stepRecord{Name: name}
}

func (r *stageRecord) setStep(step stepRecord) {
	r.Steps = slices.Clone(r.Steps)
	if i := slices.IndexFunc(r.Steps, func(other stepRecord) bool { return other.Name == step.Name }); i >= 0 {
		r.Steps[i] = step
	} else {
		r.Steps = append(r.Steps, step)
	}
}

// owned lists everything that the stage has applied or keeps.
func (r stageRecord) owned() manifests.Inventory {
	all := slices.Clone(r.Kept)
	for _, step := range r.Steps {
		all = append(all, step.Inventory...)
	}
	return all
}

func (r stageRecord) present() bool { return r.Name != "" && !r.Removed }

// records mirrors the stored stage records.
type records struct {
	client  *kube.Client
	mu      sync.Mutex
	byStage map[string]stageRecord
}

func loadRecords(ctx context.Context, client *kube.Client) (*records, error) {
	list, err := client.Core.CoreV1().Secrets(kube.Namespace).List(ctx, metav1.ListOptions{LabelSelector: recordLabel + "=stage"})
	if err != nil {
		return nil, fmt.Errorf("read the stage records: %w", err)
	}
	loaded := &records{client: client, byStage: map[string]stageRecord{}}
	for _, secret := range list.Items {
		if secret.Type != stageFormat {
			return nil, newerFormat(secret.Name, string(secret.Type))
		}
		record, err := packed.Unmarshal[stageRecord](secret.Data["record"])
		if err != nil {
			return nil, fmt.Errorf("decode Secret %s/%s: %w", kube.Namespace, secret.Name, err)
		}
		loaded.byStage[record.Name] = record
	}
	return loaded, nil
}

func newerFormat(name, format string) error {
	return fmt.Errorf("record %s/%s has format %s, which this stackctl cannot read: use a newer one", kube.Namespace, name, format)
}

func (r *records) get(stage string) stageRecord {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byStage[stage]
}

func (r *records) names() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.byStage))
}

// ownerOf returns a stage with a step, other than the given one, whose inventory holds a matching entry.
func (r *records) ownerOf(matches func(manifests.Entry) bool, butStage, butStep string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, record := range r.byStage {
		for _, step := range record.Steps {
			if (name != butStage || butStep != "" && step.Name != butStep) && slices.ContainsFunc(step.Inventory, matches) {
				return name
			}
		}
	}
	return ""
}

func sameObject(ref kube.Ref) func(manifests.Entry) bool {
	return func(entry manifests.Entry) bool { return entry.Name == ref.Name && entry.Key() == ref.Key() }
}

func recordSecret(name, kind, format string, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: kube.Namespace, Name: kind + "." + name, Labels: map[string]string{recordLabel: kind}},
		Type:       corev1.SecretType(format), Data: data,
	}
}

func (r *records) save(ctx context.Context, record stageRecord) error {
	data, err := packed.Marshal(record)
	if err != nil {
		return err
	}
	secret := recordSecret(record.Name, "stage", stageFormat, map[string][]byte{"record": data})
	if err := r.client.PutSecret(ctx, secret, r.get(record.Name).Name != ""); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byStage[record.Name] = record
	return nil
}

func (r *records) forget(ctx context.Context, stage string) error {
	if err := r.client.Delete(ctx, kube.Core("Secret", kube.Namespace, "stage."+stage), ""); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.byStage, stage)
	return nil
}
