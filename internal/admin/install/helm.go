package install

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (o Operator) installChart(ctx context.Context, chart *v1alpha1.Chart) error {
	flags := []string{"upgrade", "--install", "--create-namespace", "--values=-", "--repo=" + chart.Repository, "--version=" + chart.Version}
	return o.helm(ctx, chart, flags, chart.Name)
}

func (o Operator) uninstallChart(ctx context.Context, chart *v1alpha1.Chart) error {
	return o.helm(ctx, chart, []string{"uninstall", "--ignore-not-found"})
}

// helm runs the user's own, which has their repositories' logins.
func (o Operator) helm(ctx context.Context, chart *v1alpha1.Chart, flags []string, afterRelease ...string) error {
	release := []string{"--namespace=" + cmp.Or(chart.Namespace, o.Namespace), "--", cmp.Or(chart.Release, o.Kind.Name)}
	cmd := exec.CommandContext(ctx, "helm", slices.Concat(flags, o.HelmFlags, release, afterRelease)...)
	cmd.Stdin = strings.NewReader(chart.Values)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("helm: %w\n%s", err, bytes.TrimSpace(output))
	}
	return nil
}
