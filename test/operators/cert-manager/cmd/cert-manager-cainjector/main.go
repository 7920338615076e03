// Command cert-manager-cainjector runs cert-manager's four injectors.
package main

import (
	"context"

	certificates "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/cert-manager/cert-manager/pkg/controller/cainjector"
	"github.com/spf13/pflag"
	definitions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	services "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/stackctl/stackctl/test/operators/cert-manager/internal/daemon"
)

func main() {
	options := ctrl.Options{Scheme: scheme.Scheme}
	pflag.StringVar(&options.LeaderElectionNamespace, "leader-election-namespace", "kube-system", "where the lease is")
	daemon.Main(func(ctx context.Context) error { return run(ctx, options) })
}

func run(ctx context.Context, options ctrl.Options) error {
	kinds := runtime.NewSchemeBuilder(certificates.AddToScheme, definitions.AddToScheme, services.AddToScheme)
	if err := kinds.AddToScheme(options.Scheme); err != nil {
		return err
	}
	manager, err := daemon.Elected("cainjector", "cert-manager-cainjector-leader-election", options)
	if err != nil {
		return err
	}
	err = cainjector.RegisterAllInjectors(ctx, manager, cainjector.SetupOptions{
		EnableCertificatesDataSource: true,
		EnabledReconcilersFor: map[string]bool{
			cainjector.MutatingWebhookConfigurationName:   true,
			cainjector.ValidatingWebhookConfigurationName: true,
			cainjector.APIServiceName:                     true,
			cainjector.CustomResourceDefinitionName:       true,
		},
	})
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}
