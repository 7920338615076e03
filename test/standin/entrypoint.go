package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// podDependency is an entry of DEPENDENCY_POD_JSON.
type podDependency struct {
	Namespace       string
	Labels          labels.Set
	RequireSameNode bool
}

// awaitDependencies blocks, as OpenStack-Helm's init container does, until the Services, Jobs and pods in the
// environment are ready.
func awaitDependencies(ctx context.Context, c *cluster, _ []string) error {
	for _, kind := range []string{"DAEMONSET", "CONTAINER", "JOBS_JSON", "CUSTOM_RESOURCE"} {
		if os.Getenv("DEPENDENCY_"+kind) != "" {
			return fmt.Errorf("the stand-in does not know DEPENDENCY_%s", kind)
		}
	}
	var pods []podDependency
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("DEPENDENCY_POD_JSON"), "[]")), &pods); err != nil {
		return fmt.Errorf("read DEPENDENCY_POD_JSON: %w", err)
	}
	awaitEach(ctx, "DEPENDENCY_SERVICE", c.serviceAnswers)
	awaitEach(ctx, "DEPENDENCY_JOBS", c.jobHasSucceeded)
	for _, dependency := range pods {
		until(func() error { return c.podIsReady(ctx, dependency) })
	}
	return nil
}

// awaitEach goes through a variable of the form [NAMESPACE:]NAME,...
func awaitEach(ctx context.Context, variable string, check func(ctx context.Context, namespace, name string) error) {
	for _, item := range strings.FieldsFunc(os.Getenv(variable), func(r rune) bool { return r == ',' }) {
		namespace, name, found := strings.Cut(item, ":")
		if !found {
			namespace, name = os.Getenv("NAMESPACE"), item
		}
		until(func() error { return check(ctx, namespace, name) })
	}
}

func (c *cluster) serviceAnswers(ctx context.Context, namespace, name string) error {
	endpoints, err := c.CoreV1().Endpoints(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for _, subset := range endpoints.Subsets {
		if len(subset.Addresses) > 0 {
			return nil
		}
	}
	return fmt.Errorf("service %s has no ready endpoint", name)
}

func (c *cluster) jobHasSucceeded(ctx context.Context, namespace, name string) error {
	job, err := c.BatchV1().Jobs(namespace).Get(ctx, name, metav1.GetOptions{})
	if err == nil && job.Status.Succeeded == 0 {
		return fmt.Errorf("job %s has not succeeded", name)
	}
	return err
}

func (c *cluster) podIsReady(ctx context.Context, dependency podDependency) error {
	options := metav1.ListOptions{LabelSelector: dependency.Labels.String()}
	if dependency.RequireSameNode {
		own, err := c.CoreV1().Pods(os.Getenv("NAMESPACE")).Get(ctx, os.Getenv("POD_NAME"), metav1.GetOptions{})
		if err != nil {
			return err
		}
		options.FieldSelector = "spec.nodeName=" + own.Spec.NodeName
	}
	pods, err := c.CoreV1().Pods(cmp.Or(dependency.Namespace, os.Getenv("NAMESPACE"))).List(ctx, options)
	if err != nil {
		return err
	}
	ready := func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	}
	for _, pod := range pods.Items {
		if slices.ContainsFunc(pod.Status.Conditions, ready) {
			return nil
		}
	}
	return fmt.Errorf("no pod with %s is ready", dependency.Labels)
}
