package deploy

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// difference is how the cluster differs from a desire.
type difference struct {
	*desire
	before stepRecord
	// compared is false if the fingerprints showed that nothing differs, and nothing was rendered.
	compared bool
	changes  []*manifests.Change
	// prune is deleted; keep is no longer wanted either, but holds data.
	prune, keep manifests.Inventory
	// lostHooks are Jobs that pods look for and that are gone.
	lostHooks []charts.Hook
	// unserved are objects whose CRD the cluster lacks.
	unserved []kube.Ref
	pending  *corev1.Secret
}

func (diff *difference) writes() bool {
	return diff.releases() || len(diff.prune)+len(diff.lostHooks) > 0 ||
		slices.ContainsFunc(diff.changes, func(change *manifests.Change) bool { return change.Verb != manifests.Keep })
}

// inventory lists what the step owns once the difference is applied.
func (diff *difference) inventory() manifests.Inventory {
	if !diff.compared {
		return diff.before.Inventory
	}
	var inventory manifests.Inventory
	for _, change := range diff.changes {
		inventory = append(inventory, change.Entry)
	}
	for _, hook := range diff.hooks() {
		if hook.Lasts() {
			inventory = append(inventory, manifests.Entry{Applied: wait.Applied{Ref: hook.Ref()}, Hook: true, Required: diff.requires(hook)})
		}
	}
	return inventory
}

func (d *desire) requires(hook charts.Hook) bool {
	return d.step.Chart.SelfOrderedHooks && hook.Lasts() && hook.Ref().Is("Job")
}

// untouched reports, from watches alone, whether a step is exactly as the last run left it.
func (e *Engine) untouched(ctx context.Context, d *desire) (bool, error) {
	record := e.records.get(d.stage.Name)
	before := record.step(d.step.Name)
	if !record.Ready || d.digest == "" || before.Digest != d.digest || d.releases() {
		return false, nil
	}
	view := e.client.View()
	for _, entry := range before.Inventory {
		if entry.Hook && !entry.Required {
			continue
		}
		if live, err := view.Object(ctx, entry.Ref); err != nil || !entry.Untouched(live) {
			if kube.WebhookDown(err) {
				err = nil
			}
			return false, err
		}
	}
	return true, nil
}

// compare is the one routine behind up, upgrade, rollback, reinstall, plan and status. It writes nothing.
func (e *Engine) compare(ctx context.Context, d *desire, renew bool) (*difference, error) {
	record := e.records.get(d.stage.Name)
	diff := &difference{desire: d, before: record.step(d.step.Name)}
	if same, err := e.untouched(ctx, d); err != nil || same && !renew {
		return diff, err
	}
	if err := e.render(ctx, d); err != nil {
		return nil, err
	}
	diff.compared = true
	defined, namespace := manifests.DefinedBy(d.objects), cmp.Or(d.step.Namespace(), metav1.NamespaceDefault)
	var err error
	if diff.unserved, err = manifests.Place(ctx, e.client, d.all(), defined, namespace); err != nil {
		return nil, err
	}
	set := &manifests.Set{Objects: lastOfEach(d.objects), Known: slices.Concat(record.Kept, diff.before.Inventory), Claim: e.claim(d.stage, d.step), Renew: renew}
	installed, err := e.installedVersion(ctx, record, d.step)
	if err != nil {
		return nil, err
	}
	formerly := diff.before.Inventory
	if d.step.Chart != nil {
		var version string
		if set.Released, version, err = e.released(ctx, d, defined); err != nil {
			return nil, err
		}
		if d.step.Version == "" {
			installed = cmp.Or(installed, version)
		}
		for _, object := range set.Released {
			if entry := (manifests.Entry{Applied: wait.Applied{Ref: kube.RefOf(object)}}); !slices.ContainsFunc(formerly, sameObject(entry.Ref)) {
				formerly = append(slices.Clip(formerly), entry)
			}
		}
	}
	if d.decision.Action != charts.Rollback {
		if err := e.checkVersion(d.step, installed, d.version); err != nil {
			return nil, err
		}
	}
	if d.releases() {
		if diff.pending, err = d.store.Pending(d.release, d.decision); err != nil {
			return nil, manifests.Refuse("%w", err)
		}
	}
	if diff.changes, err = manifests.Compare(ctx, e.client, set); err != nil {
		return nil, err
	}
	if err := e.checkChanges(diff); err != nil {
		return nil, err
	}
	if err := e.findLostHooks(ctx, diff); err != nil {
		return nil, err
	}
	return diff, e.findLeftovers(ctx, diff, formerly.Without(diff.inventory()))
}

