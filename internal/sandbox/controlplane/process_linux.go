package controlplane

import "syscall"

// childAttributes keep a terminal's interrupt from the child, and have it die with this process.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
