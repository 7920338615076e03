// Command cert-manager-startupapicheck repeats cert-manager's check of its API until it passes.
package main

import (
	"context"
	"time"

	"github.com/cert-manager/cert-manager/pkg/util/cmapichecker"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	timeout := pflag.Duration("wait", time.Minute, "how long to try")
	pflag.BoolP("verbose", "v", true, "unused")
	pflag.Parse()
	ctrl.SetLogger(klog.Background())
	if err := check(ctrl.SetupSignalHandler(), *timeout); err != nil {
		klog.Exit(err)
	}
}

func check(ctx context.Context, timeout time.Duration) error {
	checker, err := cmapichecker.New(ctrl.GetConfigOrDie(), runtime.NewScheme(), "cert-manager")
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 5*time.Second, timeout, true, func(ctx context.Context) (bool, error) {
		err := checker.Check(ctx)
		if err != nil {
			klog.Info(err)
		}
		return err == nil, nil
	})
}