// lastOfEach drops all but the last copy of an object that is rendered twice, as applying them in turn would.
func lastOfEach(objects []manifests.Object) []manifests.Object {
	last := make(map[kube.Key]manifests.Object, len(objects))
	for _, object := range objects {
		last[kube.RefOf(object).Key()] = object
	}
	return slices.DeleteFunc(slices.Clone(objects), func(object manifests.Object) bool { return last[kube.RefOf(object).Key()] != object })
}

// released returns what earlier revisions may have written, and the deployed chart's version.
func (e *Engine) released(ctx context.Context, d *desire, defined manifests.Definitions) (objects map[kube.Key]manifests.Object, version string, err error) {
	objects = map[kube.Key]manifests.Object{}
	good := d.store.History.LastGood()
	for _, revision := range d.store.History {
		if revision.Number < good.Number || !d.releases() {
			continue
		}
		earlier, err := d.store.Read(ctx, revision.Number)
		if err != nil {
			return nil, "", err
		}
		if _, err := manifests.Place(ctx, e.client, earlier.Objects, defined, d.store.Namespace); err != nil {
			return nil, "", err
		}
		if revision == good {
			version = earlier.Version()
		}
		e.Redactor.AddValues(earlier.Values())
		for _, object := range earlier.Objects {
			e.Redactor.AddObject(object, d.stage.Own, e.Config.Stages[d.stage.Name].Patches)
			key := kube.RefOf(object).Key()
			if older := objects[key]; older != nil {
				object.Object = config.Merge(older.Object, object.Object)
			}
			objects[key] = object
		}
	}
	return objects, version, nil
}

func (e *Engine) findLostHooks(ctx context.Context, diff *difference) error {
	if diff.step.Chart == nil {
		return nil
	}
	scheduled := slices.Concat(diff.release.Before(diff.decision.Action), diff.release.After(diff.decision.Action))
	for _, hook := range diff.hooks() {
		if !diff.requires(hook) || slices.Contains(scheduled, hook) {
			continue
		}
		live, err := e.client.View().Object(ctx, hook.Ref())
		if err != nil {
			return err
		}
		if live == nil {
			diff.lostHooks = append(diff.lostHooks, hook)
		}
	}
	return nil
}

// findLeftovers sorts what the step owned and no longer wants into what to prune and what to keep.
func (e *Engine) findLeftovers(ctx context.Context, diff *difference, leftovers manifests.Inventory) (err error) {
	diff.prune, err = manifests.Existing(ctx, e.client, leftovers, func(entry manifests.Entry, live metav1.Object) bool {
		switch {
		case e.records.ownerOf(sameObject(entry.Ref), diff.stage.Name, diff.step.Name) != "":
		case entry.Custom() && !slices.ContainsFunc(diff.before.Inventory, sameObject(entry.Ref)):
			// Someone else's revision released it. It may hold data, and another step may be about to take it over.
		case manifests.HoldsData(entry.Ref) || charts.AsksToBeKept(live.GetAnnotations()) || entry.Hook && entry.Is("Secret"):
			diff.keep = append(diff.keep, entry)
		default:
			return true
		}
		return false
	})
	return err
}

// gatesOf returns the gates of a step that owns the given inventory.
func gatesOf(step spec.Step, inventory manifests.Inventory) (gates []wait.Gate) {
	var written []wait.Applied
	// The first gate that is pending is the one reported, and a workload says more than its Service.
	workloads := slices.DeleteFunc(slices.Clone(inventory), func(entry manifests.Entry) bool { return entry.Backed })
	inventory = append(workloads, inventory.Without(workloads)...)
	for _, entry := range inventory {
		// A hook that has run is done with, unless it left a webhook behind.
		if !entry.Hook || entry.Is("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration") {
			gates = append(gates, wait.Derive(entry.Applied, step.Probes)...)
			written = append(written, entry.Applied)
		}
	}
	for _, target := range step.Wait {
		gates = append(gates, target.Gate(written...))
	}
	return gates
}
