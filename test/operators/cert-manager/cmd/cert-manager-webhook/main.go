// Command cert-manager-webhook runs cert-manager's whole webhook. Its admission code is internal, and the
// one exported way to it is a helper for tests, so this program runs as a single test that a signal ends.
package main

import (
	"cmp"
	"os"
	"regexp"
	"testing"

	"github.com/cert-manager/cert-manager/pkg/util/feature"
	"github.com/cert-manager/cert-manager/pkg/webhook/options"
	"github.com/cert-manager/cert-manager/pkg/webhook/server"
	webhook "github.com/cert-manager/cert-manager/test/webhook"
	"github.com/spf13/pflag"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	args := os.Args[1:]
	os.Args = []string{os.Args[0], "-test.v"} // without it, the log would be held back until the end
	tests := []testing.InternalTest{{Name: "webhook", F: func(t *testing.T) { serve(t, args) }}}
	testing.Main(regexp.MatchString, tests, nil, nil)
}

func serve(t *testing.T, args []string) {
	config, err := options.NewWebhookConfiguration()
	if err != nil {
		t.Fatal(err)
	}
	options.AddConfigFlags(pflag.CommandLine, config)
	if err := pflag.CommandLine.Parse(args); err != nil {
		t.Fatal(err)
	}
	if err := feature.DefaultMutableFeatureGate.SetFromMap(config.FeatureGates); err != nil {
		t.Fatal(err)
	}
	// The helper makes a temporary folder, and the pod's root is read-only.
	t.Setenv("TMPDIR", cmp.Or(os.Getenv("TMPDIR"), "/dev/shm"))
	ctx := ctrl.SetupSignalHandler()
	// Left alone, the helper would choose free ports.
	_, stop := webhook.StartWebhookServer(t, ctx, args, func(s *server.Server) {
		s.ListenAddr, s.HealthzAddr = config.SecurePort, &config.HealthzPort
	})
	<-ctx.Done()
	stop()
}
