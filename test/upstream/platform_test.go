//go:build upstream

package upstream

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

// platformStages are those without an OpenStack-Helm service.
func (s stack) platformStages() []spec.Stage {
	return slices.DeleteFunc(slices.Clone(s.stages), func(stage spec.Stage) bool { return serviceChart(stage) != nil })
}

func TestThePlatformRendersOnlyStoredSecretsAndTheSameEachTime(t *testing.T) {
	// These keys hold settings and names.
	harmless := regexp.MustCompile(`^(admin-user|ldap-toml|alertmanager\.yaml|OS_.*(NAME|TYPE|VERSION)|userID|cluster-name|fsid)$`)
	for _, name := range []string{referenceStack, "ha-ovn-rook"} {
		s := loadStack(t, name)
		var configured redact.Redactor
		configured.AddConfig(s.Config)
		for _, stage := range s.platformStages() {
			objects := s.objects(t, stage)
			if diff := cmp.Diff(objects, s.objects(t, stage)); diff != "" {
				t.Errorf("%s: %.2000s", stage.Name, diff)
			}
			for _, object := range objects {
				for key, value := range secretText(t, object) {
					given := configured.Redact(value) == redact.Mask || strings.HasPrefix(value, "(known after") || value == "mon-secret"
					if !harmless.MatchString(key) && !given && !strings.Contains(value, "placeholder") {
						t.Errorf("%s: %s is %q, which is not from the secret store", keyOf(object), key, value)
					}
				}
			}
		}
	}
}

func secretText(t *testing.T, object *unstructured.Unstructured) map[string]string {
	if object.GetKind() != "Secret" {
		return nil
	}
	text := map[string]string{}
	plain, _, _ := unstructured.NestedStringMap(object.Object, "stringData")
	maps.Copy(text, plain)
	encoded, _, _ := unstructured.NestedStringMap(object.Object, "data")
	for key, value := range encoded {
		decoded, err := base64.StdEncoding.DecodeString(value)
		check(t, err)
		text[key] = string(decoded)
	}
	return text
}

// eachImage visits every map that names an image.
func eachImage(value any, visit func(holder config.Values, image string)) {
	switch value := value.(type) {
	case config.Values:
		if image, ok := value["image"].(string); ok {
			visit(value, image)
		}
		for _, child := range value {
			eachImage(child, visit)
		}
	case []any:
		for _, child := range value {
			eachImage(child, visit)
		}
	}
}

func TestThePrefixAndThePullPolicyReachEveryImageOfThePlatform(t *testing.T) {
	for _, name := range []string{referenceStack, "ha-ovn-rook"} {
		s := loadStack(t, name, "images: {prefix: mirror.example.test/, pullPolicy: Never}")
		for _, stage := range s.platformStages() {
			for _, object := range s.objects(t, stage) {
				if object.GetKind() == "CustomResourceDefinition" {
					continue
				}
				eachImage(object.Object, func(holder config.Values, image string) {
					if !strings.HasPrefix(image, "mirror.example.test/") || holder["imagePullPolicy"] != "Never" {
						t.Errorf("%s: image %s, policy %v", keyOf(object), image, holder["imagePullPolicy"])
					}
				})
			}
		}
	}
}

func TestEveryOfferedVersionRendersWithItsOwnImages(t *testing.T) {
	for _, stage := range []string{"orc", "cluster-api"} {
		for _, version := range atmosphere.Versions(stage) {
			s := loadStack(t, referenceStack, fmt.Sprintf("stages: {%s: {version: %s}}", stage, version))
			objects := s.objects(t, s.Stage(stage))
			versions := map[string]string{"orc-system": version}
			for _, object := range objects {
				if object.GetKind() == "Provider" {
					versions[object.GetNamespace()] = fmt.Sprint(object.Object["version"])
				}
			}
			for _, object := range objects {
				if object.GetKind() != "Deployment" {
					continue
				}
				container := podOf(t, object).Containers[0]
				if !strings.HasSuffix(container.Image, ":"+versions[object.GetNamespace()]) || strings.Contains(fmt.Sprint(container.Args), "${") {
					t.Errorf("%s %s: %s runs %s with %q", stage, version, keyOf(object), container.Image, container.Args)
				}
				delete(versions, object.GetNamespace())
			}
			if stage == "cluster-api" {
				delete(versions, "orc-system")
			}
			if len(versions) > 0 {
				t.Errorf("%s %s: no Deployment in %v", stage, version, versions)
			}
		}
	}
}

// clusterctl finds a provider's objects by these labels, and its inventory by the third.
func TestClusterAPIHasClusterctlsLabelsAndVariables(t *testing.T) {
	s := loadStack(t, referenceStack)
	providers := map[string]bool{}
	for _, object := range s.objects(t, s.Stage("cluster-api")) {
		labels, isInventoryCRD := object.GetLabels(), object.GetName() == "providers.clusterctl.cluster.x-k8s.io"
		if _, managed := labels["clusterctl.cluster.x-k8s.io"]; !isInventoryCRD && (!managed || labels["cluster.x-k8s.io/provider"] == "") {
			t.Errorf("%s has labels %v", keyOf(object), labels)
		}
		if (labels["clusterctl.cluster.x-k8s.io/core"] == "inventory") != (isInventoryCRD || object.GetKind() == "Provider") {
			t.Errorf("%s has labels %v", keyOf(object), labels)
		}
		if object.GetKind() == "Provider" {
			providers[labels["cluster.x-k8s.io/provider"]] = true
		}
		if object.GetName() == "capi-controller-manager" && !strings.Contains(fmt.Sprint(podOf(t, object).Containers[0].Args), "ClusterTopology=true") {
			t.Error("ClusterTopology is off")
		}
	}
	want := []string{"bootstrap-kubeadm", "cluster-api", "control-plane-kubeadm", "infrastructure-openstack"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(providers))); diff != "" {
		t.Error(diff)
	}
}
