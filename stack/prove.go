package stack

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-multierror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

// origin is the step that something comes from.
type origin struct {
	stage string
	step  int
}

// outline is as much of a rendered object as the proof reads.
type outline struct {
	origin
	kube.Ref
	digest   string
	labels   map[string]string
	defines  *wait.Definition
	webhooks []wait.Webhook
}

// Prove checks the graph against the rendered objects: each custom kind's CRD, and each webhook
// that an object passes through, comes from its own stage or one that it needs. It returns notes
// on what it had to take on trust.
func (s *Session) Prove(ctx context.Context, names []string) (notes []string, err error) {
	byStage := make([][]outline, len(names))
	err = s.RenderAll(ctx, names, func(position int, rendered []Rendered) (err error) {
		byStage[position], err = s.outlines(s.stages[names[position]], rendered)
		return err
	})
	if err != nil {
		return nil, err
	}
	p := newProof(s.Stack, slices.Concat(byStage...))
	for _, object := range p.objects {
		p.checkOwner(object)
		p.checkDefinition(object)
		p.checkWebhooks(object)
	}
	return p.notes, p.problems.ErrorOrNil()
}

type proof struct {
	*Stack
	objects, guards []outline
	defined         manifests.Definitions
	providers       map[schema.GroupKind][]origin
	owners          map[kube.Key]outline

	said     map[[2]string]bool
	notes    []string
	problems *multierror.Error
}

func newProof(s *Stack, objects []outline) *proof {
	p := &proof{
		Stack: s, objects: objects, defined: manifests.Definitions{}, providers: map[schema.GroupKind][]origin{},
		owners: map[kube.Key]outline{}, said: map[[2]string]bool{},
	}
	for _, object := range objects {
		if object.defines != nil {
			kind := schema.GroupKind{Group: object.defines.Group, Kind: object.defines.Kind}
			p.defined[kind], p.providers[kind] = object.defines, append(p.providers[kind], object.origin)
		}
		if len(object.webhooks) > 0 {
			p.guards = append(p.guards, object)
		}
	}
	return p
}

// first reports whether nothing has been said yet about a stage and a subject.
func (p *proof) first(stage, subject string) bool {
	said := p.said[[2]string{stage, subject}]
	p.said[[2]string{stage, subject}] = true
	return !said
}

func (p *proof) checkOwner(object outline) {
	other, twice := p.owners[object.Key()]
	if twice && other.stage != object.stage && other.digest != object.digest {
		p.problems = multierror.Append(p.problems, wantedDifferently(object.Ref, other.stage, object.stage))
	}
	p.owners[object.Key()] = object
}

func (p *proof) checkDefinition(object outline) {
	providers := p.providers[object.GVK().GroupKind()]
	inTime := func(provider origin) bool { return p.precedes(provider, object.origin, false) }
	switch {
	case !object.Custom() || slices.ContainsFunc(providers, inTime):
	case len(providers) == 0 && p.first(object.stage, object.Kind):
		p.notes = append(p.notes, fmt.Sprintf("%s: no stage installs the CRD of %s, so the cluster must have it already",
			object.stage, object.Ref))
	case len(providers) > 0 && p.first(object.stage, providers[0].stage):
		p.problems = multierror.Append(p.problems, missingEdge(object, providers[0], "its CRD"))
	}
}

// checkWebhooks passes an object that comes after a webhook is ready, or before it exists.
func (p *proof) checkWebhooks(object outline) {
	for _, guard := range p.guards {
		if !object.passesThrough(guard, p.defined) {
			continue
		}
		ordered := p.precedes(guard.origin, object.origin, true) || p.precedes(object.origin, guard.origin, false)
		if !ordered && p.first(object.stage, guard.stage) {
			p.problems = multierror.Append(p.problems, missingEdge(object, guard.origin, "its webhook, "+guard.Name+","))
		}
	}
}

func missingEdge(object outline, from origin, what string) error {
	if from.stage == object.stage {
		return fmt.Errorf("stage %s applies %s before %s is ready", object.stage, object.Ref, what)
	}
	return fmt.Errorf("stage %s must need %s: it applies %s, and %s comes from there",
		object.stage, from.stage, object.Ref, what)
}

func (s *Stack) outlines(stage spec.Stage, rendered []Rendered) (outlines []outline, err error) {
	var objects []manifests.Object
	for _, step := range rendered {
		sameName := func(other spec.Step) bool { return other.Name == step.Step.Name }
		from := origin{stage.Name, slices.IndexFunc(stage.Steps, sameName)}
		objects = append(objects, step.Objects...)
		for _, object := range step.Objects {
			one := outline{origin: from, Ref: kube.RefOf(object), labels: object.GetLabels(), defines: wait.DefinitionOf(object)}
			if !manifests.Communal(one.Ref) {
				one.Namespace = cmp.Or(one.Namespace, step.Step.Namespace())
			}
			if one.digest, err = manifests.Digest(manifests.Essence(object)); err != nil {
				return nil, err
			}
			if one.webhooks, err = wait.WebhooksOf(object); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", stage.Name, one.Ref, err)
			}
			outlines = append(outlines, one)
		}
	}
	matchesNothing := func(patch config.Patch) bool { return !manifests.Matches(patch, objects) }
	if at := slices.IndexFunc(s.Config.Stages[stage.Name].Patches, matchesNothing); at >= 0 {
		return nil, fmt.Errorf("%s: patch %d matches none of the stage's objects", stage.Name, at+1)
	}
	return outlines, nil
}

func (object outline) passesThrough(guard outline, defined manifests.Definitions) bool {
	return slices.ContainsFunc(guard.webhooks, func(hook wait.Webhook) bool {
		namespaceLabels := map[string]string{corev1.LabelMetadataName: object.Namespace}
		return hook.Intercepts(defined.ResourceOf(object.GVK()), object.labels, namespaceLabels)
	})
}

// precedes reports whether first is sure to be applied, or ready if that is asked, when second is applied.
func (s *Stack) precedes(first, second origin, ready bool) bool {
	stage := s.stages[second.stage]
	if first.stage == second.stage {
		if first.step >= second.step {
			return first.step == second.step
		}
		awaitsReady := func(step spec.Step) bool { return step.AfterReady }
		return !ready || slices.ContainsFunc(stage.Steps[first.step+1:second.step+1], awaitsReady)
	}
	needs := slices.Clone(stage.Needs)
	for _, step := range stage.Steps[:second.step+1] {
		needs = append(needs, step.Needs...)
	}
	return s.graph.Reach(stages.Stage.AllNeeds, needs...)[first.stage]
}
