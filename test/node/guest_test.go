//go:build node

package node_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node/shell"
)

// guest is a qemu machine with no route out. eth0 carries SSH from the test, and eth1 is a cable to the other guest.
type guest struct {
	number        int
	name, address string
	ssh           config.SSH
	remote        *shell.Remote
	// environment holds more variables for stackctl, each followed by a space.
	environment string
}

// Under emulation the kernel would fall back on the HPET, which makes each reading of the clock cost a device access,
// and random addresses would have qemu translate each program anew. Overstating the counter's frequency slows the guest's
// clock about threefold: on a busy host, Kubernetes would otherwise do nothing but time out and retry.
const kernelOptions = "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 tsc=reliable clocksource=tsc norandmaps nokaslr " +
	"tsc_early_khz=8000000 mitigations=off init_on_alloc=0 audit=0 nowatchdog"

// size is a guest's processors, memory and disk, as qemu reads them. Memory and disk are taken only as they are used.
type size struct{ cpus, memory, disk string }

// inCache is a path in the folder that guest/build.sh filled.
func inCache(parts ...string) string {
	return filepath.Join(append([]string{os.Getenv("NODE_CACHE")}, parts...)...)
}

func (g *guest) file(suffix string) string { return inCache("run", g.name+suffix) }

// startGuest boots a fresh disk, or resumes the state in which the last run left the guest. Cable holds both ends' UDP ports.
func startGuest(t *testing.T, number int, room size, cable [2]int, resume bool) *guest {
	t.Helper()
	g := &guest{number: number, name: fmt.Sprint("node", number), address: fmt.Sprint("192.168.77.", number)}
	g.ssh = config.SSH{
		Host: "127.0.0.1", Port: freePort(t), User: "root",
		KeyFile: inCache("system", "key"), HostKey: readFile(t, inCache("system", "host_key.pub")),
	}
	arguments := []string{
		"-accel", "tcg,thread=multi,tb-size=1024", "-cpu", "qemu64,svm=off,+ssse3,+sse4.1,+sse4.2,+popcnt", "-smp", room.cpus,
		"-M", "q35,memory-backend=pc.ram", "-m", room.memory, "-object", "memory-backend-ram,id=pc.ram,reserve=off,size=" + room.memory,
		"-display", "none", "-serial", "file:" + g.file(".console"), "-monitor", "stdio",
		"-kernel", inCache("system", "vmlinuz"), "-initrd", inCache("system", "initrd"),
		"-append", kernelOptions + " systemd.hostname=" + g.name,
		"-drive", "if=virtio,cache=unsafe,file=" + g.file(".qcow2"),
		"-drive", "if=virtio,format=raw,readonly=on,file=" + inCache("payload", "disk.raw"), "-device", "virtio-rng-pci",
		"-netdev", fmt.Sprintf("user,id=ssh,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:%d-10.0.2.15:22", g.ssh.Port),
		"-device", "virtio-net-pci,netdev=ssh",
		"-netdev", fmt.Sprintf("socket,id=cable,localaddr=127.0.0.1:%d,udp=127.0.0.1:%d", cable[number-1], cable[2-number]),
		"-device", fmt.Sprintf("virtio-net-pci,netdev=cable,mac=52:54:00:77:00:%02d", number),
	}
	if resume {
		// A run that was killed has left only its disk, which boots as after a power cut.
		if snapshots, err := exec.Command("qemu-img", "snapshot", "-l", g.file(".qcow2")).Output(); err == nil && len(snapshots) > 0 {
			arguments = append(arguments, "-loadvm", "last")
		}
	} else {
		must(t, os.MkdirAll(inCache("run"), 0o700))
		output, err := exec.Command("qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", inCache("system", "disk.raw"), g.file(".qcow2"), room.disk).CombinedOutput()
		if err != nil {
			t.Fatalf("qemu-img: %v: %s", err, output)
		}
	}
	qemu := exec.Command("qemu-system-x86_64", arguments...)
	qemu.Stderr = os.Stderr
	// A session of its own keeps Ctrl-C from it until it is saved; it still dies with the test.
	qemu.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	monitor, err := qemu.StdinPipe()
	must(t, err)
	must(t, qemu.Start())
	t.Cleanup(func() {
		if t.Failed() && g.remote != nil {
			g.saveLogs(t)
		}
		commands := "quit\n"
		if number == 1 {
			commands = "savevm last\n" + commands
		}
		_, err := io.WriteString(monitor, commands)
		must(t, errors.Join(err, qemu.Wait()))
	})
	t.Logf("%s: ssh -i %s -p %d root@127.0.0.1", g.name, g.ssh.KeyFile, g.ssh.Port)
	g.connect(t)
	if !resume {
		g.configureNetwork(t)
	}
	return g
}

