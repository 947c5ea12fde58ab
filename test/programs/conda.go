package programs

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// conda gets a program from a conda-forge package, given as NAME or NAME=VERSION.
func conda(spec, program string) source {
	return source{
		dir:  "conda-" + strings.ReplaceAll(spec, "=", "-"),
		file: filepath.Join("bin", program),
		fill: func(ctx context.Context, dir string) error {
			for _, client := range []string{"micromamba", "mamba", "conda"} {
				if path, err := exec.LookPath(client); err == nil {
					announce(spec + " from conda-forge")
					return run(exec.CommandContext(ctx, path, "create", "--yes", "--quiet",
						"--prefix", dir, "--override-channels", "--channel", "conda-forge", spec))
				}
			}
			return fmt.Errorf("micromamba, mamba or conda: %w", ErrUnavailable)
		},
	}
}
