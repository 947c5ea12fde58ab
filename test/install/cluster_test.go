// Package install tests the chart and the plain manifest: real helm, and the servers as pods on real nodes.
// With $QUIETBENCH_BINARY set, it tests that binary, such as one from `make dist`.
package install

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
)

const (
	namespace = "quietbench-system"
	chart     = "../../deploy/chart"
)

// labValues keep the servers off the pool node, and the agent's pod, which could tune this machine, off all nodes.
const labValues = `
server: {nodeSelector: {kubernetes.io/hostname: system}}
agent: {nodeSelector: {no-such-label: "true"}}
`

func TestMain(m *testing.M) { lab.Main(m, "helm", "buildah", "netavark", "prometheus") }

// cluster has a node for the servers, a pool node, and a scheduler for ordinary pods.
type cluster struct {
	*lab.Cluster
	pool      *lab.Node
	scheduler *lab.Process
}

func newCluster(t *testing.T) *cluster {
	lab.RequireRealNodes(t)
	ctx := t.Context()
	c := &cluster{Cluster: lab.New(t, lab.Options{NoCRDs: true})}
	nodes, err := c.AddRealNodes(ctx,
		lab.NodeOptions{Name: "system"}, lab.NodeOptions{Name: "bench", Labels: map[string]string{v1alpha1.LabelPool: "lab"}})
	lab.Check(t, err)
	c.pool = nodes[1]
	for _, archive := range buildImages(t) {
		lab.Check(t, nodes[0].ImportImage(ctx, archive))
	}
	c.scheduler, err = c.StartScheduler(ctx, lab.SchedulerConfig{})
	lab.Check(t, err)
	return c
}

// run runs a program as the owner of a kubeconfig, and returns all that it printed.
func run(t *testing.T, kubeconfig, input, program string, args ...string) (string, error) {
	t.Helper()
	// quietbench must need nothing of the checkout.
	dir := t.TempDir()
	path, err := lab.Binary(t.Context())
	if program != "quietbench" {
		dir = ""
		path, err = programs.Find(t.Context(), program)
	}
	lab.Check(t, err)
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "HOME="+filepath.Dir(kubeconfig))
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// admin runs a command line that must succeed.
func (c *cluster) admin(t *testing.T, line string) string {
	t.Helper()
	words := strings.Fields(line)
	output, err := run(t, c.Kubeconfig, labValues, words[0], words[1:]...)
	if err != nil {
		c.logPods(t)
		t.Fatal(err)
	}
	return output
}

// helm installs or upgrades, and waits until every replica is a new one.
func (c *cluster) helm(t *testing.T, verb, flags string) {
	t.Helper()
	c.admin(t, fmt.Sprintf("helm %s quietbench %s -n %s --values - %s", verb, chart, namespace, flags))
	c.awaitRollout(t)
}

func (c *cluster) awaitRollout(t *testing.T) {
	t.Helper()
	c.admin(t, "kubectl rollout status deployment/quietbench --timeout=60s -n "+namespace)
}

func (c *cluster) logPods(t *testing.T) {
	for _, line := range []string{"get pods -o wide", "get events", "logs -l app.kubernetes.io/name=quietbench --all-containers --prefix --tail=15"} {
		output, _ := run(t, c.Kubeconfig, "", "kubectl", strings.Fields(line+" -n "+namespace)...)
		t.Log(output)
	}
}

func await(t *testing.T, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return lab.Await(ctx, check)
}

func (c *cluster) await(t *testing.T, check func(context.Context) error) {
	t.Helper()
	if err := await(t, check); err != nil {
		c.logPods(t)
		t.Fatal(err)
	}
}

// awaitDoctor waits until the doctor finds as many faults as there are texts, and says each of them.
func (c *cluster) awaitDoctor(t *testing.T, texts ...string) {
	t.Helper()
	c.await(t, func(context.Context) error {
		output, err := run(t, c.Kubeconfig, "", "quietbench", "doctor")
		ok := strings.Count(output, "Fix: ") == len(texts) && (err == nil) == (len(texts) == 0)
		for _, text := range texts {
			ok = ok && strings.Contains(output, text)
		}
		if !ok {
			return fmt.Errorf("expected the faults %q, and the doctor says:\n%s", texts, output)
		}
		return nil
	})
}

// startAgent runs the agent as its pod would: under the chart's account, with its node's name in the token.
func (c *cluster) startAgent(t *testing.T) (*lab.Agent, string) {
	kubeconfig, err := c.ServiceAccountKubeconfig(t.Context(), namespace, "quietbench-agent", c.pool.Name)
	lab.Check(t, err)
	// The servers share this machine's CPUs, and noise is not the subject here.
	flags := []string{"--metrics-listen=:9711", "--idle-window=50ms", "--max-foreign-cpu=100"}
	agent, err := c.StartAgent(t.Context(), c.pool.Name, lab.AgentOptions{Kubeconfig: kubeconfig, Flags: flags})
	lab.Check(t, err)
	t.Cleanup(agent.Kill)
	return agent, kubeconfig
}

func (c *cluster) serverPods(t *testing.T) []corev1.Pod {
	var pods corev1.PodList
	lab.Check(t, c.Client.List(t.Context(), &pods, client.InNamespace(namespace), client.MatchingLabels{"app.kubernetes.io/component": "server"}))
	return pods.Items
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("expected an error with %q, and got: %v", text, err)
	}
}
