package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func TestControlPlane(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), strings.Repeat("long, odd #name", 10))
	s := sandboxtest.Start(t, sandbox.Options{Dir: dir, Bare: true})
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig)
	check(t, err)
	config.UserAgent = "stackctl/test"
	client := kubernetes.NewForConfigOrDie(config)
	configMaps := client.CoreV1().ConfigMaps("default")

	t.Run("the audit log tells writes from dry runs", func(t *testing.T) {
		for _, dryRun := range [][]string{{metav1.DryRunAll}, nil} {
			_, err := configMaps.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "kept"}}, metav1.CreateOptions{DryRun: dryRun})
			check(t, err)
		}
		all := sandboxtest.Audit(t, s.AuditLog)
		if writes := all.Where(sandboxtest.Request.Ours).Where(sandboxtest.Request.IsWrite); len(all) != 2 || len(writes) != 1 || writes[0].Name != "kept" {
			t.Fatalf("logged %v, of which writes: %v", all, writes)
		}
	})
	t.Run("the port demands credentials", func(t *testing.T) {
		_, err := kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(config)).Discovery().ServerVersion()
		if !apierrors.IsUnauthorized(err) {
			t.Fatalf("an anonymous request got %v", err)
		}
	})
	t.Run("a second sandbox is refused the directory", func(t *testing.T) {
		_, err := sandbox.Start(t.Context(), sandbox.Options{Dir: dir, Bare: true})
		wantError(t, err, "already running")
	})
	t.Run("a restart keeps the address and the data", func(t *testing.T) {
		check(t, s.RestartAPIServer(t.Context(), 0))
		_, err := configMaps.Get(t.Context(), "kept", metav1.GetOptions{})
		check(t, err)
	})
	t.Run("any user recognises it, by the marker alone", func(t *testing.T) {
		limited := rest.CopyConfig(config)
		limited.Impersonate.UserName = "visitor"
		recognise := func() bool {
			found, err := sandbox.Recognise(t.Context(), kubernetes.NewForConfigOrDie(limited))
			check(t, err)
			return found
		}
		if !recognise() {
			t.Fatal("not recognised")
		}
		check(t, client.CoreV1().ConfigMaps("kube-public").Delete(t.Context(), "stackctl-sandbox", metav1.DeleteOptions{}))
		if recognise() {
			t.Fatal("recognised without the marker")
		}
	})
}

func TestStartRefusesBadOptions(t *testing.T) {
	foreign := t.TempDir()
	check(t, os.WriteFile(filepath.Join(foreign, "kubeconfig"), []byte("mine"), 0o600))
	for want, options := range map[string]sandbox.Options{
		"needs a directory":    {},
		"nodes, not -1":        {Dir: t.TempDir(), Nodes: -1},
		"pace is between":      {Dir: t.TempDir(), Pace: -1},
		"would be overwritten": {Dir: foreign},
	} {
		_, err := sandbox.Start(t.Context(), options)
		wantError(t, err, want)
	}
}
