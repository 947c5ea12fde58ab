package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// DebianPackage returns a directory that holds the files of a Debian package,
// and of those of its dependencies that this machine lacks.
func DebianPackage(ctx context.Context, name string) (string, error) {
	dir, _, err := fetchFirst(ctx, []source{debian(name, "")})
	if err != nil {
		return "", fmt.Errorf("getting the Debian package %s: %w", name, err)
	}
	return dir, nil
}

func debian(pkg, file string) source {
	return source{
		dir:  "debian-" + pkg,
		file: file,
		fill: func(ctx context.Context, dir string) error { return unpackDebian(ctx, pkg, dir) },
	}
}

// aptConfig keeps all of apt's state in one directory and turns off the
// machine's hooks, so that apt needs no root and changes nothing.
const aptConfig = `Dir::State::lists "%[1]s/lists";
Dir::State::extended_states "%[1]s/extended_states";
Dir::Cache "%[1]s/cache";
Dir::Log "%[1]s";
Debug::NoLocking "true";
APT::Sandbox::User "root";
APT::Install-Recommends "false";
Acquire::Languages "none";
Acquire::Retries "3";
#clear Acquire::IndexTargets::deb::DEP-11;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
`

func unpackDebian(ctx context.Context, pkg, dir string) error {
	if _, err := exec.LookPath("apt-get"); err != nil {
		return fmt.Errorf("apt-get: %w", ErrUnavailable)
	}
	announce("the Debian package " + pkg)
	state := filepath.Join(filepath.Dir(dir), "apt")
	unlock, err := lock(ctx, state)
	if err != nil {
		return err
	}
	defer unlock()

	archives := filepath.Join(state, "cache", "archives")
	if err := os.RemoveAll(archives); err != nil {
		return err
	}
	defer os.RemoveAll(archives)
	for _, d := range []string{filepath.Join(archives, "partial"), filepath.Join(state, "lists", "partial"), dir} {
		if err := os.MkdirAll(d, 0o755); err != nil {
			return err
		}
	}
	config := filepath.Join(state, "apt.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, aptConfig, state), 0o644); err != nil {
		return err
	}
	apt := func(args ...string) error {
		args = append([]string{"--config-file", config, "--yes"}, args...)
		return run(exec.CommandContext(ctx, "apt-get", args...))
	}

	// Mirrors drop superseded files, so old lists give failed downloads.
	updated := filepath.Join(state, "updated")
	if info, err := os.Stat(updated); err != nil || time.Since(info.ModTime()) > time.Hour {
		if err := apt("update"); err != nil {
			return err
		}
		if err := os.WriteFile(updated, []byte("\n"), 0o644); err != nil {
			return err
		}
	}
	if err := apt("install", "--download-only", "--reinstall", pkg); err != nil {
		os.Remove(updated)
		return err
	}
	debs, err := filepath.Glob(filepath.Join(archives, "*.deb"))
	if err != nil {
		return err
	}
	for _, deb := range debs {
		if err := run(exec.CommandContext(ctx, "dpkg-deb", "--extract", deb, dir)); err != nil {
			return err
		}
	}
	return mergeUsr(dir)
}

// mergeUsr makes bin/x reach usr/bin/x in releases that have moved it there.
func mergeUsr(dir string) error {
	if err := os.Symlink("usr/bin", filepath.Join(dir, "bin")); !os.IsExist(err) {
		return err
	}
	return nil
}
