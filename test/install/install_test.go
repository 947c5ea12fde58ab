package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/docs"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
	"github.com/quietbench/quietbench/test/stack"
)

const (
	// Pods may set this one in every version that we support.
	setting = "net.ipv4.tcp_fin_timeout"
	tuned   = "17"
	profile = `
apiVersion: quietbench.dev/v1alpha1
kind: TuningProfile
metadata: {name: small}
spec: {settings: {sysctl.` + setting + ": " + tuned + "}}"
	uninstall = "helm uninstall quietbench --wait --timeout=45s -n " + namespace
)

// benchmark's result is the setting's value that its pod sees.
func benchmark(name string, repetitions int) string {
	return fmt.Sprintf(`
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: %s}
spec:
  profiles: [default, small]
  repetitions: %d
  customMetrics: [{name: timeout, regex: '(\d+)$'}]
  workload:
    template: |
      template:
        spec:
          containers:
          - {name: main, image: %s, imagePullPolicy: Never, command: [cat, /proc/sys/net/ipv4/tcp_fin_timeout]}
`, name, repetitions, lab.Image)
}

const worseningHistory = `
apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: nightly}
spec:
  history: {}
  builds: ["1000", "500"]
  repetitions: 1
  customMetrics: [{name: rate, regex: '(\d+)$'}]
  workload:
    template: |
      template:
        spec:
          containers:
          - {name: main, image: ` + lab.Image + `, imagePullPolicy: Never, command: [echo, "{{ .build }}"]}
`

// The steps share one cluster, so each installation also shows that the last one left nothing in its way.
func TestInstall(t *testing.T) {
	c := newCluster(t)
	c.awaitDoctor(t, "the cluster has no kind")
	if !t.Run("own scheduler", c.testOwnScheduler) {
		return
	}
	if !t.Run("cluster's scheduler", c.testClusterScheduler) {
		return
	}
	t.Run("plain manifest", c.testPlainManifest)
}

// openManual starts on the page about installing. The image that a reader would have pushed is on the servers' node.
func (c *cluster) openManual(t *testing.T) *docs.Reader {
	pushed := strings.Replace(c.Image, "localhost", "registry.example.com", 1)
	lab.Check(t, c.System.TagImage(t.Context(), c.Image, pushed))
	manual := docs.Open(t, docs.InstallPage, docs.Options{
		Kubeconfig: c.Kubeconfig, Programs: []string{"helm"},
		Placeholders: []string{"NODE", c.pool.Name, "helm install", "helm install --values lab.yaml"},
	})
	lab.Check(t, os.WriteFile(filepath.Join(manual.Dir, "lab.yaml"), []byte(stack.ChartValues), 0o600))
	return manual
}

func (c *cluster) testOwnScheduler(t *testing.T) {
	manual := c.openManual(t)
	manual.UpTo("quietbench doctor")
	c.awaitRollout(t)
	c.awaitDoctor(t, "nothing tunes or measures bench")
	agent, agentKubeconfig := c.startAgent(t)
	c.awaitDoctor(t)
	manual.UpTo("helm uninstall")
	lab.Check(t, c.Apply(t.Context(), []byte(profile)))
	prometheus := c.startPrometheus(t)
	// Fewer repetitions would give the dashboard no interval.
	c.runBenchmark(t, "own", 5)
	t.Run("rights", func(t *testing.T) { c.testRights(t, agentKubeconfig) })
	t.Run("kinds", c.testKindRights)
	_, err := stack.Run(t, c.Kubeconfig, worseningHistory, "quietbench", "run", "-f", "-")
	lab.Check(t, err)
	t.Run("queries", prometheus.testQueries)

	c.helm(t, "upgrade", "--set pool.maxNodesPerNamespace=3,server.replicas=1,uninstall.timeout=8s")
	restored := c.holdNode(t, "first")
	agent.Kill()
	prometheus.awaitAlert(t, "QuietbenchAgentDown")
	_, err = stack.Run(t, c.Kubeconfig, "", "helm", strings.Fields(uninstall)[1:]...)
	wantError(t, err, "node bench is not restored")
	if restored(t.Context()) == nil {
		t.Error("the node was given back while its agent was down")
	}

	lab.Check(t, agent.Start())
	c.await(t, restored)
	restored = c.holdNode(t, "second")
	manual.Finish(`release "quietbench" uninstalled`)
	lab.Check(t, restored(t.Context()))
	c.admin(t, "quietbench kinds uninstall cron")
	c.checkUninstalled(t, "own")
}

func (c *cluster) testClusterScheduler(t *testing.T) {
	c.helm(t, "install", "--set scheduler.mode=cluster,server.replicas=1,certificates.lifetime=20s")
	c.startAgent(t)
	c.awaitRotation(t)
	c.helm(t, "upgrade", "--set scheduler.mode=cluster")
	c.awaitDoctor(t)

	pod := markedPod("waiting")
	lab.Check(t, c.Client.Create(t.Context(), pod))
	c.awaitDoctor(t, "the cluster's scheduler does not know the extender")
	address := c.extenderAddress(t)
	c.testBindNeedsCertificate(t, address, pod)
	lab.Check(t, c.Client.Delete(t.Context(), pod))

	c.registerExtender(t, address)
	c.runBenchmark(t, "cluster", 1)
	restored := c.holdNode(t, "third")
	c.admin(t, uninstall)
	lab.Check(t, restored(t.Context()))
	c.checkUninstalled(t, "cluster")
}

