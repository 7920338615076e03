// Package daemon holds what the commands share. cert-manager's own commands are nested modules that
// cannot be required, so these start its packages with the arguments that its chart gives.
package daemon

import (
	"context"
	"flag"
	"time"

	"github.com/cert-manager/cert-manager/pkg/util"
	"github.com/cert-manager/cert-manager/pkg/util/feature"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

// Main parses the command line, and calls run with a context that a signal ends.
func Main(run func(context.Context) error) {
	klog.InitFlags(nil)
	pflag.CommandLine.AddGoFlagSet(flag.CommandLine)
	feature.DefaultMutableFeatureGate.AddFlag(pflag.CommandLine)
	pflag.Parse()
	ctrl.SetLogger(klog.Background())
	if err := run(ctrl.SetupSignalHandler()); err != nil {
		klog.Exit(err)
	}
}

// Elected returns a manager that holds the named lease for as long as cert-manager does by default.
func Elected(component, lease string, options ctrl.Options) (ctrl.Manager, error) {
	config, err := ctrl.GetConfig()
	if err != nil {
		return nil, err
	}
	options.LeaderElection, options.LeaderElectionID, options.LeaderElectionReleaseOnCancel = true, lease, true
	options.LeaseDuration = ptr.To(60 * time.Second)
	options.RenewDeadline = ptr.To(40 * time.Second)
	options.RetryPeriod = ptr.To(15 * time.Second)
	options.Metrics.BindAddress = "0"
	options.LivenessEndpointName = "/livez"
	manager, err := ctrl.NewManager(util.RestConfigWithUserAgent(config, component), options)
	if err != nil {
		return nil, err
	}
	return manager, manager.AddHealthzCheck("ping", healthz.Ping)
}
