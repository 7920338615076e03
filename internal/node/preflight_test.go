package node

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stackctl/stackctl/config"
)

func verdict(f *fleet) string {
	notices, err := f.check().judge(f.cfg.Host.Ignore)
	return fmt.Sprintf("notices: %s\nerror: %v", strings.Join(notices, "; "), err)
}

const clean = "notices: \nerror: <nil>"

func TestPreflightFindsEachObstacleAloneAndAllTogether(t *testing.T) {
	if got := verdict(bareFleet(threeNodes, "")); got != clean {
		t.Fatalf("fresh machines: %s", got)
	}
	obstacles := map[string]string{
		"== release\nID=ubuntu\nVERSION_ID=\"20.04\"\n":        "ubuntu 20.04, not",
		"== arch\nriscv64\n":                                   "architecture is riscv64",
		"== time\n1800000600\n":                                "clock is 10m0s off",
		"== absent\nrbd\nopenvswitch\n":                        "lacks the modules rbd, openvswitch",
		"== ufw\nENABLED=yes\n":                                "ufw is on",
		"== units\nfirewalld.service loaded\n":                 "firewalld is on",
		"== selinux\n1":                                        "SELinux is enforcing",
		"== paths\n/var/lib/etcd/member\n":                     "stackctl did not create",
		"== units\nlibvirtd.socket loaded\n":                   "libvirt is running",
		"== processes\novs-vswitchd\n":                         "Open vSwitch is running",
		"== processes\ndockerd\n":                              "Docker uses its containerd",
		"== ports\nLISTEN 0 128 [::]:443 [::]:*\n":             "ports are in use: 443",
		"== routes\n10.244.8.0/22 via 10.0.2.1 dev eth0\n":     "10.245.0.0/16 is free",
		"== routes\n172.24.1.7 dev tun0\n":                     "cloud.octavia.managementCIDR",
		"== loops\n/sys/block/loop77/loop/backing_file:/a.img": "attached to /a.img",
	}
	var all string
	for lines := range obstacles {
		all += lines + "\n"
	}
	for lines, want := range obstacles {
		expectMentions(t, verdict(bareFleet(oneNode, lines)), "preflight failed", want)
		expectMentions(t, verdict(bareFleet(oneNode, all)), want)
	}
}

func TestPreflightRefusesAnotherMachineThanTheConfigMeans(t *testing.T) {
	f := bareFleet("nodes: [{name: cloud, address: 192.0.2.1, local: true}]", "")
	f.machines[0].survey = bareSurvey("")
	expectMentions(t, verdict(f), `its hostname is "node1"`, "no address 192.0.2.1")
}

func TestAnIgnoredCheckBecomesANotice(t *testing.T) {
	expectMentions(t, verdict(bareFleet(oneNode+"host: {ignore: [firewall]}", "== ufw\nENABLED=yes")), "notices: node node1: ufw is on", "error: <nil>")
}

func TestOnlyAnAllInOneFallsBackOnEmulation(t *testing.T) {
	for more, want := range map[string]string{"": "notices: node node1: it has no KVM", "host: {hypervisor: kvm}": "preflight failed", "host: {hypervisor: qemu}": clean} {
		f := bareFleet(oneNode+more, "")
		f.machines[0].kvm = false
		expectMentions(t, verdict(f), want)
	}
}

func TestAWorkingNodeIsNotRefusedForWhatTheStackRunsOnIt(t *testing.T) {
	f := bareFleet(oneNode, "== processes\nlibvirtd\novs-vswitchd\n== routes\n10.244.0.0/24 dev cilium_host\n== ports\nLISTEN 0 1 *:6443 *:*")
	afterKubeadm(f.machines[0], "init", "ca", true)
	if got := verdict(f); got != clean {
		t.Error(got)
	}
}

func TestPreflightProtectsAnExistingCluster(t *testing.T) {
	for want, arrange := range map[string]func(m []*machine){
		`kubernetes.podCIDR was "10.1.0.0/16"`: func(m []*machine) {
			afterKubeadm(m[0], "init", "ca", true)
			m[0].record["kubernetes.podCIDR"] = "10.1.0.0/16"
		},
		"node node2: it belongs to a cluster": func(m []*machine) {
			afterKubeadm(m[0], "init", "ca", true)
			afterKubeadm(m[1], "init", "another", true)
		},
		"node node3: it belongs to a cluster": func(m []*machine) { afterKubeadm(m[2], "join", "ca", true) },
		"never resets etcd": func(m []*machine) {
			afterKubeadm(m[0], "init", "ca", true)
			afterKubeadm(m[1], "join", "ca", false)
			m[1].paths = append(m[1].paths, etcdData)
		},
	} {
		f := bareFleet(threeNodes, "")
		arrange(f.machines)
		expectMentions(t, verdict(f), want)
	}
}

func TestCapacityIsHeldAgainstWhatTheStagesRequest(t *testing.T) {
	machines := bareFleet(oneNode, "").machines
	var fits, tooLarge findings
	fits.checkCapacity(machines, Workload{MilliCPU: 15000, Memory: 60 * gib, Pods: 200})
	machines[0].freeDisk = 55 * gib
	tooLarge.checkCapacity(machines, Workload{MilliCPU: 16000, Memory: 62 * gib, Pods: 250})
	if len(fits) > 0 {
		t.Error(fits)
	}
	expectMentions(t, fmt.Sprint(tooLarge), "16.0 CPUs", "62.0 GiB of memory", "250 pods", "loop file 50.0 GiB")
}

