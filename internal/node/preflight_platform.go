package node

import (
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

// checkProcessor finds a CPU on which the stack's images would not run.
func (list *findings) checkProcessor(m *machine) {
	switch {
	case m.arch != "amd64" && m.arch != "arm64":
		list.add(fatal, "its architecture is %s, not amd64 or arm64", m.arch)
	case m.cfg.Profile == config.ProfileNone:
	case m.arch == "arm64":
		list.add("cpu", "it is arm64, and the cloud's images and Nova's settings are chosen for amd64")
	default:
		// x86-64-v2, which all that is built on Enterprise Linux 9 needs.
		lacking := slices.DeleteFunc([]string{"cx16", "lahf_lm", "popcnt", "sse4_1", "sse4_2", "ssse3"},
			func(flag string) bool { return slices.Contains(m.flags, flag) })
		if len(lacking) > 0 {
			list.add("cpu", "its CPU lacks %s, without which Keycloak, Percona and Ceph do not start: "+
				"give a virtual machine its host's CPU model", strings.Join(lacking, ", "))
		}
	}
}

// checkModules finds a kernel that was built or packaged without what the stack loads.
func (list *findings) checkModules(m *machine) {
	wanted := loadedModules(m.cfg)
	if atmosphere.Enabled(m.cfg, "openvswitch") {
		wanted = append(wanted, switchModules()...)
	}
	lacking := slices.DeleteFunc(wanted, func(name string) bool {
		return slices.Contains(m.modules, name) || !slices.Contains(m.absent, name)
	})
	if len(lacking) > 0 {
		list.add("modules", "its kernel lacks the modules %s: install its extra modules or the generic kernel, "+
			"and reboot if the kernel was upgraded", strings.Join(lacking, ", "))
	}
}
