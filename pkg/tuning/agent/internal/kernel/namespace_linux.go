package kernel

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/quietbench/quietbench/internal/node/settings"
)

// tryInNewNamespaces writes the entries in network and IPC namespaces that are then thrown away.
func (f files) tryInNewNamespaces(wanted []entry) (got []entry, err error) {
	var tree unix.Statfs_t
	if err := unix.Statfs(f[settings.Sysctl]+"/net", &tree); err != nil || tree.Type != unix.PROC_SUPER_MAGIC {
		// Plain files are the same in every namespace.
		return wanted, nil
	}
	var thread errgroup.Group
	thread.Go(func() error {
		// The thread stays locked, so that it ends with this goroutine and no other runs in its namespaces.
		runtime.LockOSThread()
		if err := unix.Unshare(unix.CLONE_NEWNET | unix.CLONE_NEWIPC); err != nil {
			return fmt.Errorf("making namespaces to try the pods' settings in, which needs SYS_ADMIN: %w", err)
		}
		got, err = f.set(wanted)
		return err
	})
	err = thread.Wait()
	return got, err
}
