package sandbox_test

import (
	"fmt"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
)

func TestSimulation(t *testing.T) {
	t.Parallel()
	s := sandboxtest.Start(t, sandbox.Options{})
	if !t.Run("a pod needs a network plugin", func(t *testing.T) { podNeedsNetwork(newSpace(t, s, "network")) }) {
		return
	}
	// The cases mostly wait, so they all run at once, however few cores there are.
	var cases sync.WaitGroup
	for _, test := range []struct {
		name, namespace string
		run             func(space)
	}{
		{"a pod needs what it mounts and reads", "mounts", podNeedsItsSecrets},
		{"a pod needs its entrypoint dependencies", "entrypoint", podNeedsItsDependencies},
		{"a claim needs its provisioner", "claims", claimNeedsProvisioner},
		{"faults show as on a real node", "faults", faultsShow},
		{"a webhook answers only while its pod is ready and trusted", "webhook", webhookNeedsPodAndCA},
		{"a webhook with no certificate of its own is trusted", "own-ca", webhookRegistersOwnCA},
		{"an operator keeps a Secret that exists", "rabbit", rabbitMQKeepsItsUser},
		{"a finalizer is removed only by a running controller", "orc", finalizerNeedsController},
		{"the APIs remember what they are told", "openstack", apisRememberWhatTheyAreTold},
		{"an exec is recorded", "exec", execIsRecorded},
	} {
		cases.Go(func() { t.Run(test.name, func(t *testing.T) { test.run(newSpace(t, s, test.namespace)) }) })
	}
	cases.Wait()
	t.Run("the simulation outlasts a restart of the API server", func(t *testing.T) {
		check(t, s.RestartAPIServer(t.Context(), 0))
		c := space{t, s, kubernetes.NewForConfigOrDie(s.Config), "exec"}
		c.run("after-restart")
	})
}

func podNeedsNetwork(c space) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {%s, containers: [{name: main, image: app}]}}`
	c.apply(pod, "plain", "hostNetwork: false")
	c.apply(pod, "tolerant", "tolerations: [{operator: Exists}]")
	c.podShows("plain", "untolerated taint")
	c.podShows("tolerant", "network is not ready")
	c.apply(pod, "cni", "hostNetwork: true, tolerations: [{operator: Exists}]")
	c.podShows("plain", "ready: true")
	c.podShows("tolerant", "ready: true")
}

func podNeedsItsSecrets(c space) {
	c.apply(`{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {volumes: [{name: etc, secret: {secretName: etc}}],
		containers: [{name: main, image: app, env: [{name: A, valueFrom: {secretKeyRef: {name: etc, key: password}}}]}]}}`)
	c.podShows("app", `secret "etc" not found`)
	c.apply(`{apiVersion: v1, kind: Secret, metadata: {name: etc}}`)
	c.podShows("app", "couldn't find key password")
	c.apply(`{apiVersion: v1, kind: Secret, metadata: {name: etc}, stringData: {password: x}}`)
	c.podShows("app", "ready: true")
}

func podNeedsItsDependencies(c space) {
	c.apply(`{apiVersion: v1, kind: Pod, metadata: {name: api}, spec: {containers: [{name: main, image: app}], initContainers: [{name: init, image: entrypoint, env: [
		{name: DEPENDENCY_JOBS, value: db-sync}, {name: DEPENDENCY_SERVICE, value: "entrypoint:db"},
		{name: DEPENDENCY_POD_JSON, value: '[{"labels":{"app":"agent"},"requireSameNode":true}]'}]}]}}`)
	c.logShows("api", "init", "Service db has no endpoints")
	c.expose("db", 3306)
	c.run("db")
	c.apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: db-sync}, spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: main, image: app}]}}}}`)
	c.logShows("api", "init", "Dependency Job db-sync in namespace entrypoint is resolved")
	c.podShows("api", "containers with incomplete status: [init]")
	c.run("agent")
	c.podShows("api", "phase: Running")
}

func claimNeedsProvisioner(c space) {
	c.apply(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: cluster.local/local-path-provisioner}`)
	c.apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	c.shows("v1", "PersistentVolumeClaim", "data", "storage-provisioner")
	c.run("bystander")
	c.shows("v1", "PersistentVolumeClaim", "data", "phase: Pending")
	c.run("local-path-provisioner")
	c.shows("v1", "PersistentVolumeClaim", "data", "phase: Bound")
}

func faultsShow(c space) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {%s}}, spec: {restartPolicy: %s, containers: [{name: main, image: %q}]}}`
	faults := []struct{ name, annotation, restart, image, shows string }{
		{"invalid", "", "Always", "Not/Valid::", "InvalidImageName"},
		{"absent", "", "Always", "registry.example.test/missing:1", "not found"},
		{"limited", "", "Always", "registry.example.test/rate-limited:1", "ready: true"},
		{"recovers", `sandbox.stackctl/crashes: "2"`, "Always", "app", "ready: true restartCount: 2"},
		{"fails", `sandbox.stackctl/fail: no such table`, "Never", "app", "phase: Failed"},
		{"held", `sandbox.stackctl/hold: go`, "Never", "app", "phase: Running"},
	}
	for _, f := range faults {
		c.apply(pod, f.name, f.annotation, f.restart, f.image)
	}
	for _, f := range faults {
		c.podShows(f.name, f.shows)
	}
	c.logShows("fails", "main", "no such table")
	c.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: go}}`)
	c.podShows("held", "phase: Succeeded")
}

// Both take a namespace and annotations.
const (
	guarded              = `{apiVersion: v1, kind: ConfigMap, metadata: {name: guarded, labels: {guarded: %s}, annotations: {%s}}}`
	webhookConfiguration = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %s, annotations: {%s}},
		webhooks: [{name: hook.example.test, sideEffects: None, admissionReviewVersions: [v1], objectSelector: {matchLabels: {guarded: %[1]s}},
		clientConfig: {service: {namespace: %[1]s, name: hook}}, rules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}]}]}`
)

