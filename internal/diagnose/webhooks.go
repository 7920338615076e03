package diagnose

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// Webhook is the state of one admission webhook.
type Webhook struct {
	Configuration string `json:"configuration"`
	Name          string `json:"name"`
	FailsClosed   bool   `json:"failsClosed"`
	HasCABundle   bool   `json:"hasCABundle"`
	// Service is empty for a webhook that is called by URL.
	Service        string `json:"service,omitempty"`
	ReadyEndpoints int    `json:"readyEndpoints"`
}

func webhooksOf(ctx context.Context, client *kube.Client) (states []Webhook, err error) {
	view := client.View()
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		ref := kube.Ref{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: kind}
		configurations, err := view.List(ctx, ref, func(metav1.Object) bool { return true })
		if err != nil {
			return states, err
		}
		for _, configuration := range configurations {
			hooks, err := wait.WebhooksOf(configuration)
			if err != nil {
				return states, err
			}
			for _, hook := range hooks {
				state := Webhook{
					Configuration: kind + " " + configuration.GetName(), Name: hook.Name,
					HasCABundle: len(hook.ClientConfig.CABundle) > 0,
					FailsClosed: ptr.Deref(hook.FailurePolicy, admissionv1.Fail) == admissionv1.Fail,
				}
				if service := hook.ClientConfig.Service; service != nil {
					endpoints, err := view.Endpoints(ctx, service.Namespace, service.Name)
					if err != nil {
						return states, err
					}
					state.Service, state.ReadyEndpoints = service.Namespace+"/"+service.Name, len(endpoints)
				}
				states = append(states, state)
			}
		}
	}
	return states, nil
}