func (c *cluster) testPlainManifest(t *testing.T) {
	scheduler := stack.SchedulerImage(t, "oldest-kube-scheduler", programs.OldestKubernetes)
	lab.Check(t, c.System.ImportImage(t.Context(), scheduler))
	// The manifest takes no values. The agent's pod, which could tune this machine, gets a selector that no node matches.
	manifest, err := os.ReadFile("../../deploy/quietbench.yaml")
	lab.Check(t, err)
	const agentsSelector = "hostIPC: true\n      nodeSelector: {"
	if strings.Count(string(manifest), agentsSelector) != 1 {
		t.Fatal("the manifest's agent has no nodeSelector")
	}
	edited := strings.Replace(string(manifest), agentsSelector, agentsSelector+`no-such-label: "true"`, 1)
	// The node for benchmarks has none of the servers' images.
	c.admin(t, "kubectl cordon bench")
	_, err = stack.Run(t, c.Kubeconfig, edited, "kubectl", "apply", "--server-side", "--force-conflicts", "-f", "-")
	lab.Check(t, err)
	c.awaitRollout(t)
	c.admin(t, "kubectl uncordon bench")
	c.startAgent(t)
	c.admin(t, "quietbench drain")
	c.awaitDoctor(t, "quietbench drain --undo")
	c.admin(t, "quietbench drain --undo")
	c.awaitDoctor(t)
	c.runBenchmark(t, "plain", 1)
}

// runBenchmark runs as a user who has only the stock edit role, in one namespace.
func (c *cluster) runBenchmark(t *testing.T, name string, repetitions int) {
	kubeconfig := c.user(t, name, "edit")
	if _, err := stack.Run(t, kubeconfig, benchmark(name, repetitions), "quietbench", "run", "-f", "-"); err != nil {
		t.Fatal(err)
	}
	trials := c.trials(t, name)
	if len(trials) != 2*repetitions {
		t.Fatalf("%d trials ran", len(trials))
	}
	for _, trial := range trials {
		status := trial.Status
		wantTuned := trial.Spec.Profile == "small"
		if status.Outcome != v1alpha1.OutcomeSucceeded || (status.Metrics[0].Value == 17) != wantTuned {
			t.Errorf("%s gave %+v", trial.Spec.Variant, status)
		}
	}
}

func (c *cluster) user(t *testing.T, name, role string) string {
	c.admin(t, fmt.Sprintf("kubectl create rolebinding %[1]s --user=%[1]s --clusterrole=%[2]s", name, role))
	kubeconfig, err := c.UserKubeconfig(name)
	lab.Check(t, err)
	c.await(t, func(context.Context) error {
		_, err := stack.Run(t, kubeconfig, "", "kubectl", "auth", "can-i", "create", "benchmarks.quietbench.dev")
		return err
	})
	return kubeconfig
}

func (c *cluster) trials(t *testing.T, benchmark string) []v1alpha1.Trial {
	var list v1alpha1.TrialList
	lab.Check(t, c.Client.List(t.Context(), &list, client.MatchingLabels{v1alpha1.LabelBenchmark: benchmark}))
	return list.Items
}

// markedPod leaves the rest of the marking to the webhook.
func markedPod(name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceDefault, Name: name,
			Labels:      map[string]string{v1alpha1.LabelBenchmark: "by-hand"},
			Annotations: map[string]string{v1alpha1.AnnotationPlacement: "profile: small"},
		},
		Spec: corev1.PodSpec{
			// So that the node itself gets the setting.
			HostNetwork:                   true,
			TerminationGracePeriodSeconds: new(int64(0)),
			Containers: []corev1.Container{
				{Name: "main", Image: lab.Image, ImagePullPolicy: corev1.PullNever},
			},
		},
	}
}

// holdNode starts a pod that never ends. It returns the check that the node is back as it was.
func (c *cluster) holdNode(t *testing.T, name string) func(context.Context) error {
	var before string
	restored := func(ctx context.Context) error {
		var node corev1.Node
		value, err := c.pool.Sysctl(ctx, setting)
		if err != nil {
			return err
		}
		if err := c.Client.Get(ctx, client.ObjectKey{Name: c.pool.Name}, &node); err != nil {
			return err
		}
		changed := value == tuned || before != "" && value != before
		if changed || slices.ContainsFunc(node.Spec.Taints, placement.IsReservation) {
			return fmt.Errorf("%s is %s, and the taints are %v", setting, value, node.Spec.Taints)
		}
		before = value
		return nil
	}
	c.await(t, restored)
	pod := markedPod(name)
	c.await(t, func(ctx context.Context) error { return c.Client.Create(ctx, pod) })
	c.admin(t, "kubectl wait --for=condition=Ready --timeout=1m pod/"+name)
	wantError(t, restored(t.Context()), tuned)
	return restored
}

func (c *cluster) checkUninstalled(t *testing.T, benchmark string) {
	c.await(t, func(context.Context) error {
		const kinds = "pods,jobs,secrets,serviceaccounts,clusterroles,clusterrolebindings," +
			"validatingadmissionpolicies,validatingadmissionpolicybindings," +
			"mutatingwebhookconfigurations,validatingwebhookconfigurations"
		left := c.admin(t, "kubectl get -o name -n "+namespace+" "+kinds)
		for line := range strings.Lines(left) {
			if strings.Contains(line, "quietbench") {
				return fmt.Errorf("%s is left", line)
			}
		}
		return nil
	})
	if len(c.trials(t, benchmark)) == 0 {
		t.Error("the results are gone")
	}
}
