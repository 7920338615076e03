package atmosphere

import (
	"context"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	poll "k8s.io/apimachinery/pkg/util/wait"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

func TestFeatureFlagsAreEnabledOnlyBeforeARunningBrokersImageChanges(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	box := sandboxtest.Start(t, sandbox.Options{CNI: true})
	client, err := kube.New(box.Config)
	must(err)
	_, err = client.Core.CoreV1().Namespaces().Create(t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: openStackNamespace}}, metav1.CreateOptions{})
	must(err)
	pods := client.Core.CoreV1().Pods(openStackNamespace)
	for name, nodes := range map[string]map[string]string{"running": nil, "pending": {"no-such": "node"}} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{
			NodeSelector: nodes, Containers: []corev1.Container{{Name: "rabbitmq", Image: "rabbitmq:4.0"}},
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		}}
		// The namespace's service account comes a moment after it.
		must(poll.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			_, err := pods.Create(ctx, pod, metav1.CreateOptions{})
			return err == nil, nil
		}))
	}
	must(poll.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		pod, err := pods.Get(ctx, "running", metav1.GetOptions{})
		return err == nil && wait.PodReady(pod), err
	}))

	var said string
	say := func(message string) { said = message }
	env := &spec.Env{Cluster: client, Notice: say, Progress: say}
	for _, test := range []struct{ pod, image, says string }{
		{"absent", "rabbitmq:4.1", ""},
		{"running", "rabbitmq:4.0", ""},
		{"pending", "rabbitmq:4.1", "pod pending is not ready"},
		{"running", "rabbitmq:4.1", "enabling"},
	} {
		said = ""
		must(enableFeatureFlags(t.Context(), env, test.pod, test.image))
		if !strings.HasPrefix(said, test.says) || (said == "") != (test.says == "") {
			t.Errorf("for pod %s and %s it said %q", test.pod, test.image, said)
		}
	}
	commands := sandboxtest.Audit(t, box.AuditLog).Where(func(r sandboxtest.Request) bool { return r.Subresource == "exec" })
	if len(commands) != 1 || !strings.Contains(commands[0].URI, "command=rabbitmqctl&command=enable_feature_flag&command=all") {
		t.Errorf("the commands were %v", commands)
	}
}
