package manifests

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// checkReplacement refuses to delete a workload if its successor, or that one's pods, could not be created.
func (c *Change) checkReplacement(ctx context.Context, client *kube.Client, live Object) error {
	// The server looks at the name last, and the quota counts the workload that is about to go.
	_, err := client.DryRun(ctx, kube.Write{Ref: c.Ref, Body: c.write.Body})
	if err == nil || apierrors.IsAlreadyExists(err) || strings.Contains(err.Error(), "exceeded quota") {
		err = wait.TemplateDenial(ctx, client.View(), c.Wanted, live)
	}
	if err == nil {
		err = c.checkOwnWebhooks(ctx, client)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	return Refuse("it could not be created again, so it is left running: %w", err)
}

// checkOwnWebhooks finds a webhook that the workload serves, and that must admit the workload or its pods.
func (c *Change) checkOwnWebhooks(ctx context.Context, client *kube.Client) error {
	namespace, err := client.View().Object(ctx, kube.Core("Namespace", "", c.Namespace))
	if err != nil || namespace == nil {
		return err
	}
	for _, object := range c.set.Objects {
		webhooks, _ := wait.WebhooksOf(object)
		for _, webhook := range webhooks {
			closed := ptr.Deref(webhook.FailurePolicy, admissionv1.Fail) == admissionv1.Fail
			pods := schema.GroupResource{Resource: "pods"}
			admitsPods := webhook.Intercepts(pods, podLabelsOf(c.Wanted), namespace.GetLabels())
			admitsIt := webhook.Intercepts(Definitions{}.ResourceOf(c.GVK()), c.Wanted.GetLabels(), namespace.GetLabels())
			if closed && len(webhook.MatchConditions) == 0 && (admitsPods || admitsIt) && c.serves(webhook) {
				return fmt.Errorf("webhook %s must admit it, and only its own pods serve that", webhook.Name)
			}
		}
	}
	return nil
}

func (c *Change) serves(webhook wait.Webhook) bool {
	service := webhook.ClientConfig.Service
	return service != nil && slices.ContainsFunc(c.set.Objects, func(object Object) bool {
		return kube.RefOf(object) == kube.Core("Service", service.Namespace, service.Name) && selectsPods(object, c.Wanted)
	})
}
