package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A goTool is a Go program that the module in tools/NAME pins.
type goTool struct {
	name, module, version string
	// toolchain is set if it needs a newer Go than quietbench does.
	toolchain string
}

var (
	metricsServer = goTool{name: "metrics-server", module: "sigs.k8s.io/metrics-server", version: "v0.8.1"}
	jobSet        = goTool{name: "jobset", module: "sigs.k8s.io/jobset", version: "v0.13.0", toolchain: "go1.27.3"}
)

func (t goTool) command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	checkout, err := Checkout()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = filepath.Join(checkout, "test", "programs", "tools", t.name)
	if t.toolchain != "" {
		cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+t.toolchain)
	}
	return cmd, nil
}

func (t goTool) source() source {
	return source{
		dir:  "go-" + t.name + "-" + t.version,
		file: t.name,
		fill: func(ctx context.Context, dir string) error {
			announce(t.module + ", which takes minutes to compile")
			build, err := t.command(ctx, "build", "-buildvcs=false", "-o", filepath.Join(dir, t.name), "tool")
			if err != nil {
				return err
			}
			return run(build)
		},
	}
}

// JobSetConfig returns the directory that has JobSet's crd/bases and webhook manifests. It compiles nothing.
func JobSetConfig(ctx context.Context) (string, error) {
	download, err := jobSet.command(ctx, "mod", "download", jobSet.module)
	if err != nil {
		return "", err
	}
	if err := run(download); err != nil {
		return "", err
	}
	list, err := jobSet.command(ctx, "list", "-m", "-f", "{{.Dir}}", jobSet.module)
	if err != nil {
		return "", err
	}
	dir, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", list, err)
	}
	return filepath.Join(strings.TrimSpace(string(dir)), "config", "components"), nil
}
