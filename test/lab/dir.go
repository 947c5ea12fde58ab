package lab

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	dirPrefix = "quietbench-lab-"
	// ownerFile is locked for as long as the lab's process lives.
	ownerFile = "owner"
)

// claimDir makes a lab's directory.
func claimDir() (dir string, remove func() error, err error) {
	if dir, err = os.MkdirTemp("", dirPrefix); err != nil {
		return "", nil, err
	}
	// The file gets its name only once it is locked, or a sweep could take it first.
	owner := flock.New(filepath.Join(dir, ownerFile+".new"))
	if err := owner.Lock(); err != nil {
		return "", nil, err
	}
	remove = func() error { return errors.Join(removeDir(dir), owner.Unlock()) }
	return dir, remove, os.Rename(owner.Path(), filepath.Join(dir, ownerFile))
}

// sweep removes what killed labs have left. What it cannot remove now, the next sweep will.
func sweep() {
	owners, _ := filepath.Glob(filepath.Join(os.TempDir(), dirPrefix+"*", ownerFile))
	for _, file := range owners {
		owner := flock.New(file, flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := owner.TryLock(); abandoned {
			_ = removeDir(filepath.Dir(file))
			_ = owner.Unlock()
		}
	}
}

func removeDir(dir string) error {
	// The directory lists the cgroups, so it stays for as long as they do.
	if err := removeCgroups(dir); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
