// Package operators simulates what programs do to the cluster: the reactions of operators, and the work
// of Jobs. Each acts only while its own pod runs, and makes what others depend on.
package operators

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// Operators are named by their workloads.
const (
	certManager        = "cert-manager"
	caInjector         = "cert-manager-cainjector"
	envoyGateway       = "envoy-gateway"
	rabbitMQOperator   = "rabbitmq-cluster-operator"
	perconaOperator    = "pxc-operator"
	secretgen          = "secretgen-controller"
	rookOperator       = "rook-ceph-operator"
	prometheusOperator = "kube-prometheus-stack-operator"
	orcController      = "orc-controller-manager"
)

// reaction is what one operator does about one kind of custom resource.
type reaction struct {
	operator string
	// resource is plural.version.group.
	resource  string
	finalizer string
	// react returns the status that the resource should have, or nil.
	react func(*subject) (fields, error)
}

func reactions() []reaction {
	return []reaction{
		{certManager, issuers, "", issuer},
		{certManager, clusterIssuers, "", issuer},
		{certManager, certificates, "", certificate},
		{envoyGateway, "gatewayclasses.v1.gateway.networking.k8s.io", "", gatewayClass},
		{rabbitMQOperator, "rabbitmqclusters.v1beta1.rabbitmq.com",
			"deletion.finalizers.rabbitmqclusters.rabbitmq.com", rabbitMQ},
		{perconaOperator, "perconaxtradbclusters.v1.pxc.percona.com", "", percona},
		{secretgen, "passwords.v1alpha1.secretgen.k14s.io", "", password},
		{secretgen, "sshkeys.v1alpha1.secretgen.k14s.io", "", sshKey},
		{secretgen, "secrettemplates.v1alpha1.secretgen.carvel.dev", "", secretTemplate},
		{prometheusOperator, "prometheuses.v1.monitoring.coreos.com", "", monitoringServer},
		{prometheusOperator, "alertmanagers.v1.monitoring.coreos.com", "", monitoringServer},
	}
}

// Start runs all reactions until the world stops.
func Start(w *world.World) {
	for _, r := range reactions() {
		r.start(w)
	}
	startRook(w)
	startORC(w)
	startIngressShim(w)
	startCAInjection(w)
	startProvisioners(w)
}

func resource(name string) schema.GroupVersionResource {
	parsed, _ := schema.ParseResourceArg(name)
	return *parsed
}

func (r reaction) start(w *world.World) {
	watched := w.Custom(resource(r.resource))
	watched.Reconcile(func(ctx context.Context, v *world.View, object *unstructured.Unstructured) error {
		if !w.Runs(v, r.operator) {
			return nil
		}
		s := &subject{Unstructured: object, ctx: ctx, world: w, view: v, resource: resource(r.resource)}
		finalizers := slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return name == r.finalizer })
		hasFinalizer := len(finalizers) != len(object.GetFinalizers())
		switch deleting := object.GetDeletionTimestamp() != nil; {
		case deleting && hasFinalizer:
			return s.setFinalizers(finalizers)
		case deleting:
			return nil
		case r.finalizer != "" && !hasFinalizer:
			return s.setFinalizers(append(finalizers, r.finalizer))
		}
		if object.Object["status"] == nil {
			if err := world.Sleep(ctx, w.Pace.Of(pace.Reaction)); err != nil {
				return err
			}
		}
		status, err := r.react(s)
		if err != nil || status == nil {
			return err
		}
		return s.setStatus(status)
	})
}

func gatewayClass(s *subject) (fields, error) {
	if s.text("spec.controllerName") != "gateway.envoyproxy.io/gatewayclass-controller" {
		return nil, nil
	}
	return fields{"conditions": []any{s.observed(s.condition("Accepted", true, "Accepted", "Valid GatewayClass"))}}, nil
}
