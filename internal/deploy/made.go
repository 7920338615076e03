package deploy

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// made lists the data that a stage's programs make by themselves: what its record has, and what it declares now.
func (e *Engine) made(record stageRecord) []kube.Ref {
	stage := e.stages[record.Name]
	declared := slices.Clone(stage.Makes)
	for _, key := range stage.KeySecrets {
		declared = append(declared, kube.Core("Secret", key.Namespace, key.Name))
	}
	recorded := func(ref kube.Ref) bool { return slices.Contains(record.Made, ref) }
	return slices.Concat(record.Made, slices.DeleteFunc(declared, recorded))
}

func certificate(namespace, name string) kube.Ref {
	return kube.Ref{APIVersion: "cert-manager.io/v1", Kind: "Certificate", Namespace: namespace, Name: name}
}

// issuedFor finds the Secrets of the Certificates among doomed, which cert-manager gives no owner.
// With the whole kind go the Secrets whose Certificates went earlier, but only in the stages' own namespaces.
func (e *Engine) issuedFor(
	ctx context.Context, doomed manifests.Inventory, removal *Removal,
) (manifests.Inventory, error) {
	going := doomed.ByKey()
	_, wholeKind := going[kube.CRD("certificates.cert-manager.io").Key()]
	issued, err := e.find(ctx, func(secret metav1.Object) bool {
		name := secret.GetAnnotations()["cert-manager.io/certificate-name"]
		_, goes := going[certificate(secret.GetNamespace(), name).Key()]
		return goes || name != "" && wholeKind && removal.namespaces[secret.GetNamespace()]
	}, kube.Core("Secret", "", ""))
	for name := range e.stages {
		issued = issued.Without(e.keysThatStay(name, removal))
	}
	applied := func(secret manifests.Entry) bool { return e.records.ownerOf(sameObject(secret.Ref), "", "") != "" }
	return slices.DeleteFunc(issued, applied), err
}

// stageNamespaces are those of the recorded stages, without the ones that every cluster shares among its users.
func (e *Engine) stageNamespaces() map[string]bool {
	namespaces := map[string]bool{}
	for _, name := range e.records.names() {
		for _, entry := range e.records.get(name).owned() {
			namespaces[entry.Namespace] = true
		}
		for _, step := range e.stages[name].Steps {
			namespaces[step.Namespace()] = true
		}
	}
	delete(namespaces, metav1.NamespaceSystem)
	delete(namespaces, metav1.NamespaceDefault)
	return namespaces
}

// noteKeys tells what a removal of only some stages leaves of their secrets.
func (e *Engine) noteKeys(ctx context.Context, removal *Removal, keys manifests.Inventory) error {
	keys, err := manifests.Existing(ctx, e.client, keys, func(manifests.Entry, metav1.Object) bool { return true })
	removal.note("These keys stay, with the stored passwords, until the last stage's data is deleted:", keys)
	return err
}

// noteForeignSecrets lists what is left once every stage's data is gone, so that no password stays unnoticed.
func (e *Engine) noteForeignSecrets(ctx context.Context, removal *Removal) error {
	e.client.Refresh()
	left, err := e.find(ctx, func(secret metav1.Object) bool { return removal.namespaces[secret.GetNamespace()] },
		kube.Core("Secret", "", ""))
	removal.note("These Secrets belong to no stage, so they stay:", left)
	return err
}

func (r *Removal) note(heading string, entries manifests.Inventory) {
	if len(entries) == 0 {
		return
	}
	for _, entry := range entries {
		heading += "\n  " + entry.String()
	}
	r.Remains = append(r.Remains, heading)
}
