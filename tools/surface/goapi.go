package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/quietbench/quietbench/test/programs"
)

// publicPackages is the import path under which all exported names are a promise.
const publicPackages = "github.com/quietbench/quietbench/pkg"

// apidiff prepares the version in tools/apidiff to run on the checkout in source.
func apidiff(source string, args ...string) (*exec.Cmd, error) {
	checkout, err := programs.Checkout()
	if err != nil {
		return nil, err
	}
	path, err := output(exec.Command("go", "-C", filepath.Join(checkout, "tools", "apidiff"), "tool", "-n", "apidiff"))
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(strings.TrimSpace(path), args...)
	cmd.Dir = source
	return cmd, nil
}

// recordGoAPI writes the compiler's export data for the public packages in source.
func recordGoAPI(source, file string) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	cmd, err := apidiff(source, "-m", "-w", file, publicPackages)
	if err != nil {
		return err
	}
	// Export data names source files, and must not have the directories of whoever records it.
	cmd.Env = append(os.Environ(), "GOFLAGS=-trimpath")
	_, err = output(cmd)
	return err
}

// changedGoAPI describes each incompatible change from the recorded file to the public packages in source.
func changedGoAPI(file, source string) ([]string, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	cmd, err := apidiff(source, "-m", "-incompatible", file, publicPackages)
	if err != nil {
		return nil, err
	}
	// It exits with 0 whatever it finds.
	report, err := output(cmd)
	if err != nil {
		return nil, err
	}
	var changes []string
	for line := range strings.Lines(report) {
		changes = append(changes, "Go API "+strings.TrimPrefix(strings.TrimSpace(line), "- "))
	}
	return changes, nil
}
