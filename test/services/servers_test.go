//go:build services

// Package services tests how the API steps meet lost replies and drift, on real servers from Debian's packages.
package services

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"text/template"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/database"
)

const (
	python   = "/usr/bin/python3"
	password = "loopback-only"
	admin    = "admin-RegionOne"
	// ownRegion is where the servers find each other. RegionOne holds the names that they have in a cluster.
	ownRegion = "Loopback"
)

// servers are MariaDB and the OpenStack APIs, each on a port of 127.0.0.1, with their files in dir.
type servers struct {
	t     *testing.T
	dir   string
	ports map[string]int
	db    *sql.DB
}

func startServers(t *testing.T) *servers {
	s := &servers{t: t, dir: t.TempDir(), ports: map[string]int{}}
	var listeners []net.Listener
	for _, name := range []string{"mariadb", "keystone", "glance", "neutron", "nova", "cinder"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		listeners = append(listeners, listener)
		s.ports[name] = listener.Addr().(*net.TCPAddr).Port
	}
	for _, listener := range listeners {
		check(t, listener.Close())
	}
	s.configure()
	s.prepareData()
	s.startDatabase()

	keystone := "http://" + s.address("keystone") + "/v3"
	s.run("keystone", s.program("keystone", "keystone.cmd.manage", "bootstrap", "--bootstrap-username", admin, "--bootstrap-password", password,
		"--bootstrap-region-id", ownRegion, "--bootstrap-public-url", keystone, "--bootstrap-internal-url", keystone))
	s.start("keystone", []string{python, "testdata/keystone_api.py", strconv.Itoa(s.ports["keystone"])})
	s.start("glance", s.program("glance", "glance.cmd.api"))
	s.start("neutron", s.program("neutron", "neutron.cmd.eventlet.server"))
	s.start("cinder", s.program("cinder", "cinder.cmd.api"))
	s.start("nova", s.program("nova", "nova.cmd.api_os_compute"))
	s.await("keystone", "glance", "neutron", "cinder", "nova")
	return s
}

func (s *servers) path(name string) string { return filepath.Join(s.dir, name) }

func (s *servers) address(name string) string { return "127.0.0.1:" + strconv.Itoa(s.ports[name]) }

func (s *servers) configure() {
	settings, err := template.ParseFiles("testdata/service.conf")
	check(s.t, err)
	for name := range s.ports {
		databases := map[string]string{"database": name}
		if name == "nova" {
			databases["api_database"] = "nova_api"
		}
		var text strings.Builder
		check(s.t, settings.Execute(&text, map[string]any{
			"Name": name, "Dir": s.dir, "Ports": s.ports, "Databases": databases,
			"Region": ownRegion, "User": admin, "Password": password,
		}))
		check(s.t, os.WriteFile(s.path(name+".conf"), []byte(text.String()), 0o600))
	}
	check(s.t, os.WriteFile(s.path("paste.ini"), readFile(s.t, "testdata/paste.ini"), 0o600))
	check(s.t, os.Mkdir(s.path("keys"), 0o700))
	check(s.t, os.WriteFile(s.path("keys/0"), []byte(strings.Repeat("A", 43)+"="), 0o600))
}

// program is the command line of a service's program, whose script is in a package that also holds a daemon.
func (s *servers) program(name, module string, arguments ...string) []string {
	script := fmt.Sprintf("import sys; sys.argv[0] = %q; from %s import main; sys.exit(main())", name, module)
	return append([]string{python, "-c", script, "--config-file", s.path(name + ".conf")}, arguments...)
}

func (s *servers) command(ctx context.Context, line []string) *exec.Cmd {
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	command.Env = []string{"PATH=/usr/sbin:/usr/bin:/bin", "HOME=" + s.dir, "OS_KEYSTONE_CONFIG_DIR=" + s.dir}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command
}

func (s *servers) run(name string, line []string) {
	s.t.Helper()
	if output, err := s.command(s.t.Context(), line).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", name, err, tail(output))
	}
}

// start runs a server until the test ends, and returns a channel that is closed when it has exited.
func (s *servers) start(name string, line []string) <-chan struct{} {
	log, err := os.Create(s.path(name + ".log"))
	check(s.t, err)
	command := s.command(s.t.Context(), line)
	command.Stdout, command.Stderr = log, log
	check(s.t, command.Start())
	check(s.t, log.Close())
	exited := make(chan struct{})
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	s.t.Cleanup(func() {
		<-exited
		if s.t.Failed() {
			s.t.Logf("the end of %s's log:\n%s", name, tail(readFile(s.t, log.Name())))
		}
	})
	return exited
}

func (s *servers) await(names ...string) {
	deadline := time.Now().Add(3 * time.Minute)
	for _, name := range names {
		conn, err := net.Dial("tcp", s.address(name))
		for ; err != nil && time.Now().Before(deadline); conn, err = net.Dial("tcp", s.address(name)) {
			time.Sleep(250 * time.Millisecond)
		}
		if err != nil {
			s.t.Fatalf("%s did not start: %v", name, err)
		}
		check(s.t, conn.Close())
	}
}

func (s *servers) root() config.Server {
	return config.Server{Host: "127.0.0.1", Port: s.ports["mariadb"], Username: "root", Password: password}
}

func (s *servers) open(server config.Server) *sql.DB {
	connector, err := database.Connector(nil)(s.t.Context(), server)
	check(s.t, err)
	db := sql.OpenDB(connector)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

func tail(log []byte) []byte { return log[max(0, len(log)-1500):] }

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
