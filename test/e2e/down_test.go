package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

const (
	slowFinalizer = `{"metadata":{"finalizers":["example.test/slow"]}}`
	noFinalizer   = `{"metadata":{"finalizers":null}}`
)

// slowToEnd keeps a workload's pod from ending, as a long shutdown does, until it is released.
func slowToEnd(site *harness.Site, namespace, workload string) kube.Ref {
	site.T.Helper()
	pods, err := site.Client.Core.CoreV1().Pods(namespace).List(site.T.Context(), metav1.ListOptions{})
	site.Check(err)
	for _, pod := range pods.Items {
		if ref := kube.Core("Pod", namespace, pod.Name); strings.HasPrefix(pod.Name, workload+"-") {
			site.Edit(ref, slowFinalizer)
			return ref
		}
	}
	site.T.Fatalf("%s has no pod", workload)
	return kube.Ref{}
}

func secretsIn(site *harness.Site, namespace string) (names []string) {
	site.T.Helper()
	secrets, err := site.Client.Core.CoreV1().Secrets(namespace).List(site.T.Context(), metav1.ListOptions{})
	site.Check(err)
	for _, secret := range secrets.Items {
		names = append(names, secret.Namespace+"/"+secret.Name)
	}
	return names
}

const managerObjects = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: manager}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager}
spec:
  selector: {matchLabels: {app: manager}}
  template: {metadata: {labels: {app: manager}}, spec: {serviceAccountName: manager, containers: [{name: a, image: a}]}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: whole}
subjects: [{kind: ServiceAccount, name: manager, namespace: default}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: part, labels: {part-of: whole}}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: whole}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: whole}}]}
`

const attachedVolume = `
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  claimRef: {namespace: default, name: theirs}
  csi: {driver: disks.example.test, volumeHandle: disk}
