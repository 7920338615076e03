//go:build cloud

package operators

import (
	"errors"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/stackctl/stackctl/test/harness"
)

const isolated = "STACKCTL_TEST_ISOLATED"

// TestMain moves the tests into a network that has nothing but loopback, since real operators dial
// what they like, and listen on fixed ports of every address.
func TestMain(m *testing.M) {
	if os.Getenv(isolated) == "" {
		os.Exit(rerunIsolated())
	}
	if err := raiseLoopback(); err != nil {
		log.Fatal(err)
	}
	harness.Main(m)
}

func rerunIsolated() int {
	runtime.LockOSThread() // the child dies with the thread that started it
	tests := exec.Command("/proc/self/exe", os.Args[1:]...)
	tests.Env, tests.Stdout, tests.Stderr = append(os.Environ(), isolated+"=1"), os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	if err := tests.Run(); err != nil {
		log.Print("the tests in their user and network namespace: ", err)
		return 1
	}
	return 0
}

func raiseLoopback() error {
	links, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return errors.New("link " + link.Name + " is up, so this network is not isolated: unset " + isolated)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