func TestANodeThatIsAddedLaterIsMeasuredToo(t *testing.T) {
	machines := bareFleet(threeNodes, "").machines
	afterKubeadm(machines[0], "init", "ca", true)
	machines[0].freeDisk, machines[1].cpus, machines[2].memory = 0, 1, gib
	var found findings
	found.checkCapacity(machines, Workload{Pods: 9000, DaemonMemory: 2 * gib})
	if expectMentions(t, fmt.Sprint(found), "node2: kubeadm needs 2 CPUs", "node3: the agents on a compute need 0.0 CPUs and 2.0 GiB"); len(found) != 2 {
		t.Error(found)
	}
}

func TestImagesThatWerePulledAreNotCountedAgain(t *testing.T) {
	for stamp, refused := range map[string]bool{"": true, "done": false} {
		m := bareFleet(oneNode, "").machines[0]
		m.freeDisk, m.stamps[imagesPart] = 130*gib, stamp
		var found findings
		if found.checkSize(m, Workload{Images: make([]string, 60)}); len(found) > 0 != refused {
			t.Errorf("with the stamp %q: %v", stamp, found)
		}
	}
}

func TestTheKubeletsShareOfALargeDiskIsNotFree(t *testing.T) {
	m := bareFleet(oneNode, "== disk\n/dev/vda 1073741824 926941184 146800640 87% /\n").machines[0]
	var found findings
	found.checkSize(m, Workload{})
	expectMentions(t, fmt.Sprint(found), "140.0 GiB free", "15% of the disk free, 153.6 GiB")
}

func TestACPUThatCannotRunTheImagesIsRefused(t *testing.T) {
	f := bareFleet(oneNode, "")
	f.machines[0].flags = strings.Fields("fpu sse sse2 pni cx16 lahf_lm")
	expectMentions(t, verdict(f), "lacks popcnt, sse4_1, sse4_2, ssse3", "add cpu to host.ignore")
	expectMentions(t, verdict(bareFleet(oneNode, "== arch\naarch64\n")), "it is arm64", "add cpu to host.ignore")
	expectMentions(t, verdict(bareFleet(oneNode+"host: {ignore: [cpu]}", "== arch\naarch64\n")), "error: <nil>")
}

func TestOnlyTheModulesThatTheConfigNeedsAreAskedFor(t *testing.T) {
	const settings = oneNode + "storage: {none: true}\nstages: {openvswitch: {enabled: false}}"
	f := bareFleet(oneNode, "== absent\nrbd\nopenvswitch\noverlay\n== modules\noverlay\n")
	f.machines[0].cfg = must(config.Parse("test.yaml",
		[]byte("apiVersion: stackctl/v1\nkind: Stack\ndomain: cloud.example.test\n"+settings), []string{"openvswitch"}))
	if got := verdict(f); got != clean {
		t.Error(got)
	}
}

func TestUnattendedUpgradesAreMentioned(t *testing.T) {
	expectMentions(t, verdict(bareFleet(oneNode, "== packages\nunattended-upgrades installed\n")), "it has unattended-upgrades", "error: <nil>")
}

func TestOctaviasRangeIsTheConfigs(t *testing.T) {
	const moved = oneNode + "cloud: {octavia: {managementCIDR: 172.30.0.0/22}}"
	if got := verdict(bareFleet(moved, "== routes\n172.24.1.7 dev tun0\n")); got != clean {
		t.Error(got)
	}
	expectMentions(t, verdict(bareFleet(moved, "== routes\n172.30.1.7 dev tun0\n")), "cloud.octavia.managementCIDR (172.30.0.0/22) overlaps")
}

func TestOctaviasRangeIsFreeWhereItIsOffForLackOfStorage(t *testing.T) {
	got := verdict(bareFleet(oneNode+"storage: {none: true}", "== routes\n172.24.1.7 dev tun0\n"))
	if got != clean {
		t.Error(got)
	}
}

func TestTheProposalPassesItsOwnPreflightWhateverTheRoutes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := bareSurvey("")
		s.kvm = rapid.Bool().Draw(t, "kvm")
		for _, second := range rapid.SliceOfN(rapid.SampledFrom([]byte{96, 100, 128, 244, 245, 246}), 0, 4).Draw(t, "routes") {
			to := netip.PrefixFrom(netip.AddrFrom4([4]byte{10, second}), rapid.IntRange(8, 24).Draw(t, "bits"))
			s.routes = append(s.routes, route{to.Masked(), "eth1"})
		}
		f := newFleet(must(config.Parse("proposal", must(propose(&s)), nil)), Options{})
		f.machines[0].survey, f.machines[0].surveyed = s, true
		if got := verdict(f); got != clean {
			t.Fatal(got)
		}
		if cfg := f.cfg; cfg.Domain != "10.0.2.15.nip.io" || !cfg.Nodes[0].Local || !slices.Contains(cfg.Storage.Ceph.Devices, config.LoopDevice) {
			t.Fatalf("%+v", cfg)
		}
	})
}
