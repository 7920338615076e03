package manifests

import (
	"context"

	"github.com/stackctl/stackctl/wait"
)

// waveIngresses leads a removal: cert-manager makes the Certificate of an Ingress again for as long as that exists.
const waveIngresses = waves

// Remove deletes live objects in the reverse of their order, each wave gone before the next: custom resources while
// their controllers and webhooks still run, and rights and settings after the pods. It never strips a finalizer.
func (w Writer) Remove(ctx context.Context, entries Inventory) error {
	byWave := map[int]Inventory{}
	for _, entry := range entries {
		wave, err := w.removalWave(ctx, entry)
		if err != nil {
			return err
		}
		byWave[wave] = append(byWave[wave], entry)
	}
	for _, wave := range []int{
		waveIngresses, waveCustom, waveWebhooks, waveWorkloads, waveBindings, waveSettings, waveDefinitions,
	} {
		if err := w.Replace(ctx, byWave[wave]); err != nil {
			return err
		}
		for _, entry := range byWave[wave] {
			w.Wrote(Delete, entry.Ref)
		}
	}
	return nil
}

func (w Writer) removalWave(ctx context.Context, entry Entry) (int, error) {
	switch {
	case entry.Is("Ingress"):
		return waveIngresses, nil
	case entry.Is("ClusterRole"):
		// An aggregated role goes before its members: their loss has its controller write it, even back into existence.
		role, err := w.Cluster.View().Whole(ctx, entry.Ref)
		if err != nil || role != nil && role.Object["aggregationRule"] != nil {
			return waveBindings, err
		}
	}
	return waveOf(entry.Ref), nil
}

// Replace clears the way for new objects of the same names: it returns once the old ones are gone, with their pods.
// A Job at work is left to finish first.
func (w Writer) Replace(ctx context.Context, old Inventory) error {
	var idle, gone []wait.Gate
	for _, entry := range old {
		if entry.Is("Job") {
			idle = append(idle, wait.Idle(entry.Ref))
		}
		gone = append(gone, wait.Gone(entry.Ref, entry.UID))
		if Workload(entry.Ref) {
			gone = append(gone, wait.Vacated(entry.Ref))
		}
	}
	if err := w.Await(ctx, idle); err != nil {
		return err
	}
	err := Each(ctx, old, func(ctx context.Context, entry Entry) error {
		return w.Cluster.Delete(ctx, entry.Ref, entry.UID)
	})
	if err != nil {
		return err
	}
	return w.Await(ctx, gone)
}
