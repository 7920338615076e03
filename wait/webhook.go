package wait

import (
	"bytes"
	"context"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/kube"
)

// Webhook is one entry of a mutating or validating configuration.
type Webhook struct {
	admissionv1.ValidatingWebhook
	Mutating bool
}

// WebhooksOf lists the webhooks that a configuration, typed or unstructured, holds. Other objects hold none.
func WebhooksOf(object metav1.Object) ([]Webhook, error) {
	if loose, isLoose := object.(*unstructured.Unstructured); isLoose {
		switch ref := kube.RefOf(loose); {
		case ref.Is("MutatingWebhookConfiguration"):
			object = &admissionv1.MutatingWebhookConfiguration{}
		case ref.Is("ValidatingWebhookConfiguration"):
			object = &admissionv1.ValidatingWebhookConfiguration{}
		default:
			return nil, nil
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(loose.Object, object); err != nil {
			return nil, err
		}
	}
	var hooks []Webhook
	switch configuration := object.(type) {
	case *admissionv1.ValidatingWebhookConfiguration:
		for _, hook := range configuration.Webhooks {
			hooks = append(hooks, Webhook{ValidatingWebhook: hook})
		}
	case *admissionv1.MutatingWebhookConfiguration:
		for _, hook := range configuration.Webhooks {
			hooks = append(hooks, Webhook{Mutating: true, ValidatingWebhook: admissionv1.ValidatingWebhook{
				Name: hook.Name, ClientConfig: hook.ClientConfig, Rules: hook.Rules, FailurePolicy: hook.FailurePolicy,
				NamespaceSelector: hook.NamespaceSelector, ObjectSelector: hook.ObjectSelector,
				MatchConditions: hook.MatchConditions,
			}})
		}
	}
	return hooks, nil
}

// Intercepts reports whether creating an object with these labels, in a namespace with those, calls the webhook.
// A cluster-scoped object has no namespace labels.
func (w Webhook) Intercepts(resource schema.GroupResource, objectLabels, namespaceLabels map[string]string) bool {
	holds := func(list []string, wanted ...string) bool {
		return slices.ContainsFunc(list, func(entry string) bool { return entry == "*" || slices.Contains(wanted, entry) })
	}
	return selects(w.ObjectSelector, objectLabels) &&
		(namespaceLabels == nil || selects(w.NamespaceSelector, namespaceLabels)) &&
		slices.ContainsFunc(w.Rules, func(rule admissionv1.RuleWithOperations) bool {
			onCreate := slices.Contains(rule.Operations, admissionv1.Create) ||
				slices.Contains(rule.Operations, admissionv1.OperationAll)
			return onCreate && holds(rule.APIGroups, resource.Group) && holds(rule.Resources, resource.Resource, "*/*")
		})
}

func selects(selector *metav1.LabelSelector, set map[string]string) bool {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || err == nil && compiled.Matches(labels.Set(set))
}

func (w Webhook) failsClosed() bool {
	return ptr.Deref(w.FailurePolicy, admissionv1.Fail) == admissionv1.Fail
}

// server tells webhooks apart by what answers them; one proof serves all that share it.
func (w Webhook) server() (backend Backend, url string) {
	if service := w.ClientConfig.Service; service != nil {
		return Backend{Namespace: service.Namespace, Name: service.Name, Port: ptr.Deref(service.Port, 0)}, ""
	}
	return Backend{}, ptr.Deref(w.ClientConfig.URL, "")
}

func webhooks(written Applied, declared []*unstructured.Unstructured) Gate {
	samples := &sampler{declared: declared}
	return Gate{Subject: written.Ref, probe: true, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, written.Ref)
		if status := present(live, written); err != nil || status.State != Ready {
			return status, err
		}
		hooks, err := WebhooksOf(live)
		if err != nil {
			return Status{}, err
		}
		var weaker []string
		for len(hooks) > 0 {
			var together []Webhook
			backend, url := hooks[0].server()
			hooks = slices.DeleteFunc(hooks, func(hook Webhook) bool {
				otherBackend, otherURL := hook.server()
				if otherBackend != backend || otherURL != url {
					return false
				}
				together = append(together, hook)
				return true
			})
			status, err := serverStatus(ctx, view, together, samples)
			if err != nil || status.State != Ready {
				return status, err
			}
			if status.Reason != "" {
				weaker = append(weaker, status.Reason)
			}
		}
		return Status{State: Ready, Reason: strings.Join(weaker, "; ")}, nil
	}}
}

// serverStatus judges webhooks that one server answers.
func serverStatus(ctx context.Context, view *kube.View, hooks []Webhook, samples *sampler) (Status, error) {
	backend, url := hooks[0].server()
	if url == "" {
		if status, err := backend.hasEndpoint(ctx, view); err != nil || status.State != Ready {
			return status, err
		}
		for _, hook := range hooks {
			if len(bytes.TrimSpace(hook.ClientConfig.CABundle)) == 0 {
				return pending("webhook %s has no CA bundle", hook.Name), nil
			}
		}
	}
	if status, decided, err := samples.dryRun(ctx, view, hooks); err != nil || decided {
		return status, err
	}
	if url != "" {
		reason := "no dry run can show that webhook " + hooks[0].Name + " answers, and it has no Service to check"
		return Status{State: Ready, Reason: reason}, nil
	}
	status, err := backend.reached(ctx, view)
	if status.State == Ready {
		status.Reason = "no dry run can show that webhook " + hooks[0].Name + " answers; " +
			"checked only that it has a CA bundle and that the API server reaches its port"
	}
	return status, err
}
