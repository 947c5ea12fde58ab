// Command surface guards what users of a release depend on: the exported Go
// API, the CRDs, the commands and flags, the chart's values and the metrics.
// Run it from the root of the checkout.
//
//	surface check               fails if anything of a release in test/releases is gone or has changed
//	surface record SOURCE NAME  records the checkout in SOURCE as test/releases/NAME
//
// Additions pass, and so do changes to help texts and descriptions.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	releasesDir = "test/releases"
	// These are in each release's directory.
	itemsFile = "surface.txt"
	goAPIFile = "go-api.zip"
	crdsDir   = "crds"
)

func main() {
	log.SetFlags(0)
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "check":
		err = check()
	case len(args) == 3 && args[0] == "record":
		err = record(args[1], filepath.Join(releasesDir, args[2]))
	default:
		err = errors.New("usage: surface check | surface record SOURCE NAME")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func record(source, release string) error {
	current, err := itemsOf(source)
	if err != nil {
		return err
	}
	// CopyFS overwrites nothing, so a release cannot be recorded twice.
	err = os.CopyFS(filepath.Join(release, crdsDir), os.DirFS(filepath.Join(source, "deploy", "crds")))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(release, itemsFile), []byte(current.String()), 0o644); err != nil {
		return err
	}
	return recordGoAPI(source, filepath.Join(release, goAPIFile))
}

func check() error {
	releases, err := os.ReadDir(releasesDir)
	if err != nil {
		return err
	}
	if len(releases) == 0 {
		return fmt.Errorf("no release is recorded in %s", releasesDir)
	}
	current, err := itemsOf(".")
	if err != nil {
		return err
	}
	var errs []error
	for _, release := range releases {
		errs = append(errs, checkRelease(release.Name(), current))
	}
	return errors.Join(errs...)
}

func checkRelease(name string, current items) error {
	release := filepath.Join(releasesDir, name)
	text, err := os.ReadFile(filepath.Join(release, itemsFile))
	if err != nil {
		return err
	}
	changes := changedItems(parseItems(string(text)), current)

	crdChanges, err := changedCRDs(filepath.Join(release, crdsDir), filepath.Join("deploy", "crds"))
	if err != nil {
		return err
	}
	changes = append(changes, crdChanges...)

	apiChanges, err := changedGoAPI(filepath.Join(release, goAPIFile), ".")
	if err != nil {
		return err
	}
	changes = append(changes, apiChanges...)

	if len(changes) > 0 {
		return fmt.Errorf("these changes break users of release %s:\n  %s", name, strings.Join(changes, "\n  "))
	}
	return nil
}

// output runs a command and returns its standard output. An error includes its standard error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(stdout), nil
}