func webhookNeedsPodAndCA(c space) {
	const server = `{apiVersion: v1, kind: Pod, metadata: {name: hook, labels: {app: hook}, annotations: {%s}},
		spec: {volumes: [{name: tls, secret: {secretName: hook-tls}}], containers: [{name: main, image: app}]}}`
	refused := func(annotations, reason string) {
		c.eventually("a write fails with "+reason, func() error { return contains(fmt.Sprint(c.try(guarded, c.namespace, annotations)), reason, nil) })
	}
	c.define("cert-manager.io", "v1", "Issuer")
	c.define("cert-manager.io", "v1", "Certificate")
	c.apply(`{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: own}, spec: {selfSigned: {}}}`)
	c.apply(`{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: hook}, spec: {secretName: hook-tls, dnsNames: [hook.webhook.svc], issuerRef: {name: own}}}`)
	c.apply(webhookConfiguration, c.namespace, "cert-manager.io/inject-ca-from: webhook/hook")
	c.expose("hook", 443)
	c.apply(server, "")
	refused("", "connection refused")
	c.run("cert-manager")
	refused("", "unknown authority")
	c.run("cert-manager-cainjector")
	c.apply(guarded, c.namespace, "")
	refused("sandbox.stackctl/deny: not today", "denied the request: not today")
	c.apply(server, "sandbox.stackctl/hold: never")
	refused("", "connection refused")
	if len(sandboxtest.Audit(c.T, c.sandbox.AuditLog).Where(sandboxtest.Request.MetDeadWebhook)) == 0 {
		c.Error("the audit log shows no dead webhook")
	}
}

func webhookRegistersOwnCA(c space) {
	c.apply(webhookConfiguration, c.namespace, "")
	c.expose("hook", 443)
	c.run("hook")
	c.shows("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", c.namespace, "caBundle")
	c.eventually("the webhook denies", func() error {
		return contains(fmt.Sprint(c.try(guarded, c.namespace, "sandbox.stackctl/deny: refused")), "denied the request", nil)
	})
}

func rabbitMQKeepsItsUser(c space) {
	c.define("rabbitmq.com", "v1beta1", "RabbitmqCluster")
	c.apply(`{apiVersion: v1, kind: Secret, metadata: {name: bus-default-user, labels: {app.kubernetes.io/part-of: rabbitmq}}, data: {password: a2VwdA==}}`)
	c.apply(`{apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: bus}, spec: {persistence: {storage: "0"}}}`)
	c.run("rabbitmq-cluster-operator")
	c.shows("rabbitmq.com/v1beta1", "RabbitmqCluster", "bus", `status: "True" type: ClusterAvailable`)
	c.shows("v1", "Secret", "bus-default-user", "password: a2VwdA==")
	c.shows("v1", "Secret", "bus-default-user", "kind: RabbitmqCluster")
}

func finalizerNeedsController(c space) {
	const apiVersion = "openstack.k-orc.cloud/v1alpha1"
	c.define("openstack.k-orc.cloud", "v1alpha1", "Image")
	c.apply(`{apiVersion: %s, kind: Image, metadata: {name: cirros}}`, apiVersion)
	c.run("orc-controller-manager")
	c.shows(apiVersion, "Image", "cirros", "type: Available")
	remove := func(apiVersion, kind, name string) func() error {
		client, _ := c.object(`{apiVersion: %s, kind: %s}`, apiVersion, kind)
		check(c.T, client.Delete(c.Context(), name, metav1.DeleteOptions{}))
		return func() error {
			if _, err := client.Get(c.Context(), name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
				return fmt.Errorf("%s remains (%v)", name, err)
			}
			return nil
		}
	}
	c.eventually("the controller is gone", remove("v1", "Pod", "orc-controller-manager"))
	gone := remove(apiVersion, "Image", "cirros")
	c.run("bystander")
	c.shows(apiVersion, "Image", "cirros", "deletionTimestamp")
	c.run("orc-controller-manager")
	c.eventually("the image is gone", gone)
}
