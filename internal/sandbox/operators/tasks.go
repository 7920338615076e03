package operators

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// task is one attempt at what a pod does before it is ready or, in a Job, before it ends.
type task struct {
	ctx   context.Context
	world *world.World
	pod   *corev1.Pod
}

// tasks are by a pattern for the program's name.
func tasks() map[string]func(task) error {
	return map[string]func(task) error{
		"cilium-operator":               registerCiliumCRDs,
		"cilium":                        needsCRD("ciliumnodes.cilium.io"),
		"cert-manager-webhook":          makeWebhookCA,
		"cert-manager-startupapicheck":  checkCertManagerAPI,
		"envoy-gateway-*certgen":        envoyCertgen,
		envoyGateway:                    needsCRD("gatewayclasses.gateway.networking.k8s.io"),
		"capo-controller-manager":       needsCRD("images.openstack.k-orc.cloud"),
		"node-feature-discovery-worker": labelFeatures,
		perconaOperator:                 makePerconaService,
		"keycloak":                      needsService("openstack", "percona-xtradb-haproxy"),
		"percona-xtradb-haproxy":        needsService("openstack", "percona-xtradb-pxc"),
		"keystone-fernet-setup":         fillKeys("keystone-fernet-keys"),
		"keystone-credential-setup":     fillKeys("keystone-credential-keys"),
		"*-storage-init":                makeKeyrings,
	}
}

// Work does a pod's task, if it has one. An error says what the pod still waits for.
func Work(ctx context.Context, w *world.World, pod *corev1.Pod) error {
	t := task{ctx, w, pod}
	args := pod.Spec.Containers[0].Args
	if t.argument("secret-name") != "" && slices.Contains([]string{"create", "patch"}, args[0]) {
		return webhookCertgen(t)
	}
	for pattern, do := range tasks() {
		if matched, _ := path.Match(pattern, world.Program(pod)); matched {
			return do(t)
		}
	}
	return nil
}

func (t task) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: t.pod.Namespace, Name: name}
}

func (t task) keepSecret(secret *corev1.Secret) error { return keepSecret(t.ctx, t.world, nil, secret) }

func needsCRD(name string) func(task) error {
	return func(t task) error {
		if t.world.CRDs.Get(nil, "", name) == nil {
			return fmt.Errorf("waiting for CRD %s", name)
		}
		return nil
	}
}

// needsService holds a pod back while a Service exists and has no endpoint.
// Without the Service, the server is elsewhere.
func needsService(namespace, name string) func(task) error {
	return func(t task) error {
		if t.world.Services.Get(nil, namespace, name) != nil && len(t.world.ReadyEndpoints(nil, namespace, name)) == 0 {
			return fmt.Errorf("cannot connect to %s.%s: connection refused", name, namespace)
		}
		return nil
	}
}

func registerCiliumCRDs(t task) error {
	for _, kind := range []struct{ name, plural, scope, version string }{
		{"CiliumEndpoint", "ciliumendpoints", "Namespaced", "v2"},
		{"CiliumIdentity", "ciliumidentities", "Cluster", "v2"},
		{"CiliumNetworkPolicy", "ciliumnetworkpolicies", "Namespaced", "v2"},
		{"CiliumClusterwideNetworkPolicy", "ciliumclusterwidenetworkpolicies", "Cluster", "v2"},
		{"CiliumNode", "ciliumnodes", "Cluster", "v2"},
		{"CiliumNodeConfig", "ciliumnodeconfigs", "Namespaced", "v2alpha1"},
	} {
		crd := &unstructured.Unstructured{Object: fields{
			"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
			"metadata": fields{"name": kind.plural + ".cilium.io"},
			"spec": fields{
				"group": "cilium.io", "scope": kind.scope, "names": fields{"kind": kind.name, "plural": kind.plural},
				"versions": []any{fields{
					"name": kind.version, "served": true, "storage": true,
					"schema": fields{"openAPIV3Schema": fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
				}},
			},
		}}
		crds := t.world.Dynamic.Resource(world.CRDResource())
		if err := created(crds.Create(t.ctx, crd, metav1.CreateOptions{})); err != nil {
			return err
		}
	}
	return nil
}

// makePerconaService makes the Service of the operator's webhook.
// Confined to a namespace, it cannot register the webhook.
func makePerconaService(t task) error {
	service := &corev1.Service{ObjectMeta: t.meta("percona-xtradb-cluster-operator"), Spec: corev1.ServiceSpec{
		Selector: t.pod.Labels, Ports: []corev1.ServicePort{{Port: 443, TargetPort: intstr.FromInt32(9443)}},
	}}
	return created(t.world.Core.CoreV1().Services(t.pod.Namespace).Create(t.ctx, service, metav1.CreateOptions{}))
}

// labelFeatures calls every simulated node a virtual machine.
func labelFeatures(t task) error {
	const patch = `{"metadata":{"labels":{"feature.node.kubernetes.io/cpu-cpuid.HYPERVISOR":"true"}}}`
	nodes := t.world.Core.CoreV1().Nodes()
	_, err := nodes.Patch(t.ctx, t.pod.Spec.NodeName, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	return err
}

// fillKeys gives one of Keystone's key Secrets its first keys, and leaves a filled one alone.
func fillKeys(name string) func(task) error {
	return func(t task) error {
		secrets := t.world.Core.CoreV1().Secrets(t.pod.Namespace)
		secret, err := secrets.Get(t.ctx, name, metav1.GetOptions{})
		if err != nil || len(secret.Data) > 0 {
			return err
		}
		secret.StringData = map[string]string{
			"0": base64.URLEncoding.EncodeToString(random(32)),
			"1": base64.URLEncoding.EncodeToString(random(32)),
		}
		_, err = secrets.Update(t.ctx, secret, metav1.UpdateOptions{})
		return err
	}
}

// makeKeyrings stores the Ceph user of each RBD backend that a storage-init Job sets up.
func makeKeyrings(t task) error {
	for _, container := range t.pod.Spec.Containers {
		name, backend := world.Env(&container, "RBD_POOL_SECRET"), strings.ToLower(world.Env(&container, "STORAGE_BACKEND"))
		if name == "" || !strings.Contains(backend, "rbd") && !strings.Contains(backend, "ceph") {
			continue
		}
		keyring := &corev1.Secret{
			ObjectMeta: t.meta(name), Type: "kubernetes.io/rbd", StringData: map[string]string{"key": cephKey()},
		}
		if err := t.keepSecret(keyring); err != nil {
			return err
		}
	}
	return nil
}

func random(size int) []byte {
	bytes := make([]byte, size)
	_, _ = rand.Read(bytes)
	return bytes
}
