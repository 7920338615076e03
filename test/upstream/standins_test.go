//go:build upstream

package upstream

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/stackctl/stackctl/internal/standins"
	engine "github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stack/spec"
)

// outline is what other stages can tell of one.
type outline struct {
	// exact are the Services, CRDs and webhook configurations, which a stand-in has all of.
	exact map[string]string
	// some are the workloads and what the webhooks check, which a stand-in may have fewer of.
	some map[string]bool
}

func (s stack) outline(t *testing.T, stage spec.Stage) outline {
	o := outline{map[string]string{}, map[string]bool{}}
	for _, object := range s.objects(t, stage) {
		// A chart may leave the namespace to Helm.
		key := object.GetKind() + " " + object.GetName()
		decode := func(into any) { check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into)) }
		switch object.GetKind() {
		case "Service":
			var service corev1.Service
			decode(&service)
			ports := map[int32]bool{}
			for _, port := range service.Spec.Ports {
				ports[port.Port] = true
			}
			o.exact[key] = fmt.Sprint(slices.Sorted(maps.Keys(ports)))
		case "CustomResourceDefinition":
			var crd apiextensionsv1.CustomResourceDefinition
			decode(&crd)
			stored := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })
			o.exact[key] = fmt.Sprintln(crd.Spec.Names.Kind, crd.Spec.Scope, crd.Spec.Versions[stored].Name)
		case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
			var configuration admissionv1.ValidatingWebhookConfiguration
			decode(&configuration)
			for _, hook := range configuration.Webhooks {
				o.exact[key] = fmt.Sprintln(hook.ClientConfig.Service.Name, *hook.FailurePolicy, object.GetAnnotations()["helm.sh/hook"] != "")
				for _, rule := range hook.Rules {
					for _, group := range rule.APIGroups {
						for _, resource := range rule.Resources {
							o.some[key+" checks "+resource+"."+group] = true
						}
					}
				}
			}
		case "Deployment", "DaemonSet", "StatefulSet", "Job":
			o.some[fmt.Sprint(key, " hook=", object.GetAnnotations()["helm.sh/hook"] != "")] = true
		}
	}
	return o
}

func TestTheStandInsMatchTheRealCharts(t *testing.T) {
	for name, settings := range map[string]string{
		referenceStack: "stages: {designate: {enabled: true}, ironic: {enabled: true}}",
		"ha-ovn-rook":  "stages: {orc: {version: v2.6.0}}",
	} {
		s := loadStack(t, name, settings)
		loaded, err := engine.New(s.Config, s.stages, engine.Options{Sources: standins.Sources()})
		check(t, err)
		for _, stage := range s.stages {
			actual, standIn := s.outline(t, stage), stack{Session: loaded.Offline()}.outline(t, stage)
			if diff := cmp.Diff(actual.exact, standIn.exact); diff != "" {
				t.Errorf("%s (-real +stand-in):\n%s", stage.Name, diff)
			}
			for entry := range standIn.some {
				if !actual.some[entry] {
					t.Errorf("%s: only the stand-in has %s", stage.Name, entry)
				}
			}
		}
	}
}
