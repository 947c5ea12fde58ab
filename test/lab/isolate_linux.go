package lab

import (
	"fmt"
	"os"
	"syscall"
)

func newNamespaces() (*syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return nil, fmt.Errorf("real nodes need root: %w", ErrUnavailable)
	}
	return &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		Pdeathsig:  syscall.SIGKILL,
	}, nil
}
