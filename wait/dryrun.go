package wait

import (
	"context"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/kube"
)

// mostSamples bounds the dry runs of one check.
const mostSamples = 4

// sampler finds objects whose dry run passes through a webhook.
type sampler struct {
	declared []*unstructured.Unstructured
	specs    map[kube.Resource]any
}

// dryRun looks for proof that the API server reaches the webhooks' server. decided is false if no dry run can tell.
func (s *sampler) dryRun(
	ctx context.Context, view *kube.View, hooks []Webhook,
) (status Status, decided bool, err error) {
	for _, probe := range s.declared {
		resource, err := view.Resolve(ctx, probe.GroupVersionKind())
		if err != nil {
			return Status{}, false, err
		}
		intercepts := func(hook Webhook) bool { return hook.Intercepts(resource.GroupResource(), probe.GetLabels(), nil) }
		if slices.ContainsFunc(hooks, intercepts) {
			err := tryCreate(ctx, view, probe)
			switch {
			case deniedBy(err, hooks):
				return ready(), true, nil
			case err == nil:
				return unwatched("a dry run of an invalid %s was let through", probe.GetKind()), true, nil
			case kube.WebhookDown(err):
				return Status{}, true, err
			}
		}
	}
	tried := 0
	for _, hook := range hooks {
		if !hook.failsClosed() {
			continue
		}
		resources, err := guardedBy(ctx, view, hook)
		if err != nil {
			return Status{}, false, err
		}
		for _, resource := range resources {
			tried++
			if tried > mostSamples {
				return Status{}, false, nil
			}
			if proven, err := s.prove(ctx, view, hook, hooks, resource); err != nil || proven {
				return ready(), true, err
			}
		}
	}
	return Status{}, false, nil
}

// prove creates, as a dry run, a minimal object that a fail-closed webhook must see.
func (s *sampler) prove(
	ctx context.Context, view *kube.View, hook Webhook, siblings []Webhook, resource kube.Resource,
) (bool, error) {
	sample := &unstructured.Unstructured{}
	sample.SetGroupVersionKind(resource.GroupVersion().WithKind(resource.Kind))
	sample.SetName("stackctl-probe")
	if hook.ObjectSelector != nil {
		sample.SetLabels(hook.ObjectSelector.MatchLabels)
	}
	namespaces, err := view.List(ctx, kube.Core("Namespace", "", ""), func(namespace metav1.Object) bool {
		return namespace.GetDeletionTimestamp() == nil &&
			hook.Intercepts(resource.GroupResource(), sample.GetLabels(), namespace.GetLabels())
	})
	if err != nil || len(namespaces) == 0 {
		return false, err
	}
	if resource.Namespaced {
		isDefault := func(namespace metav1.Object) bool { return namespace.GetName() == corev1.NamespaceDefault }
		usual := slices.IndexFunc(namespaces, isDefault)
		sample.SetNamespace(namespaces[max(usual, 0)].GetName())
	}
	// Mutation comes before validation, so only a validating webhook needs a valid object.
	if !hook.Mutating {
		if err := s.fill(ctx, view, sample, resource); err != nil {
			return false, err
		}
	}
	err = tryCreate(ctx, view, sample)
	if kube.WebhookDown(err) {
		return false, err
	}
	passedThrough := err == nil || hook.Mutating && apierrors.IsInvalid(err)
	return deniedBy(err, siblings) || passedThrough && len(hook.MatchConditions) == 0, nil
}

func tryCreate(ctx context.Context, view *kube.View, object *unstructured.Unstructured) error {
	body, err := object.MarshalJSON()
	if err == nil {
		_, err = view.DryRun(ctx, kube.Write{Ref: kube.RefOf(object), Body: body})
	}
	return err
}

func deniedBy(err error, hooks []Webhook) bool {
	return err != nil && slices.ContainsFunc(hooks, func(hook Webhook) bool {
		return strings.Contains(err.Error(), strconv.Quote(hook.Name)+" denied the request")
	})
}

// guardedBy lists a few served resources that the webhook's rules name.
func guardedBy(ctx context.Context, view *kube.View, hook Webhook) ([]kube.Resource, error) {
	names := []schema.GroupVersionResource{}
	for _, rule := range hook.Rules {
		version := strings.TrimPrefix(rule.APIVersions[0], "*")
		for _, group := range rule.APIGroups {
			plurals := rule.Resources
			if strings.HasPrefix(plurals[0], "*") {
				var err error
				if group, plurals, err = anyResources(ctx, view, group); err != nil {
					return nil, err
				}
			}
			for _, plural := range plurals {
				names = append(names, schema.GroupVersionResource{
					Group: strings.TrimPrefix(group, "*"), Version: version, Resource: plural,
				})
			}
		}
	}
	var resources []kube.Resource
	for _, name := range names[:min(len(names), mostSamples)] {
		if resource, err := view.ResolveName(ctx, name); err == nil {
			resources = append(resources, resource)
		} else if !kube.Absent(err) {
			return nil, err
		}
	}
	return resources, nil
}

// anyResources stands in for a wildcard.
func anyResources(ctx context.Context, view *kube.View, group string) (string, []string, error) {
	if group == "" || group == "*" {
		return "", []string{"configmaps"}, nil
	}
	crds, err := view.List(ctx, kube.CRD(""), nil)
	var plurals []string
	for _, crd := range crds {
		if name := schema.ParseGroupResource(crd.GetName()); name.Group == group {
			plurals = append(plurals, name.Resource)
		}
	}
	return group, plurals, err
}
