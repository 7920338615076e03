package atmosphere

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

func brokerName(service string) string { return "rabbitmq-" + service }

func brokerSecretName(service string) string { return brokerName(service) + "-default-user" }

// brokerAdministrator keeps the name and password that the operator chose, if it got there first.
func brokerAdministrator(service string, env *spec.Env) (username, password string) {
	adopt := func(key string) string {
		return env.Secrets.Adopted("rabbitmq_"+service+"_default_user_"+key,
			openStackNamespace, brokerSecretName(service), key)
	}
	return adopt("username"), adopt("password")
}

// brokerSteps start a service's own RabbitMQ. The operator keeps an administrator's Secret that is there
// before the cluster, so the chart need not wait for it, and the password outlives the cluster.
func (c *catalogue) brokerSteps(service string) []spec.Step {
	user := openStackObjects("rabbitmq-user", func(env *spec.Env) ([]*unstructured.Unstructured, error) {
		return []*unstructured.Unstructured{brokerSecret(service, env)}, nil
	})
	cluster := openStackObjects("rabbitmq", func(*spec.Env) ([]*unstructured.Unstructured, error) {
		clusterSpec, err := c.brokerSpec()
		return []*unstructured.Unstructured{object("rabbitmq.com/v1beta1", "RabbitmqCluster",
			openStackNamespace, brokerName(service), config.Values{"spec": clusterSpec})}, err
	})
	cluster.Wait = []wait.Target{
		wait.Condition("rabbitmqclusters.rabbitmq.com", openStackNamespace, brokerName(service), "ClusterAvailable"),
		// The cluster stays available while its old pod runs.
		wait.Exists("statefulsets.apps", openStackNamespace, brokerName(service)+"-server"),
	}
	c.guardData(&cluster, rabbitMQServer())
	cluster.Before = func(ctx context.Context, env *spec.Env) error {
		return enableFeatureFlags(ctx, env, brokerName(service)+"-server-0", c.image("rabbitmq_server"))
	}
	return []spec.Step{user, needing(cluster, "rabbitmq-operator")}
}

func (c *catalogue) brokerSpec() (config.Values, error) {
	values := config.Values{"image": c.image("rabbitmq_server")}
	if !c.ha() { // ten brokers at the usual size would reserve five processors
		values["resources.requests"] = config.Values{"cpu": "100m", "memory": "256Mi"}
	}
	return staticValues("rabbitmq-cluster", nested(values), c.claimClass("persistence.storageClassName"))
}

// brokerSecret holds the keys that the operator fills only when it creates the Secret itself.
func brokerSecret(service string, env *spec.Env) *unstructured.Unstructured {
	username, password := brokerAdministrator(service, env)
	secret := openStackSecret(brokerSecretName(service), map[string]string{
		"username": username, "password": password,
		"default_user.conf": fmt.Sprintf("default_user = %s\ndefault_pass = %s\n", username, password),
		"host":              brokerName(service) + "." + openStackNamespace + ".svc",
		"provider":          "rabbitmq", "type": "rabbitmq",
	})
	// The operator sees only Secrets with its labels, and would replace any others.
	secret.SetLabels(map[string]string{
		"app.kubernetes.io/name":      brokerName(service),
		"app.kubernetes.io/component": "rabbitmq",
		"app.kubernetes.io/part-of":   "rabbitmq",
	})
	return secret
}

func openStackSecret(name string, text map[string]string) *unstructured.Unstructured {
	return textSecret(openStackNamespace, name, corev1.SecretTypeOpaque, text)
}

// enableFeatureFlags prepares a running broker for another image: a newer RabbitMQ refuses to start
// on data whose feature flags are not all on.
func enableFeatureFlags(ctx context.Context, env *spec.Env, name, image string) error {
	pod, err := env.Cluster.Core.CoreV1().Pods(openStackNamespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read pod %s: %w", name, err)
	}
	if slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Image == image }) {
		return nil
	}
	if !wait.PodReady(pod) {
		// Refusing here would leave no way back from an image that does not start.
		env.Notice("pod " + name + " is not ready, so its image changes without its feature flags being enabled")
		return nil
	}
	env.Progress("enabling RabbitMQ's feature flags")
	_, err = env.Cluster.Exec(ctx, openStackNamespace, name, "rabbitmq", nil,
		"rabbitmqctl", "enable_feature_flag", "all")
	if err != nil {
		return fmt.Errorf("enable the feature flags of pod %s: %w", name, err)
	}
	return nil
}
