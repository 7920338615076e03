package node

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node/shell"
	"github.com/stackctl/stackctl/stack/spec"
)

// componentTags are given to kubeadm, so that Images is right without asking it.
type componentTags struct{ etcd, coreDNS, pause string }

func tagsFor(version string) componentTags {
	switch {
	case strings.HasPrefix(version, "1.33."):
		return componentTags{"3.5.21-0", "v1.12.0", "3.10"}
	case strings.HasPrefix(version, "1.34."):
		return componentTags{"3.6.5-0", "v1.12.1", "3.10.1"}
	}
	return componentTags{"3.6.6-0", "v1.13.1", "3.10.1"}
}

func pauseImage(cfg *config.Stack) string {
	return cfg.Kubernetes.ImageRepository + "/pause:" + tagsFor(cfg.Kubernetes.Version).pause
}

// Images lists the images of Kubernetes itself, in the order in which a controller needs them.
func Images(cfg *config.Stack) []string {
	if len(cfg.Nodes) == 0 {
		return nil
	}
	return kubernetesImages(cfg, true)
}

func kubernetesImages(cfg *config.Stack, controller bool) []string {
	k := cfg.Kubernetes
	tags, in, version := tagsFor(k.Version), k.ImageRepository+"/", ":v"+k.Version
	images := []string{pauseImage(cfg)}
	if !controller {
		return append(images, in+"kube-proxy"+version)
	}
	if k.VIP != "" {
		images = append(images, k.VIPImage)
	}
	return append(images, in+"etcd:"+tags.etcd, in+"kube-apiserver"+version, in+"kube-controller-manager"+version,
		in+"kube-scheduler"+version, in+"kube-proxy"+version, in+"coredns/coredns:"+tags.coreDNS)
}

const (
	imagesPart = "images"
	imageList  = "/etc/stackctl/images"
)

// pullUnit outlives the stage. An image that it fails to pull is left to the kubelet, which reports why.
func pullUnit(parallel int) file {
	return unitFile("stackctl-images", fmt.Sprintf(`[Unit]
Description=Pull the images that the stack will need
After=containerd.service

[Service]
ExecStart=-/usr/bin/xargs --arg-file=%s --delimiter=\\n --max-args=1 --max-procs=%d %s/crictl pull
`, imageList, parallel, binDir))
}

// imageParts starts the pulls once, on a new node. Listing the images means rendering every stage.
func (f *fleet) imageParts(m *machine) []part {
	return []part{{
		name: imagesPart, unwanted: m.joined() || f.cfg.Images.PullPolicy == "Never",
		summary: fmt.Sprintf("pull images in the background, %d at a time", f.cfg.Host.ParallelPulls),
		install: func(ctx context.Context, _ *spec.Env, sh shell.Shell) error {
			workload, err := f.workload(ctx)
			if err != nil {
				return err
			}
			later := workload.DaemonImages
			if m.Has(config.RoleController) {
				later = workload.Images
			}
			list := strings.Join(slices.Concat(kubernetesImages(f.cfg, m.Has(config.RoleController)), later), "\n") + "\n"
			if err := (file{path: imageList, content: list}).write(ctx, sh, imagesPart); err != nil {
				return err
			}
			return pullUnit(f.cfg.Host.ParallelPulls).write(ctx, sh, imagesPart)
		},
		activate:   "systemctl daemon-reload\nsystemctl restart stackctl-images",
		deactivate: stopUnit("stackctl-images"),
	}}
}
