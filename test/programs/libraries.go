package programs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// libraryPath lists the shared library directories of unpacked packages.
func libraryPath(dir string) string {
	var found []string
	for _, pattern := range []string{"lib/*-linux-gnu", "usr/lib/*-linux-gnu", "usr/lib/*-linux-gnu/pulseaudio"} {
		matches, _ := filepath.Glob(filepath.Join(dir, pattern)) // The patterns are valid.
		found = append(found, matches...)
	}
	return strings.Join(found, ":")
}

// wrap writes a script that runs a program with its libraries.
func wrap(name string, program Program) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "bin", name)
	script := fmt.Sprintf("#!/bin/sh\nLD_LIBRARY_PATH=%s exec %s \"$@\"\n",
		shellQuote(program.LibraryPath), shellQuote(program.Path))
	if old, err := os.ReadFile(path); err == nil && string(old) == script {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, []byte(script), 0o755)
}

func shellQuote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
