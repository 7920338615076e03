package node

import (
	"maps"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
)

// sysctls are the kubelet's needs and Atmosphere's tuning.
func sysctls() map[string]string {
	const buffer = "4194304"
	settings := map[string]string{
		"net.ipv4.ip_forward":                 "1",
		"net.ipv4.conf.all.rp_filter":         "0",
		"net.bridge.bridge-nf-call-iptables":  "1",
		"net.bridge.bridge-nf-call-ip6tables": "1",

		"fs.aio-max-nr":                 "1048576",
		"fs.inotify.max_queued_events":  "1048576",
		"fs.inotify.max_user_instances": "8192",
		"fs.inotify.max_user_watches":   "1048576",

		"net.core.netdev_budget":      "1000",
		"net.core.netdev_max_backlog": "250000",
		"net.ipv4.tcp_adv_win_scale":  "1",
		"net.ipv4.tcp_low_latency":    "1",
		"net.ipv4.tcp_rmem":           "4096 87380 " + buffer,
		"net.ipv4.tcp_wmem":           "4096 65536 " + buffer,
		"net.ipv4.tcp_sack":           "1",
		"net.ipv4.tcp_timestamps":     "0",
	}
	for _, name := range []string{"optmem_max", "rmem_default", "rmem_max", "wmem_default", "wmem_max"} {
		settings["net.core."+name] = buffer
	}
	for _, family := range []string{"ipv4", "ipv6"} {
		table := "net." + family + ".neigh.default.gc_thresh"
		settings[table+"1"], settings[table+"2"], settings[table+"3"] = "128", "28872", "32768"
	}
	return settings
}

const cephModule = "rbd"

func baseModules() []string {
	return []string{"overlay", "br_netfilter", "nf_conntrack", "ip_tables", "ip6_tables"}
}

// switchModules are loaded by the pods of Open vSwitch.
func switchModules() []string { return []string{"openvswitch", "gre", "vxlan"} }

// loadedModules are loaded by the host stage.
func loadedModules(cfg *config.Stack) []string {
	if cfg.Storage.None {
		return baseModules()
	}
	return append(baseModules(), cephModule)
}

func kernelParts(m *machine) []part {
	modules := loadedModules(m.cfg)

	const sysctlFile = "/etc/sysctl.d/99-stackctl.conf"
	wanted, text, drifted := sysctls(), header, false
	keys := slices.Sorted(maps.Keys(wanted))
	for _, key := range keys {
		// The dash and sysctl's -e pass over what this kernel lacks, such as IPv6.
		text += "-" + key + " = " + wanted[key] + "\n"
		if live, known := m.sysctls[key]; known && live != wanted[key] {
			drifted = true
		}
	}
	return []part{{
		name:     "modules",
		files:    []file{{path: "/etc/modules-load.d/stackctl.conf", content: header + strings.Join(modules, "\n") + "\n"}},
		summary:  "load the kernel modules " + strings.Join(modules, ", "),
		broken:   slices.ContainsFunc(modules, func(name string) bool { return !slices.Contains(m.modules, name) }),
		activate: "modprobe -a " + strings.Join(modules, " "),
	}, {
		name:    "sysctls",
		files:   []file{{path: sysctlFile, content: text}},
		summary: "apply " + sysctlFile,
		broken:  drifted,
		activate: `[ -s "$journal/before" ] || sysctl -e ` + strings.Join(keys, " ") + ` >"$journal/before"
sed 's/^-//' ` + sysctlFile + " | sysctl -eq -p -",
		deactivate: `[ ! -s "$journal/before" ] || sysctl -eq -p "$journal/before"`,
	}}
}
