// Package programs finds the programs that the tests and the demo run, and
// fetches the missing ones into a cache. It installs nothing on the machine.
//
// A program on PATH wins. The cache is in the user's cache directory, or in
// $QUIETBENCH_CACHE.
package programs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// ErrUnavailable means that this machine has no way to get a program, as
// opposed to a way that failed. Tests skip on it.
var ErrUnavailable = errors.New("not available on this machine")

// Program is an executable file.
type Program struct {
	Path string
	// LibraryPath is the LD_LIBRARY_PATH that it needs, if any.
	LibraryPath string
}

// A source is one way to get a program.
type source struct {
	// dir is its directory in the cache. The name holds the version.
	dir string
	// file is the program's path inside dir.
	file string
	// fill populates an empty dir.
	fill func(ctx context.Context, dir string) error
}

// Find returns a path that runs the named program, fetching it if need be.
func Find(ctx context.Context, name string) (string, error) {
	program, err := Locate(ctx, name)
	if err != nil || program.LibraryPath == "" {
		return program.Path, err
	}
	return wrap(name, program)
}

// Locate is like Find, but returns the executable itself, never a wrapper.
func Locate(ctx context.Context, name string) (Program, error) {
	for _, candidate := range append([]string{name}, installedAt[name]...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return Program{Path: path}, nil
		}
	}
	sources, known := catalog[name]
	if !known {
		return Program{}, fmt.Errorf("unknown program %q: it is not on PATH, nor one of %s",
			name, strings.Join(slices.Sorted(maps.Keys(catalog)), ", "))
	}
	dir, from, err := fetchFirst(ctx, sources)
	if err != nil {
		return Program{}, fmt.Errorf("getting %s, which is not on PATH: %w", name, err)
	}
	return Program{Path: filepath.Join(dir, from.file), LibraryPath: libraryPath(dir)}, nil
}

// fetchFirst prefers a source that is cached already, so that it works offline.
func fetchFirst(ctx context.Context, sources []source) (string, source, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", source{}, err
	}
	for _, s := range sources {
		if dir := filepath.Join(cache, s.dir); complete(dir) {
			return dir, s, nil
		}
	}
	var failed, unavailable []error
	for _, s := range sources {
		dir := filepath.Join(cache, s.dir)
		switch err := fillOnce(ctx, dir, s); {
		case err == nil:
			return dir, s, nil
		case errors.Is(err, ErrUnavailable):
			unavailable = append(unavailable, err)
		default:
			failed = append(failed, err)
		}
	}
	if len(failed) > 0 {
		return "", source{}, errors.Join(failed...)
	}
	return "", source{}, errors.Join(unavailable...)
}

// completeMarker is written last. A conda prefix cannot be moved, so filling
// a temporary directory and renaming it would not do.
const completeMarker = ".complete"

func complete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, completeMarker))
	return err == nil
}

func fillOnce(ctx context.Context, dir string, s source) error {
	unlock, err := lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	if complete(dir) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := s.fill(ctx, dir); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, s.file)); err != nil {
		return fmt.Errorf("%s lacks the expected file: %w", s.dir, err)
	}
	return os.WriteFile(filepath.Join(dir, completeMarker), nil, 0o644)
}

func lock(ctx context.Context, dir string) (unlock func(), err error) {
	l := flock.New(dir + ".lock")
	if _, err := l.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return func() { l.Close() }, nil
}

func cacheDir() (string, error) {
	dir := os.Getenv("QUIETBENCH_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("set QUIETBENCH_CACHE: %w", err)
		}
		dir = filepath.Join(base, "quietbench")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o755)
}

// run includes the command's output in its error.
func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

func announce(what string) {
	fmt.Fprintf(os.Stderr, "Getting %s (once)\n", what)
}