func (g *guest) connect(t *testing.T) {
	t.Helper()
	eventually(t, 10*time.Minute, func() (err error) {
		g.remote, err = shell.Dial(t.Context(), g.ssh)
		return err
	})
}

// configureNetwork stands in for Cilium: a bridge for each node's pods. No pod talks across nodes.
func (g *guest) configureNetwork(t *testing.T) {
	t.Helper()
	g.write(t, "/etc/systemd/network/eth1.network", fmt.Sprintf(
		"[Match]\nName=eth1\n[Network]\nAddress=%s/24\n", g.address))
	g.write(t, "/etc/cni/net.d/10-guest.conflist", fmt.Sprintf(`{"cniVersion": "0.4.0", "name": "guest", "plugins": [{"type": "bridge",
		"isDefaultGateway": true, "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "10.244.%d.0/24"}}]}`, g.number-1))
	g.run(t, "networkctl reload\n/lib/systemd/systemd-networkd-wait-online --interface eth1 --ipv4")
}

func (g *guest) run(t *testing.T, script string) string {
	t.Helper()
	output, err := g.remote.Run(t.Context(), script, nil)
	if err != nil {
		t.Fatalf("%s: %s: %v", g.name, script, err)
	}
	return strings.TrimSpace(output)
}

func (g *guest) write(t *testing.T, path, content string) {
	t.Helper()
	_, err := g.remote.Run(t.Context(), fmt.Sprintf("mkdir -p %s\nrm -f %s\ncat >%[2]s", filepath.Dir(path), path), strings.NewReader(content))
	must(t, err)
}

// stackctl runs the real binary and returns its stdout. Its progress goes to the test's output as it comes.
func (g *guest) stackctl(t *testing.T, arguments string) (stdout, stderr string, err error) {
	t.Helper()
	session, err := g.remote.NewSession()
	must(t, err)
	defer context.AfterFunc(t.Context(), func() { _ = session.Close() })()
	var results, progress bytes.Buffer
	session.Stdout, session.Stderr = &results, io.MultiWriter(&progress, t.Output())
	started := time.Now()
	err = session.Run(g.environment + "STACKCTL_CACHE=/root/cache ./stackctl " + arguments)
	t.Logf("stackctl %s took %s", arguments, time.Since(started).Round(time.Second))
	if regexp.MustCompile(`ss\\+word`).MatchString(results.String() + progress.String()) {
		t.Errorf("stackctl %s shows the registry's password", arguments)
	}
	return results.String(), progress.String(), err
}

func (g *guest) succeed(t *testing.T, arguments string) string {
	t.Helper()
	stdout, _, err := g.stackctl(t, arguments)
	if err != nil {
		t.Fatalf("stackctl %s: %v\n%s", arguments, err, stdout)
	}
	return stdout
}

// serve answers HTTP on the guest's loopback until the test ends, and returns the URL.
func (g *guest) serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	listener, err := g.remote.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// saveLogs keeps what explains a failure, beside the console's log.
func (g *guest) saveLogs(t *testing.T) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	logs, err := g.remote.Run(ctx, "journalctl --no-pager --lines 500\ntail --lines 60 /var/log/pods/*/*/*.log 2>&1 || true", nil)
	if err = errors.Join(err, os.WriteFile(g.file(".log"), []byte(logs), 0o600)); err != nil {
		t.Errorf("save the logs of %s: %v", g.name, err)
		return
	}
	t.Logf("the journal and the pods' logs are in %s", g.file(".log"))
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func eventually(t *testing.T, limit time.Duration, attempt func() error) {
	t.Helper()
	deadline := time.Now().Add(limit)
	for err := attempt(); err != nil; err = attempt() {
		if time.Now().After(deadline) {
			t.Fatalf("still after %s: %v", limit, err)
		}
		time.Sleep(10 * time.Second)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
