package state

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
)

// Records holds the stages' records. It is safe for concurrent use, and the zero value is empty.
type Records struct {
	client *kube.Client

	mu sync.Mutex
	// current has the edits, and saved is what the cluster holds.
	current, saved map[string]Stage
	// saving holds a mutex for each stage, so that its writes keep their order.
	saving sync.Map
}

// Load reads the records of all stages.
func Load(ctx context.Context, client *kube.Client) (*Records, error) {
	options := metav1.ListOptions{LabelSelector: kube.RecordLabel + "=" + stageRecord().Kind}
	list, err := client.Core.CoreV1().Secrets(kube.Namespace).List(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("read the stage records: %w", err)
	}
	records := &Records{client: client, saved: map[string]Stage{}}
	for _, secret := range list.Items {
		if err := stageRecord().Check(&secret); err != nil {
			return nil, err
		}
		stage, err := decode(secret.Data["record"])
		if err != nil {
			return nil, fmt.Errorf("decode Secret %s/%s: %w", kube.Namespace, secret.Name, err)
		}
		records.saved[stage.Name] = stage
	}
	records.current = maps.Clone(records.saved)
	return records, nil
}

// Get returns a stage's record, which is Absent if it has none.
func (r *Records) Get(name string) Stage {
	r.mu.Lock()
	defer r.mu.Unlock()
	stage := r.current[name]
	stage.Name = name
	return stage
}

// All returns the records that are not Absent, by name.
func (r *Records) All() (all []Stage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(r.current)) {
		if r.current[name].Phase != Absent {
			all = append(all, r.current[name])
		}
	}
	return all
}

// Copy returns records whose edits leave these as they are. They cannot be saved.
func (r *Records) Copy() *Records {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Records{current: maps.Clone(r.current)}
}

// Edit changes a record in memory. edit must not call the Records.
func (r *Records) Edit(name string, edit func(*Stage)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stage := r.current[name]
	stage.Name = name
	edit(&stage)
	r.current[name] = stage
}

// Save stores a record, unless it is Absent, or was Ready and has nothing new.
func (r *Records) Save(ctx context.Context, name string) error {
	saving, _ := r.saving.LoadOrStore(name, &sync.Mutex{})
	saving.(*sync.Mutex).Lock()
	defer saving.(*sync.Mutex).Unlock()
	r.mu.Lock()
	stage, before := r.current[name], r.saved[name]
	r.mu.Unlock()
	if stage.Phase == Absent || stage.Phase == Ready && before.Phase == Ready && gist(stage) == gist(before) {
		return nil
	}
	data, err := encode(stage)
	if err != nil {
		return err
	}
	secret := stageRecord().Secret(name, map[string][]byte{"record": data})
	if err := r.client.PutSecret(ctx, secret, before.Phase != Absent); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.saved[name] = stage
	return nil
}

// Update edits a record and saves it.
func (r *Records) Update(ctx context.Context, name string, edit func(*Stage)) error {
	r.Edit(name, edit)
	return r.Save(ctx, name)
}

// Forget deletes a record.
func (r *Records) Forget(ctx context.Context, name string) error {
	if err := r.client.Delete(ctx, stageRecord().Ref(name), ""); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.current, name)
	delete(r.saved, name)
	return nil
}
