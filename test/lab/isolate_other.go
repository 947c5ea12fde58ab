//go:build !linux

package lab

import (
	"fmt"
	"syscall"
)

func newNamespaces() (*syscall.SysProcAttr, error) {
	return nil, fmt.Errorf("real nodes need Linux: %w", ErrUnavailable)
}
