package standins_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/standins"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

func engineOf(t *testing.T, settings string) *stack.Session {
	t.Helper()
	cfg, err := config.Parse("test.yaml", []byte("apiVersion: stackctl/v1\nkind: Stack\ndomain: cloud.example.test\n"+settings), atmosphere.Names())
	check(t, err)
	loaded, err := stack.Load(cfg, stack.Options{Sources: standins.Sources()})
	check(t, err)
	return loaded.Offline()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func objectsOf(t *testing.T, engine *stack.Session, stage string) map[string]*unstructured.Unstructured {
	t.Helper()
	rendered, err := engine.Render(t.Context(), engine.Stage(stage))
	check(t, err)
	objects := map[string]*unstructured.Unstructured{}
	for _, step := range rendered {
		for _, object := range step.Objects {
			objects[object.GetKind()+" "+object.GetName()] = object
		}
	}
	return objects
}

func TestTheWholeCatalogueRendersAndProvesWithNoSource(t *testing.T) {
	for _, settings := range []string{
		"profile: aio\nstages: {designate: {enabled: true}, ironic: {enabled: true}, keycloak: {enabled: false}}",
		"profile: ha\nnetwork: {backend: ovn, vip: 192.0.2.10, externalInterface: eth1}\nstorage: {ceph: {devices: [/dev/vdb]}}",
	} {
		engine := engineOf(t, settings)
		_, err := engine.Prove(t.Context(), engine.Names())
		check(t, err)
	}
}

func TestEveryOfferedVersionHasAStandInWithItsImage(t *testing.T) {
	for stage, deployment := range map[string]string{"orc": "orc-controller-manager", "cluster-api": "capi-controller-manager"} {
		for _, version := range atmosphere.Versions(stage) {
			engine := engineOf(t, fmt.Sprintf("profile: aio\nstages: {%s: {version: %s}}", stage, version))
			if text := fmt.Sprint(objectsOf(t, engine, stage)["Deployment "+deployment]); !strings.Contains(text, "controller:"+version) {
				t.Errorf("%s %s: %s", stage, version, text)
			}
		}
	}
}

func TestKeystonesStandInHasTheRealChartsTraps(t *testing.T) {
	objects := objectsOf(t, engineOf(t, "profile: aio\nstages: {keystone: {values: {conf: {keystone: {DEFAULT: {debug: true}}}}}}"), "keystone")

	encoded, _, _ := unstructured.NestedString(objects["Secret keystone-etc"].Object, "data", "keystone.conf")
	if text, err := base64.StdEncoding.DecodeString(encoded); err != nil || !strings.Contains(string(text), "\ndebug = true\n") {
		t.Errorf("keystone.conf is %q, %v", text, err)
	}
	for _, name := range []string{"Secret keystone-fernet-keys", "Secret keystone-credential-keys"} {
		if keys := objects[name]; keys.GetAnnotations()["helm.sh/hook"] != "pre-install" || keys.Object["data"] != nil {
			t.Errorf("%s is not an empty install hook: %v", name, keys)
		}
	}
	if hook := objects["Job keystone-db-sync"].GetAnnotations()["helm.sh/hook"]; !strings.Contains(hook, "post-install") ||
		!strings.Contains(fmt.Sprint(objects["Deployment keystone-api"]), "keystone-db-sync") {
		t.Error("the API does not wait for a Job that comes after it")
	}
}