---
apiVersion: v1
kind: Pod
metadata: {name: tenant, namespace: default}
spec: {containers: [{name: a, image: a}], volumes: [{name: disk, persistentVolumeClaim: {claimName: theirs}}]}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: disk}
spec: {attacher: disks.example.test, nodeName: node-1, source: {persistentVolumeName: disk}}
`

func TestDownTakesNothingFromUnderAPod(t *testing.T) {
	rbac := func(kind, name string) kube.Ref {
		return kube.Ref{APIVersion: "rbac.authorization.k8s.io/v1", Kind: kind, Name: name}
	}
	storage := func(kind, name string) kube.Ref {
		return kube.Ref{APIVersion: "storage.k8s.io/v1", Kind: kind, Name: name}
	}
	manager, driver := apps("Deployment", "default", "manager"), storage("CSIDriver", "disks.example.test")
	story(newSite(t, working), step{"reinstall starts no pod beside the old one", func(site *harness.Site) {
		site.Write("manager/all.yaml", managerObjects)
		site.Write("driver/all.yaml",
			"{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: "+driver.Name+"}, spec: {}}")
		ownStages(site, "  driver: {manifests: ./driver}\n  manager: {manifests: ./manager, needs: [driver]}")
		site.OK("up")
		pod := slowToEnd(site, "default", "manager")
		var ended time.Time
		created := site.Writes(func() {
			reinstall := site.Start("reinstall", "manager")
			site.Eventually("the old pod is ending", func() bool { return site.Get(pod).GetDeletionTimestamp() != nil })
			exists(site, false, manager)
			ended = time.Now()
			site.Edit(pod, noFinalizer)
			equal(site, "the exit code", reinstall.Wait().Code, 0)
		}).Where(func(r sandboxtest.Request) bool { return r.Resource == "deployments" && r.Verb == "patch" })
		equal(site, "whether the new Deployment came after", created[0].Time.After(ended), true)
	}}, step{"nor does any command that follows a stopped reinstall", func(site *harness.Site) {
		pod := slowToEnd(site, "default", "manager")
		for _, command := range []string{"reinstall manager", "reinstall manager", "up"} {
			site.Stalls(command, "pod "+pod.Name+" has not ended")
			exists(site, false, manager)
		}
		site.Edit(pod, noFinalizer)
		site.OK("up")
	}}, step{"pods that were left running on purpose are not waited for", func(site *harness.Site) {
		orphan := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}
		site.Check(site.Client.Core.AppsV1().Deployments("default").Delete(site.T.Context(), manager.Name, orphan))
		site.Eventually("the Deployment is gone", func() bool { return site.Get(manager) == nil })
		site.OK("up", "--timeout=30s")
	}}, step{"a pod keeps its rights until it has ended, also when down is run again", func(site *harness.Site) {
		pod := slowToEnd(site, "default", "manager")
		for range 2 {
			site.Stalls("down", "pod "+pod.Name+" has not ended")
		}
		exists(site, true, rbac("ClusterRoleBinding", "manager"), driver)
		exists(site, true, kube.Core("ServiceAccount", "default", "manager"))
		site.Edit(pod, noFinalizer)
	}}, step{"an aggregated role is gone before its members are touched", func(site *harness.Site) {
		writes := site.Writes(func() { site.OK("down", "manager") })
		roles := writes.Where(func(r sandboxtest.Request) bool { return r.Resource == "clusterroles" })
		equal(site, "the first role to go", roles[0].Name, "whole")
		equal(site, "whether the deletions overlap", roles[1].Time.Before(roles[0].Done), false)
	}}, step{"up takes back the husk of an aggregated role, but no one's own role", func(site *harness.Site) {
		const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: whole}"
		site.Create(role + `, rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}]}`)
		site.Says(site.Fails("up"), "ClusterRole whole", "--adopt")
		site.Delete(rbac("ClusterRole", "whole"))
		site.Create(role + "}")
		site.OK("up")
		settled(site)
	}}, step{"a storage driver stays until its volumes are detached", func(site *harness.Site) {
		site.Create(attachedVolume)
		site.WritesNothing(func() { site.Says(site.Fails("down"), "pod default/tenant", driver.String()) })
		site.Delete(kube.Core("Pod", "default", "tenant"))
		site.Stalls("down", "volume disk is still attached to node node-1")
		exists(site, true, driver)
	}}, step{"a dead node is not waited for", func(site *harness.Site) {
		site.Edit(kube.Core("Node", "", "node-1"),
			`{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`, "status")
		site.Says(site.OK("down"), "node node-1 is unreachable")
		exists(site, false, driver)
	}})
}

// cloudRemoval goes on from a whole cloud.
func cloudRemoval() []step {
	credentials := kube.Core("Secret", "orc-system", "clouds")
	return []step{{"down with the data deletes or lists every Secret, and tells of the guests", func(site *harness.Site) {
		site.Create("{apiVersion: v1, kind: Secret, metadata: {name: theirs, namespace: openstack}}")
		useORC(site, credentials)
		before := slices.Concat(secretsIn(site, "openstack"), secretsIn(site, "cert-manager"))
		var result harness.Result
		writes := site.Writes(func() { result = site.OK("down", "--delete-data") })
		for _, name := range before {
			if !strings.Contains(name, "sh.helm.release") {
				site.Says(harness.Result{Stdout: result.Text()}, "Secret "+name+"\n")
			}
		}
		equal(site, "the Secrets that are left", fmt.Sprint(secretsIn(site, "")), "[openstack/theirs orc-system/clouds]")
		site.Says(result, "someone else's:\n  Namespace orc-system\n", "  Secret openstack/theirs\n", "Nova's guests", "/var/lib/nova")

		deletion := func(name string) int {
			return slices.IndexFunc(writes, func(r sandboxtest.Request) bool { return r.Verb == "delete" && r.Name == name })
		}
		equal(site, "whether Neutron outlasted ORC", deletion("orc-controller-manager") < deletion("neutron-server"), true)
	}}}
}

// useORC makes a Network, for which ORC puts a finalizer on the credentials.
func useORC(site *harness.Site, credentials kube.Ref) {
	site.T.Helper()
	site.Create(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}}", credentials.Name, credentials.Namespace))
	site.Create(orcNetwork("guarded", credentials))
	site.Eventually("ORC guards the credentials", func() bool { return len(site.Get(credentials).GetFinalizers()) > 0 })
}

func orcNetwork(name string, credentials kube.Ref) string {
	return fmt.Sprintf(`{apiVersion: openstack.k-orc.cloud/v1alpha1, kind: Network, metadata: {name: %s, namespace: %s},
  spec: {cloudCredentialsRef: {cloudName: openstack, secretName: %s}, resource: {description: %[1]s}}}`,
		name, credentials.Namespace, credentials.Name)
}
