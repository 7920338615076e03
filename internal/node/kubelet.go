package node

// The unit turns swap off at each start, however the machine turns it on, so fstab stays as it is.
// It is skipped until kubeadm has written the kubelet's config.
const kubeletUnit = `[Unit]
Description=Kubernetes node agent
Wants=network-online.target containerd.service
After=network-online.target containerd.service swap.target
ConditionPathExists=/var/lib/kubelet/config.yaml
StartLimitIntervalSec=0

[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStartPre=/sbin/swapoff --all
ExecStart=` + binDir + `/kubelet --config=/var/lib/kubelet/config.yaml ` +
	`--kubeconfig=/etc/kubernetes/kubelet.conf ` +
	`--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf $KUBELET_KUBEADM_ARGS
Restart=always
RestartSec=5

[Install]
WantedBy=multi-user.target
`

func kubeletParts(m *machine) []part {
	return append(programParts(m, "kubelet", "kubeadm", "kubectl"), part{
		name: "swap", unwanted: !m.swap, broken: true, summary: "turn swap off",
		activate: "swapoff --all", deactivate: "swapon --all",
	}, part{
		name: "kubelet-service", files: []file{unitFile("kubelet", kubeletUnit)},
		summary: "start the kubelet", version: programOf(m.cfg, "kubelet", m.arch).identity(),
		broken:     m.joined() && !m.active("kubelet.service"),
		activate:   "systemctl enable --quiet kubelet\nsystemctl daemon-reload\nsystemctl restart kubelet",
		deactivate: stopUnit("kubelet"),
	})
}
