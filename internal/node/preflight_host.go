package node

import (
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

const systemdMarker = "/run/systemd/system"

// signsOfKubernetes are paths that kubeadm, k3s, RKE2, k0s or MicroK8s leave.
func signsOfKubernetes() []string {
	return []string{
		adminConf, caFile, etcdData,
		"/etc/kubernetes/kubelet.conf", "/etc/kubernetes/manifests/kube-apiserver.yaml", "/var/lib/kubelet/config.yaml",
		"/var/lib/rancher/k3s", "/var/lib/rancher/rke2", "/var/lib/k0s", "/var/snap/microk8s",
	}
}

// checkIdentity makes sure that this is the machine that the config means.
func (list *findings) checkIdentity(m *machine) {
	if short, _, _ := strings.Cut(m.hostname, "."); short != m.Name {
		list.add(fatal, "its hostname is %q, and Nova needs the two to agree: "+
			"change the name in the config, or run \"hostnamectl set-hostname %s\"", m.hostname, m.Name)
	}
	if m.interfaces[m.Address] == "" {
		list.add(fatal, "it has no address %s, only %s",
			m.Address, strings.Join(slices.Sorted(maps.Keys(m.interfaces)), ", "))
	}
}

// checkMembership refuses a Kubernetes that is not ours, or not the one in the config.
func (list *findings) checkMembership(m, seed *machine) {
	if !m.started() {
		if i := slices.IndexFunc(signsOfKubernetes(), m.has); i >= 0 {
			list.add(fatal, "it has a Kubernetes that stackctl did not create (%s): "+
				"to install on that cluster, leave nodes out of the config and give its kubeconfig", signsOfKubernetes()[i])
		} else if slices.Contains(m.processes, "kubelet") {
			list.add(fatal, "it runs a kubelet that stackctl did not start")
		}
		return
	}
	if !m.has(caFile) && !m.joined() {
		return // kubeadm stopped before it used any setting.
	}
	settings := m.fixedSettings()
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if settings[key] != m.record[key] {
			list.add(fatal, "%s was %q when it was set up, and stackctl cannot change that to %q",
				key, m.record[key], settings[key])
		}
	}
	switch {
	case m == seed && (m.joined() || m.record["command"] == "init") || !seed.surveyed:
	case m == seed || m.hashes[caFile] != seed.hashes[caFile]:
		list.add(fatal, "it belongs to a cluster that %s is no controller of: "+
			"list that cluster's controllers in nodes, or reset the node", seed.Name)
	case !m.joined() && m.has(etcdData):
		list.add(fatal, "its join stopped after etcd had started, and stackctl never resets etcd: "+
			"run \"sudo %s/kubeadm reset\" there, check with \"etcdctl member list\" "+
			"in another controller's etcd pod that it has left, and run up again", binDir)
	}
}

func (list *findings) checkSystem(m *machine) {
	const tolerableSkew = 30 * time.Second
	major, _, _ := strings.Cut(m.release, ".")
	knownUbuntu := slices.Contains([]string{"ubuntu 22.04", "ubuntu 24.04"}, m.distribution+" "+m.release)
	knownOther := slices.Contains([]string{"debian 12", "rocky 9"}, m.distribution+" "+major)
	if !knownUbuntu && !knownOther {
		list.add("distribution", "it runs %s %s, not Ubuntu 22.04 or 24.04, Debian 12 or Rocky 9", m.distribution, m.release)
	}
	if !m.has(systemdMarker) {
		list.add(fatal, "it was not started by systemd")
	}
	if m.source == "" {
		list.add(fatal, "it has no default route, without which Services cannot be reached")
	}
	if m.skew > tolerableSkew {
		list.add("clock", "its clock is %s off this machine's, so new certificates would not be valid: turn on NTP", m.skew)
	} else if !m.synchronised {
		list.add(advice, "its clock is not synchronised, which Ceph and tokens rely on: turn on NTP")
	}
	if slices.Contains(m.packages, "unattended-upgrades") {
		list.add(advice, "it has unattended-upgrades, which may restart its services at any time: remove it to choose when")
	}
	if m.ufw {
		list.add("firewall", "ufw is on, and drops traffic between pods: run \"ufw disable\"")
	}
	if m.active("firewalld.service") {
		list.add("firewall", "firewalld is on, and drops traffic between pods: run \"systemctl disable --now firewalld\"")
	}
	if m.selinux {
		list.add("selinux", "SELinux is enforcing, and the stack has no policy for it: "+
			"run \"setenforce 0\" and set SELINUX=permissive in /etc/selinux/config")
	}
	if file := m.loops[config.LoopDevice]; loopGiB(m.cfg) > 0 && file != "" && file != loopFile {
		list.add(fatal, "%s, which Ceph is to use, is attached to %s", config.LoopDevice, file)
	}
}

func (list *findings) checkHypervisor(m *machine) {
	runsGuests := m.Has(config.RoleCompute) && atmosphere.Enabled(m.cfg, "nova")
	switch chosen := m.cfg.Host.Hypervisor; {
	case m.kvm || chosen == config.HypervisorQEMU || !runsGuests:
	case chosen == "" && m.cfg.Profile != config.ProfileHA:
		list.add(advice, "it has no KVM, so instances will run under qemu's emulation, which is slow")
	default:
		list.add(fatal, "it has no KVM: turn on virtualisation in its firmware, or set host.hypervisor to qemu")
	}
}

func (list *findings) checkFiles(m *machine) {
	for _, name := range config.NodePrograms() {
		if p := programOf(m.cfg, name, m.arch); p.local.Path != "" && m.stamps[name] != p.identity() {
			if _, err := os.Stat(p.local.Path); err != nil {
				list.add(fatal, "host.files.%s: %v", name, err)
			}
		}
	}
}

// checkOccupants finds what already has a place that the stack needs.
func (list *findings) checkOccupants(m *machine) {
	runs := func(process string, units ...string) bool {
		return slices.Contains(m.processes, process) || slices.ContainsFunc(units, m.active)
	}
	if runs("libvirtd", "libvirtd.socket") || runs("virtqemud", "virtqemud.socket") {
		list.add(fatal, "libvirt is running, and the libvirt pod would kill it: stop and disable it and its sockets")
	}
	if runs("ovs-vswitchd") || runs("ovsdb-server") {
		list.add(fatal, "Open vSwitch is running, and the stack brings its own: stop and disable it")
	}
	if runs("dockerd", "docker.socket") {
		list.add(fatal, "Docker uses its containerd, which stackctl would replace and restart: "+
			"remove Docker, or use another machine")
	}
	ports := []string{"10249", "10250", "10256"}
	if m.Has(config.RoleController) {
		ports = append(ports, "2379", "2380", "6443", "10257", "10259")
		if atmosphere.Enabled(m.cfg, "ingress-nginx") {
			ports = append(ports, "80", "443")
		}
	}
	isFree := func(port string) bool { return !slices.Contains(m.ports, port) }
	if taken := slices.DeleteFunc(ports, isFree); len(taken) > 0 {
		list.add(fatal, "these ports are in use: %s; \"ss -ltnp\" shows by what", strings.Join(taken, ", "))
	}
}
