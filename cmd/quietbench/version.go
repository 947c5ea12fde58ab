package main

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by `make dist` and the Dockerfile. Otherwise Go's record of the build serves.
var version string

// identify gives the root its version, and the name by which it was called.
func identify(root *cobra.Command) {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	root.Version = cmp.Or(version, recorded, "(devel)")
	if filepath.Base(os.Args[0]) == "kubectl-quietbench" {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl quietbench"}
	}
}
