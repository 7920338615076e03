// Command kube-vip stands in for the real one, which the guest cannot download. Like it, it holds
// the address only while the mounted kubeconfig lets it hold the Lease at its own node's API server.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

func main() {
	settings := must(clientcmd.BuildConfigFromFlags("https://kubernetes:"+os.Getenv("port"), "/etc/kubernetes/admin.conf"))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: os.Getenv("cp_namespace"), Name: os.Getenv("vip_leasename")},
			Client:     must(coordination.NewForConfig(settings)),
			LockConfig: resourcelock.ResourceLockConfig{Identity: must(os.Hostname())},
		},
		ReleaseOnCancel: true,
		LeaseDuration:   seconds("vip_leaseduration"),
		RenewDeadline:   seconds("vip_renewdeadline"),
		RetryPeriod:     seconds("vip_retryperiod"),
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { address("replace") },
			OnStoppedLeading: func() { address("delete") },
		},
	})
}

func address(verb string) {
	cidr := os.Getenv("address") + "/" + os.Getenv("vip_cidr")
	output, err := exec.Command("ip", "address", verb, cidr, "dev", os.Getenv("vip_interface")).CombinedOutput()
	log.Printf("%s the address: %v %s", verb, err, output)
}

func seconds(variable string) time.Duration {
	return must(time.ParseDuration(os.Getenv(variable) + "s"))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
