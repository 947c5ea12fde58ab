package programs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const debianRelease = "bookworm"

// DebianSystem returns the root directory of a minimal Debian for amd64, with the given packages installed.
// It needs root.
func DebianSystem(ctx context.Context, packages ...string) (string, error) {
	include := strings.Join(packages, ",")
	system := source{
		dir:  fmt.Sprintf("system-%s-%.6x", debianRelease, sha256.Sum256([]byte(include))),
		file: "root",
		fill: func(ctx context.Context, dir string) error {
			return debootstrap(ctx, include, filepath.Join(dir, "root"))
		},
	}
	dir, _, err := fetchFirst(ctx, []source{system})
	if err != nil {
		return "", fmt.Errorf("installing Debian %s: %w", debianRelease, err)
	}
	return filepath.Join(dir, system.file), nil
}

func debootstrap(ctx context.Context, include, root string) error {
	unpacked, err := DebianPackage(ctx, "debootstrap")
	if err != nil {
		return err
	}
	announce("a Debian system, which takes minutes")
	// The namespaces take debootstrap's mounts and processes with them, however it ends.
	cmd := exec.CommandContext(ctx, "unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
		filepath.Join(unpacked, "usr/sbin/debootstrap"),
		"--variant=minbase", "--arch=amd64", "--include="+include, debianRelease, root)
	cmd.Args = append(cmd.Args, debianMirror(ctx)...)
	cmd.Env = append(os.Environ(), "DEBOOTSTRAP_DIR="+filepath.Join(unpacked, "usr/share/debootstrap"))
	return run(cmd)
}

// debianMirror returns the mirror in this machine's apt sources. If apt knows none, debootstrap uses its default.
func debianMirror(ctx context.Context) []string {
	listed, _ := exec.CommandContext(ctx, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").Output()
	mirrors := strings.Fields(string(listed))
	return mirrors[:min(1, len(mirrors))]
}
