// Package install tests the chart and the plain manifest: real helm, and the servers as pods on real nodes.
// With $QUIETBENCH_BINARY set, it tests that binary, such as one from `make dist`.
package install

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

const (
	namespace = stack.Namespace
	chart     = "../../deploy/chart"
)

func TestMain(m *testing.M) {
	lab.Main(m, append(stack.ChartPrograms(), "prometheus", "oldest-kube-scheduler")...)
}

// cluster has one node for benchmarks, and no quietbench yet.
type cluster struct {
	*stack.ChartLab
	pool *lab.Node
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{ChartLab: stack.NewChartLab(t, lab.Options{})}
	nodes, err := c.AddRealNodes(t.Context(), lab.NodeOptions{Name: "bench"})
	lab.Check(t, err)
	c.pool = nodes[0]
	return c
}

// admin runs a command line that must succeed.
func (c *cluster) admin(t *testing.T, line string) string {
	t.Helper()
	words := strings.Fields(line)
	output, err := stack.Run(t, c.Kubeconfig, stack.ChartValues, words[0], words[1:]...)
	lab.Check(t, err)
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

func await(t *testing.T, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return lab.Await(ctx, check)
}

func (c *cluster) await(t *testing.T, check func(context.Context) error) {
	t.Helper()
	if err := await(t, check); err != nil {
		t.Fatal(err)
	}
}

// awaitDoctor waits until the doctor finds as many faults as there are texts, and says each of them.
func (c *cluster) awaitDoctor(t *testing.T, texts ...string) {
	t.Helper()
	c.await(t, func(context.Context) error {
		output, err := stack.Run(t, c.Kubeconfig, "", "quietbench", "doctor")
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
	kubeconfig, err := stack.AgentKubeconfig(t.Context(), c.Cluster, c.pool.Name)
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
	servers := client.MatchingLabels{"app.kubernetes.io/component": "server"}
	lab.Check(t, c.Client.List(t.Context(), &pods, client.InNamespace(namespace), servers))
	return pods.Items
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("expected an error with %q, and got: %v", text, err)
	}
}
