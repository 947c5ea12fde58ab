package main

import (
	"cmp"
	"runtime/debug"
)

// version is set by `make dist` and the Dockerfile.
var version string

// versionOfBuild falls back on the version that Go records, as after `go install`.
func versionOfBuild() string {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return cmp.Or(version, recorded, "(devel)")
}
