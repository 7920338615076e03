package faults

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
)

func TestControllersWriteAtTheWorstMoment(t *testing.T) {
	r := newRig(t)
	r.each("data outlives an owner that adopts it again just before it goes", readopt)
	r.each("a write between the read and the dry run is no difference", writeBeforeDryRun)
}

// before does something once, ahead of the first request that meets it.
func before(do func()) fault {
	once := sync.OnceFunc(do)
	return func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		once()
		server.ServeHTTP(w, request)
	}
}

func readopt(r rig) {
	r.chart("vault", strings.Replace(deployment("vault", "", server), "Deployment", "StatefulSet", 1))
	r.stages("", "vault")
	r.OK("up")
	uid := r.UID(kube.Ref{APIVersion: "apps/v1", Kind: "StatefulSet", Namespace: "vault", Name: "vault"})
	owner := fmt.Sprintf(`{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "vault", "uid": %q, "controller": true}`, uid)
	key := kube.Core("Secret", "vault", "key")
	r.Create("{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: vault, ownerReferences: [" + owner + "]}}")

	// As operators do, it adds itself to whatever owners there are.
	r.Inject(when(func(request *http.Request) bool { return isWrite(request) && request.Method == http.MethodDelete }, before(func() {
		secrets := r.Client.Core.CoreV1().Secrets("vault")
		secret, err := secrets.Get(r.T.Context(), "key", metav1.GetOptions{})
		r.Check(err)
		secret.OwnerReferences = append(secret.OwnerReferences, metav1.OwnerReference{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "vault", UID: types.UID(uid)})
		_, err = secrets.Update(r.T.Context(), secret, metav1.UpdateOptions{})
		r.Check(err)
	})))
	r.OK("down", "vault")
	r.Eventually("the garbage collector has dealt with the Secret", func() bool { return !strings.Contains(fmt.Sprint(r.Get(key)), uid) })
	if r.Get(key) == nil {
		r.T.Fatal("the Secret went with its owner")
	}
	r.OK("down", "vault", "--delete-data")
	if r.Get(key) != nil {
		r.T.Error("--delete-data left the Secret")
	}
}

func writeBeforeDryRun(r rig) {
	r.Write("shared/map.yaml", configMap("settings"))
	r.Config("profile: none\nstages: {shared: {manifests: ./shared, namespace: shared}}")
	r.OK("up")
	settings := kube.Core("ConfigMap", "shared", "settings")
	r.Edit(settings, `{"data": {"theirs": "1"}}`)
	r.Inject(when(func(request *http.Request) bool { return request.URL.Query().Has("dryRun") },
		before(func() { r.Edit(settings, `{"data": {"theirs": "2"}}`) })))
	r.Says(r.OK("plan", "--exit-code"), "No changes")
	if got := r.Field(settings, "data", "theirs"); got != "2" {
		r.T.Errorf("no dry run was made: the value is %v", got)
	}
}
