package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
)

// Namespace is where the chart is installed.
const Namespace = "quietbench-system"

// ChartValues keep the servers off the pool nodes, and the agent's pod, which could tune this machine, off all nodes.
const ChartValues = `
server: {nodeSelector: {kubernetes.io/hostname: system}}
agent: {nodeSelector: {no-such-label: "true"}}
`

// ChartPrograms are what a package that makes a ChartLab must pass to lab.Main.
func ChartPrograms() []string { return []string{"helm", "buildah", "netavark"} }

// ChartLab is a lab in which the chart can be installed. It has no pool nodes yet.
type ChartLab struct {
	*lab.Cluster
	// System is the node for the servers. It has Image, and the scheduler's.
	System           *lab.Node
	Image            string
	DefaultScheduler *lab.Process

	// imageArchive has Image.
	imageArchive string
}

// NewChartLab starts a lab that ends with the test. It skips the test where real nodes cannot run.
func NewChartLab(t testing.TB, options lab.Options) *ChartLab {
	t.Helper()
	lab.RequireRealNodes(t)
	options.NoCRDs = true
	c := &ChartLab{Cluster: lab.New(t, options)}
	nodes, err := c.AddRealNodes(t.Context(), lab.NodeOptions{Name: "system"})
	lab.Check(t, err)
	var archives []string
	c.System = nodes[0]
	c.Image, archives = buildImages(t)
	c.imageArchive = archives[0]
	for _, archive := range archives {
		lab.Check(t, c.System.ImportImage(t.Context(), archive))
	}
	c.DefaultScheduler, err = c.StartScheduler(t.Context(), lab.SchedulerConfig{})
	lab.Check(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			c.logPods(t)
		}
	})
	return c
}

// Install starts a lab and installs the chart with helm. Its agents get the chart's account.
// The test fails if the API server refuses either account anything, even a request whose failure is only logged.
func Install(t testing.TB, helmFlags ...string) T {
	t.Helper()
	return newAuditedLab(t).install(t, ChartValues, helmFlags...)
}

func newAuditedLab(t testing.TB) *ChartLab {
	t.Helper()
	audit := newAudit(t)
	c := NewChartLab(t, lab.Options{APIServerFlags: audit.flags()})
	t.Cleanup(func() { audit.check(t) })
	return c
}

func (c *ChartLab) install(t testing.TB, values string, helmFlags ...string) T {
	t.Helper()
	lab.Check(t, c.ApplyFiles(t.Context(), InCheckout(t, "deploy/namespace.yaml")))
	args := []string{
		"install", "quietbench", InCheckout(t, "deploy/chart"), "-n", Namespace, "--values=-", "--wait", "--timeout=2m",
	}
	_, err := Run(t, c.Kubeconfig, values, "helm", append(args, helmFlags...)...)
	lab.Check(t, err)
	return T{TB: t, Stack: &Stack{Cluster: c.Cluster, underChart: true}}
}

// AgentKubeconfig has what the agent's pod would: the chart's account, with its node's name in the token.
func AgentKubeconfig(ctx context.Context, c *lab.Cluster, node string) (string, error) {
	return c.ServiceAccountKubeconfig(ctx, Namespace, "quietbench-agent", node)
}

// logPods runs after the test's own context has ended.
func (c *ChartLab) logPods(t testing.TB) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, line := range []string{
		"get pods -o wide",
		"get events",
		"logs -l app.kubernetes.io/name=quietbench --all-containers --prefix --tail=15",
	} {
		output, _ := run(ctx, c.Dir, c.Kubeconfig, "", "kubectl", strings.Fields(line+" -n "+Namespace))
		t.Log(output)
	}
}

// InCheckout returns the path of one of the project's files.
func InCheckout(t testing.TB, path string) string {
	t.Helper()
	checkout, err := programs.Checkout()
	lab.Check(t, err)
	return filepath.Join(checkout, path)
}

// Run runs a program as the owner of a kubeconfig, and returns all that it printed.
func Run(t testing.TB, kubeconfig, input, program string, args ...string) (string, error) {
	dir := ""
	if program == "quietbench" {
		dir = t.TempDir() // It must need nothing of the checkout.
	}
	return run(t.Context(), dir, kubeconfig, input, program, args)
}

// Find is programs.Find, and also knows quietbench.
func Find(ctx context.Context, program string) (string, error) {
	if program == "quietbench" {
		return lab.Binary(ctx)
	}
	return programs.Find(ctx, program)
}

func run(ctx context.Context, dir, kubeconfig, input, program string, args []string) (string, error) {
	path, err := Find(ctx, program)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "HOME="+filepath.Dir(kubeconfig))
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output), err
}
