package node

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// aptInstall waits for apt's locks, which a fresh machine's own updates often hold. The option covers
// only dpkg's, so the others need the loop. Installing restarts no service of someone else's.
const aptInstall = `export DEBIAN_FRONTEND=noninteractive NEEDRESTART_MODE=l
patiently() {
	tries=120
	until said=$(apt-get -qq -o DPkg::Lock::Timeout=600 "$@" 2>&1 </dev/null); do
		tries=$((tries - 1))
		case $tries:$said in
		[1-9]*"Could not get lock"*) sleep 5 ;;
		*) echo "$said" >&2; exit 1 ;;
		esac
	done
}
patiently update
patiently install -y --no-install-recommends `

func packageParts(m *machine) []part {
	// dnf waits for its lock by itself.
	wanted, install := []string{"ca-certificates", "conntrack", "ethtool", "iptables", "socat"}, aptInstall
	if m.usesRPM() {
		wanted = []string{"ca-certificates", "conntrack-tools", "ethtool", "iproute-tc", "iptables-nft", "socat"}
		install = "dnf -q -y install "
	}
	if m.cfg.Storage.Ceph != nil {
		wanted = append(wanted, "lvm2")
	}
	missing := slices.DeleteFunc(wanted, func(name string) bool { return slices.Contains(m.packages, name) })
	var exports strings.Builder
	for _, variable := range proxyVariables(m.cfg) {
		exports.WriteString("export " + shellescape.Quote(variable) + "\n")
	}
	return []part{{
		name: "packages", unwanted: len(missing) == 0, broken: true,
		summary:  "install the packages " + strings.Join(missing, ", "),
		activate: "eval \"$(cat)\"\n" + install + strings.Join(missing, " "),
		input:    exports.String(),
	}, {
		// Nova and libvirt look up the machine's own name.
		name: "hosts", unwanted: m.resolves || m.joined(), broken: true,
		summary: "add " + m.Name + " to /etc/hosts",
		activate: `cp -a /etc/hosts "$journal/hosts.before"
sed --follow-symlinks -i ` + shellescape.Quote("$a "+m.hostsLine()+" # stackctl") + " /etc/hosts",
		deactivate: "sed --follow-symlinks -i '/ # stackctl$/d' /etc/hosts",
	}}
}

// hostsLine puts the name that DNS has for the machine first, so that its full name stays as it is.
func (m *machine) hostsLine() string {
	names := []string{m.hostname, m.Name}
	if strings.HasPrefix(m.canonical, m.Name+".") {
		names = slices.Insert(names, 0, m.canonical)
	}
	return m.Address + " " + strings.Join(slices.Compact(names), " ")
}

func (s *survey) usesRPM() bool {
	return slices.Contains([]string{"rocky", "almalinux", "rhel", "centos"}, s.distribution)
}
