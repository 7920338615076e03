package manifests

import (
	"context"
	"encoding/base64"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

// normalise rewrites an object into the form in which it is compared and sent.
// It drops the placeholders that manifests carry for fields a controller fills.
func normalise(object Object) {
	delete(object.Object, "status")
	unstructured.RemoveNestedField(object.Object, "metadata", "creationTimestamp")
	switch ref := kube.RefOf(object); {
	case ref.Is("Secret"):
		// The server folds stringData into data, so a key dropped from it would never be removed.
		plain, _ := object.Object["stringData"].(map[string]any)
		for key, value := range plain {
			if text, isText := value.(string); isText {
				if object.Object["data"] == nil {
					object.Object["data"] = map[string]any{}
				}
				if unstructured.SetNestedField(object.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) == nil {
					delete(plain, key)
				}
			}
		}
		for _, field := range []string{"data", "stringData"} {
			if data, _ := object.Object[field].(map[string]any); len(data) == 0 {
				delete(object.Object, field)
			}
		}
	case ref.Is("ClusterRole") && object.Object["aggregationRule"] != nil:
		delete(object.Object, "rules")
	case ref.Is("CustomResourceDefinition"):
		dropEmptyBundle(object.Object, "spec", "conversion", "webhook", "clientConfig", "caBundle")
	case ref.Is("APIService"):
		dropEmptyBundle(object.Object, "spec", "caBundle")
	}
	for _, hook := range webhookEntries(object) {
		dropEmptyBundle(hook, "clientConfig", "caBundle")
	}
}

func dropEmptyBundle(fields map[string]any, path ...string) {
	const newline = "Cg=="
	if bundle, _, _ := unstructured.NestedString(fields, path...); bundle == "" || bundle == newline {
		unstructured.RemoveNestedField(fields, path...)
	}
}

func webhookEntries(object Object) (hooks []map[string]any) {
	if kube.RefOf(object).Is("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration") {
		list, _ := object.Object["webhooks"].([]any)
		for _, entry := range list {
			if hook, isMap := entry.(map[string]any); isMap {
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

// yield returns the wanted object with the live value of each field that a controller owns.
func yield(ctx context.Context, client *kube.Client, wanted, live Object, wantedChanged bool) (Object, error) {
	ref := kube.RefOf(wanted)
	if ref.Is("CustomResourceDefinition") {
		return wanted, nil
	}
	wanted = wanted.DeepCopy()
	// Only what we have written before can have been rewritten: a new false may well differ from no value.
	if ref.Custom() && !wantedChanged {
		spec, _ := wanted.Object["spec"].(map[string]any)
		liveSpec, _ := live.Object["spec"].(map[string]any)
		acceptRewrite(spec, liveSpec)
	}
	if ref.Is("Secret") && !wantedChanged {
		data, _ := wanted.Object["data"].(map[string]any)
		for key, value := range data {
			if filled, found, _ := unstructured.NestedString(live.Object, "data", key); found && (value == "" || value == nil) {
				data[key] = filled
			}
		}
	}
	// Charts install a webhook as fail-open and have a Job close it once it has a certificate.
	liveHooks := webhookEntries(live)
	for _, hook := range webhookEntries(wanted) {
		closed := func(other map[string]any) bool {
			return other["name"] == hook["name"] && other["failurePolicy"] == "Fail"
		}
		if !wantedChanged && slices.ContainsFunc(liveHooks, closed) {
			hook["failurePolicy"] = "Fail"
		}
	}
	want, stated, _ := unstructured.NestedInt64(wanted.Object, "spec", "replicas")
	have, found, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	if stated && found && have != want && ref.Namespace != "" {
		scalers, err := client.Core.AutoscalingV1().HorizontalPodAutoscalers(ref.Namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(scalers.Items, func(scaler autoscalingv1.HorizontalPodAutoscaler) bool {
			return scaler.Spec.ScaleTargetRef.Kind == ref.Kind && scaler.Spec.ScaleTargetRef.Name == ref.Name && have > 0
		}) {
			return wanted, unstructured.SetNestedField(wanted.Object, have, "spec", "replicas")
		}
	}
	return wanted, nil
}
