package diagnose

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
)

// learnSecrets makes known the cluster's Secrets, since operators make passwords that stackctl never sees, and the
// secrets that pods' own specs spell out.
func learnSecrets(ctx context.Context, client *kube.Client, pods []Pod, redactor *redact.Redactor) error {
	for _, pod := range pods {
		redactor.AddPod(pod.Spec)
	}
	options := metav1.ListOptions{FieldSelector: "type!=helm.sh/release.v1", Limit: 200}
	for {
		page, err := client.Core.CoreV1().Secrets("").List(ctx, options)
		if err != nil {
			return err
		}
		for _, secret := range page.Items {
			// Its other Secrets are records.
			if secret.Namespace != kube.Namespace || secret.Name == secrets.SecretName {
				redactor.AddSecret(secret)
			}
		}
		if page.Continue == "" {
			return nil
		}
		options.Continue = page.Continue
	}
}

func (e *Evidence) maskedJSON(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var loose any
	if err := json.Unmarshal(text, &loose); err != nil {
		return nil, err
	}
	dropBookkeeping(loose)
	text, err = json.MarshalIndent(e.redactor.ForeignValue(loose), "", "  ")
	return append(text, '\n'), err
}

func dropBookkeeping(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropBookkeeping(item)
		}
	case map[string]any:
		delete(value, "managedFields")
		delete(value, corev1.LastAppliedConfigAnnotation)
		for _, item := range value {
			dropBookkeeping(item)
		}
	}
}
