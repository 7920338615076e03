//go:build !linux

package controlplane

import "syscall"

// childAttributes leave the child in this process group, since there is no parent-death signal here.
func childAttributes() *syscall.SysProcAttr { return nil }
