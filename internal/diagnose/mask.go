package diagnose

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
)

// learnSecrets makes known the cluster's Secrets, since operators make passwords that stackctl never sees, and the
// secrets that pods' own specs spell out. A Secret's name is none, whatever holds it.
func learnSecrets(ctx context.Context, client *kube.Client, pods []corev1.Pod, redactor *secrets.Redactor) error {
	var values []string
	names := map[string]bool{}
	for _, pod := range pods {
		maps.Copy(names, kube.SecretNames(pod.Spec))
	}
	for _, pod := range troubled(pods) {
		values = append(values, sensitiveVariables(pod.Pod)...)
	}
	defer func() { redactor.Add(slices.DeleteFunc(values, func(value string) bool { return names[value] })...) }()
	options := metav1.ListOptions{FieldSelector: "type!=helm.sh/release.v1", Limit: 200}
	for {
		page, err := client.Core.CoreV1().Secrets("").List(ctx, options)
		if err != nil {
			return err
		}
		for _, secret := range page.Items {
			names[secret.Name] = true
			// Its other Secrets are records.
			if secret.Namespace != kube.Namespace || secret.Name == secrets.SecretName {
				values = append(values, valuesOf(secret)...)
			}
		}
		if options.Continue = page.Continue; page.Continue == "" {
			return nil
		}
	}
}

func valuesOf(secret corev1.Secret) (values []string) {
	for key, data := range secret.Data {
		switch text := strings.TrimSpace(string(data)); {
		case !utf8.ValidString(text), secrets.PlainKey(key):
		case config.SensitiveName(key):
			values = append(values, text)
		case !strings.Contains(text, "\n"):
			if len(text) >= 8 && text != secret.Namespace {
				values = append(values, text)
			}
		default:
			// A whole config file: only its secret settings count.
			values = append(values, secrets.Spot(text)...)
		}
	}
	return values
}

// maskedJSON masks each string by itself, so that neither escapes hide a secret nor a mask breaks the syntax.
func (e *Evidence) maskedJSON(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var loose any
	if err := json.Unmarshal(text, &loose); err != nil {
		return nil, err
	}
	text, err = json.MarshalIndent(e.maskValue(loose), "", "  ")
	return append(text, '\n'), err
}

func (e *Evidence) maskValue(value any) any {
	switch value := value.(type) {
	case string:
		return e.redactor.RedactForeign(value)
	case []any:
		for i, item := range value {
			value[i] = e.maskValue(item)
		}
	case map[string]any:
		delete(value, "managedFields")
		delete(value, corev1.LastAppliedConfigAnnotation)
		for key, item := range value {
			value[key] = e.maskValue(item)
		}
	}
	return value
}

func sensitiveVariables(pod *corev1.Pod) (values []string) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, variable := range container.Env {
			if config.SensitiveName(variable.Name) {
				values = append(values, variable.Value)
			}
		}
	}
	return values
}
