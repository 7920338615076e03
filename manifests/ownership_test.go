package manifests

import (
	"testing"

	"github.com/stackctl/stackctl/kube"
)

func one(t *testing.T, text string) Object {
	t.Helper()
	objects, err := Decode([]byte(text))
	if err != nil || len(objects) != 1 {
		t.Fatalf("%s: %d objects, %v", text, len(objects), err)
	}
	return objects[0]
}

func TestTheLiveObjectShowsWhoseItIs(t *testing.T) {
	const (
		byUs     = "managedFields: [{manager: stackctl}]"
		byHelm   = "managedFields: [{manager: helm}]"
		released = "annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: a}"
	)
	for name, c := range map[string]struct {
		kind, metadata, release string
		hook, owned             bool
	}{
		"the one that was written":       {kind: "ConfigMap", metadata: "uid: seen", owned: true},
		"another of that name":           {kind: "ConfigMap", metadata: "uid: other"},
		"one that a killed run wrote":    {kind: "ConfigMap", metadata: "uid: other, " + byUs, owned: true},
		"one that helm made again":       {kind: "ConfigMap", metadata: "uid: other, " + released, release: "a/shop", owned: true},
		"one that another release took":  {kind: "ConfigMap", metadata: "uid: seen, " + released, release: "a/till"},
		"manifests that helm took":       {kind: "ConfigMap", metadata: "uid: seen, " + released + ", " + byHelm},
		"a hook that helm ran":           {kind: "Pod", metadata: "uid: other, annotations: {helm.sh/hook: x}", hook: true, owned: true},
		"someone's pod of a hook's name": {kind: "Pod", metadata: "uid: other", hook: true},
		"a namespace that was found":     {kind: "Namespace", metadata: "uid: seen"},
		"a namespace that was labelled":  {kind: "Namespace", metadata: "uid: seen, managedFields: [{manager: stackctl-keeper}]"},
		"a namespace that was made":      {kind: "Namespace", metadata: "uid: seen, " + byUs, owned: true},
	} {
		live := one(t, "{apiVersion: v1, kind: "+c.kind+", metadata: {name: b, "+c.metadata+"}}")
		entry := Named(kube.RefOf(live))
		entry.UID, entry.Release, entry.Hook = "seen", c.release, c.hook
		if entry.Owns(live) != c.owned {
			t.Errorf("%s: owned is %t", name, !c.owned)
		}
	}
}

func TestWhatIsData(t *testing.T) {
	for text, want := range map[string]bool{
		"kind: PersistentVolumeClaim, metadata: {name: a}":                                 true,
		"kind: Namespace, metadata: {name: a}":                                             true,
		"kind: Secret, metadata: {name: db-credentials}":                                   true,
		"kind: Secret, metadata: {name: settings-5f7h2bk4gt}":                              false,
		"kind: ConfigMap, metadata: {name: a}":                                             false,
		"kind: Service, metadata: {name: a, annotations: {helm.sh/resource-policy: keep}}": true,
	} {
		if object := one(t, "{apiVersion: v1, "+text+"}"); IsData(kube.RefOf(object), object) != want {
			t.Errorf("%s: data is %t", text, !want)
		}
	}
}

func TestWhatMustGoBeforeItsSuccessorComes(t *testing.T) {
	service := func(spec string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {" + spec + "}}"
	}
	agent := func(pod string) string {
		return "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {template: {spec: {" + pod + "}}}}"
	}
	ingress := func(host string) string {
		return "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, " +
			"spec: {rules: [{host: " + host + ", http: {paths: [{path: /}]}}]}}"
	}
	for _, c := range []struct {
		old, wanted string
		inTheWay    bool
	}{
		{service("ports: [{nodePort: 30080}]"), service("ports: [{nodePort: 30080}]"), true},
		{service("ports: [{nodePort: 30080}]"), service("ports: [{port: 80}]"), false},
		{service("clusterIP: 10.0.0.9"), service("clusterIP: 10.0.0.9"), true},
		{service("clusterIP: None"), service("clusterIP: None"), false},
		{ingress("a.test"), ingress("a.test"), true},
		{ingress("a.test"), ingress("b.test"), false},
		{agent("hostNetwork: true, containers: [{name: a}]"), agent("hostNetwork: true, containers: [{name: a}]"), true},
		{agent("containers: [{ports: [{hostPort: 53}]}]"), agent("containers: [{ports: [{hostPort: 53}]}]"), true},
		{agent("containers: [{ports: [{containerPort: 53}]}]"), agent("containers: [{ports: [{containerPort: 53}]}]"), false},
		{agent("volumes: [{persistentVolumeClaim: {claimName: d}}]"), agent("volumes: [{persistentVolumeClaim: {claimName: d}}]"), true},
	} {
		if InTheWay(one(t, c.old), []Object{one(t, c.wanted)}) != c.inTheWay {
			t.Errorf("%s before %s: in the way is %t", c.old, c.wanted, !c.inTheWay)
		}
	}
}
