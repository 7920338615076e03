package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
)

// Cloud is what only the running cloud knows. Any of it may be empty.
type Cloud struct {
	// UID is that of the kube-system namespace.
	UID string
	// HasKeystone says that the cluster runs OpenStack at all.
	HasKeystone bool
	// Ceph holds what Atmosphere asked the Ceph cluster for and left in Kubernetes.
	Ceph config.ExistingCeph
	// Secrets are those in use, by Atmosphere's variable names. One that is in use but cannot be read is empty.
	Secrets map[string]string
	// Optional lists the installed stages that are off by default.
	Optional []string
}

// Inspect reads the cluster that Atmosphere installed, and writes nothing.
func Inspect(ctx context.Context, client *kube.Client) (Cloud, error) {
	const namespace = "openstack"
	core := client.Core.CoreV1()
	var errs []error
	found := func(err error) bool {
		if err != nil && !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
		return err == nil
	}
	secret := func(name string) map[string][]byte {
		if secret, err := core.Secrets(namespace).Get(ctx, name, metav1.GetOptions{}); found(err) {
			return secret.Data
		}
		return nil
	}

	system, err := core.Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return Cloud{}, fmt.Errorf("read the cluster: %w", err)
	}
	rook := secret("rook-ceph-mon")
	cloud := Cloud{UID: string(system.UID), Ceph: config.ExistingCeph{
		FSID:       string(rook["fsid"]),
		AdminKey:   cmp.Or(config.Secret(secret("pvc-ceph-client-key")["key"]), config.Secret(rook["admin-secret"])),
		MonitorKey: config.Secret(rook["mon-secret"]),
	}}
	cloud.HasKeystone = secret("keystone-etc") != nil
	cloud.Secrets, err = liveSecrets(ctx, client)
	errs = append(errs, err)
	if monitors, err := core.Endpoints(namespace).Get(ctx, "ceph-mon", metav1.GetOptions{}); found(err) {
		for _, subset := range monitors.Subsets {
			for _, address := range subset.Addresses {
				cloud.Ceph.Monitors = append(cloud.Ceph.Monitors, address.IP)
			}
		}
	}
	for _, stage := range []string{"designate", "ironic"} {
		if secret(stage+"-etc") != nil {
			cloud.Optional = append(cloud.Optional, stage)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return Cloud{}, fmt.Errorf("read the cluster: %w", err)
	}
	return cloud, nil
}
