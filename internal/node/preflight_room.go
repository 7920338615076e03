package node

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

const gib = 1 << 30

// podMemory is the least that a pod counts for. Most OpenStack pods request nothing, so the requests
// alone would pass a machine that is far too small.
const podMemory = gib / 8

// checkCapacity compares the machines that kubeadm has not touched yet with what the stages request.
func (list *findings) checkCapacity(machines []*machine, workload Workload) {
	for _, m := range machines {
		if !m.started() {
			list.checkSize(m, workload)
		}
	}
	if !slices.ContainsFunc(machines, (*machine).started) {
		list.checkControllers(machines, workload)
	}
}

func (list *findings) checkSize(m *machine, workload Workload) {
	// What Kubernetes itself takes, and a rough size for an unpacked image that shares layers.
	const ownDisk, imageSize = 10 * gib, gib / 2
	images := workload.DaemonImages
	if m.Has(config.RoleController) {
		images = workload.Images
		if m.cpus < 2 {
			list.add(fatal, "node %s: kubeadm needs 2 CPUs on a controller, and it has %d", m.Name, m.cpus)
		}
	} else if workload.DaemonMilliCPU > m.cpus*1000 || workload.DaemonMemory > m.memory {
		list.add("capacity", "node %s: the agents on a compute need %.1f CPUs and %s of memory, and it has %d and %s",
			m.Name, float64(workload.DaemonMilliCPU)/1000, inGiB(workload.DaemonMemory), m.cpus, inGiB(m.memory))
	}
	disk, reserved := ownDisk+int64(len(images))*imageSize, loopGiB(m.cfg)*gib
	// What an unfinished run has put there is no longer free.
	if m.stamps[imagesPart] != "" {
		disk = ownDisk
	}
	if m.has(loopFile) {
		reserved = 0
	}
	// With less than this free, the kubelet evicts pods and deletes images.
	margin := m.diskSize * 15 / 100
	if m.freeDisk < disk+reserved+margin {
		list.add("capacity", "node %s: /var/lib has %s free; images and logs take about %s, and Ceph's loop file %s, "+
			"and the kubelet keeps 15%% of the disk free, %s",
			m.Name, inGiB(m.freeDisk), inGiB(disk), inGiB(reserved), inGiB(margin))
	}
}

// checkControllers adds up the machines where all but the agents run.
func (list *findings) checkControllers(machines []*machine, workload Workload) {
	// What kubeadm's own pods request and use.
	const ownMilliCPU, ownMemory, ownPods = 850, 3 * gib / 2, 8
	var milliCPU, memory, pods int64
	for _, m := range machines {
		if m.Has(config.RoleController) {
			milliCPU += m.cpus*1000 - ownMilliCPU
			memory += m.memory - ownMemory
			pods += int64(m.cfg.Kubernetes.MaxPods) - ownPods
		}
	}
	if workload.MilliCPU > milliCPU {
		list.add("capacity", "the stages request %.1f CPUs, and Kubernetes leaves %.1f on the controllers: "+
			"add some, or turn stages off",
			float64(workload.MilliCPU)/1000, float64(milliCPU)/1000)
	}
	if needed := max(workload.Memory, workload.Pods*podMemory); needed > memory {
		list.add("capacity", "the stages need %s of memory at least, and Kubernetes leaves %s on the controllers: "+
			"add some, or turn stages off", inGiB(needed), inGiB(memory))
	}
	if workload.Pods > pods {
		list.add("capacity", "the stages run %d pods, and kubernetes.maxPods leaves room for %d", workload.Pods, pods)
	}
}

func inGiB(bytes int64) string { return fmt.Sprintf("%.1f GiB", float64(max(bytes, 0))/gib) }

// addressRange is a range that the stack routes on every node.
type addressRange struct {
	name   string
	prefix netip.Prefix
}

// addressRanges starts with the pod range.
func addressRanges(cfg *config.Stack) []addressRange {
	var ranges []addressRange
	add := func(name, text string, used bool) {
		if prefix, err := netip.ParsePrefix(text); err == nil && used {
			ranges = append(ranges, addressRange{name, prefix.Masked()})
		}
	}
	add("kubernetes.podCIDR", cfg.Kubernetes.PodCIDR, true)
	add("kubernetes.serviceCIDR", cfg.Kubernetes.ServiceCIDR, true)
	add("network.gateway", cfg.Network.Gateway, atmosphere.Enabled(cfg, "neutron"))
	add("cloud.octavia.managementCIDR", cfg.Cloud.Octavia.ManagementCIDR, atmosphere.Enabled(cfg, "octavia"))
	return ranges
}

func (list *findings) checkRanges(cfg *config.Stack) {
	ranges := addressRanges(cfg)
	for i, one := range ranges {
		for _, other := range ranges[i+1:] {
			if one.prefix.Overlaps(other.prefix) {
				list.add("ranges", "%s (%s) overlaps %s (%s)", one.name, one.prefix, other.name, other.prefix)
			}
		}
	}
	if pods := ranges[0].prefix; 1<<(24-pods.Bits()) < len(cfg.Nodes) {
		list.add(fatal, "kubernetes.podCIDR (%s) is too small to give each of %d nodes a /24", pods, len(cfg.Nodes))
	}
}

func (list *findings) checkRoutes(m *machine) {
	ranges := addressRanges(m.cfg)
	taken := m.routed()
	for _, own := range ranges {
		taken = append(taken, own.prefix)
	}
	for _, own := range ranges {
		i := slices.IndexFunc(m.routed(), own.prefix.Overlaps)
		if i < 0 {
			continue
		}
		hint := ""
		if free := freeRange(taken); free.IsValid() && strings.HasPrefix(own.name, "kubernetes.") {
			hint, taken = fmt.Sprintf("; %s is free", free), append(taken, free)
		}
		list.add("ranges", "%s (%s) overlaps its route to %s%s", own.name, own.prefix, m.routed()[i], hint)
	}
}

// routed leaves out catch-all routes, and those of the stack's own bridges, which last until a reboot after a reset.
func (s *survey) routed() []netip.Prefix {
	var prefixes []netip.Prefix
	for _, route := range s.routes {
		if route.to.Bits() >= 8 && route.device != "br-ex" && route.device != "o-hm0" {
			prefixes = append(prefixes, route.to)
		}
	}
	return prefixes
}

// freeRange returns a private /16 that overlaps none of taken, or the zero Prefix.
func freeRange(taken []netip.Prefix) netip.Prefix {
	for _, block := range [][3]byte{{10, 244, 254}, {172, 25, 31}, {100, 64, 127}} {
		for second := block[1]; second <= block[2]; second++ {
			candidate := netip.PrefixFrom(netip.AddrFrom4([4]byte{block[0], second}), 16)
			if !slices.ContainsFunc(taken, candidate.Overlaps) {
				return candidate
			}
		}
	}
	return netip.Prefix{}
}
