package programs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// startDir is read before any test can change directory.
var startDir, _ = os.Getwd()

// Checkout returns the root of the quietbench checkout that the process was started in.
func Checkout() (string, error) {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "quietbench", "main.go")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("run this from inside a checkout of quietbench")
}

// Quietbench returns $QUIETBENCH_BINARY, or else builds the checkout. All
// callers share one file, which Go links again only if the sources changed.
func Quietbench(ctx context.Context) (string, error) {
	if path := os.Getenv("QUIETBENCH_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	checkout, err := Checkout()
	if err != nil {
		return "", err
	}
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, fmt.Sprintf("build-%.6x", sha256.Sum256([]byte(checkout))))
	unlock, err := lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	path := filepath.Join(dir, "quietbench")
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path, "./cmd/quietbench")
	build.Dir = checkout
	return path, run(build)
}
