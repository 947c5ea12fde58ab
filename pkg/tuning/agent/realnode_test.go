package agent_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

func awaitPod(t testing.TB, pod *corev1.Pod, phase corev1.PodPhase) {
	t.Helper()
	lab.Check(t, lab.Await(t.Context(), func(ctx context.Context) error {
		if err := shared.Client.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		if pod.Status.Phase != phase {
			return fmt.Errorf("the pod's status is %+v", pod.Status)
		}
		return nil
	}))
}

// runPod takes a pod through a run. during is called once the pod is bound.
func (n *node) runPod(pod *corev1.Pod, tuning v1alpha1.NodeTuning, during func()) *v1alpha1.RunStatus {
	n.t.Helper()
	n.ask(tuning, pod)
	n.awaitPhase(v1alpha1.RunReady)
	n.bind(pod)
	during()
	awaitPod(n.t, pod, corev1.PodSucceeded)
	run := n.end()
	n.t.Logf("%s: %+v %q", pod.Spec.Containers[0].Command[2], *run.Noise, run.Disturbances)
	return run
}

func TestFullDiskUnderTheJournal(t *testing.T) {
	lab.RequireRealNodes(t) // For the private mount namespace.
	disk := t.TempDir()
	lab.Check(t, exec.Command("mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", disk).Run())
	t.Cleanup(func() { lab.Check(t, exec.Command("umount", disk).Run()) })
	fill := func() {
		if err := os.WriteFile(disk+"/"+newID("ballast"), make([]byte, 1<<20), 0o644); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk gave %v", err)
		}
	}
	n := simulatedNode(t, "--state-dir="+disk)
	n.ask(tuning)
	n.awaitPhase(v1alpha1.RunReady)

	fill()
	lab.Check(t, n.Restart())
	n.awaitRestored()

	fill()
	n.ask(tuning)
	wantText(t, n.awaitPhase(v1alpha1.RunFailed).Message, "journal", "no space left")
	n.awaitRestored()
}

func TestOnARealNode(t *testing.T) {
	lab.RequireRealNodes(t)
	lab.Check(t, startShared())
	ctx := t.Context()
	nodes, err := shared.AddRealNodes(ctx, lab.NodeOptions{CPUs: "0"})
	lab.Check(t, err)
	machine := nodes[0]
	defer machine.Kill()

	// The neighbour is idle until the node's tcp_fin_timeout, which it shares, is 1.
	neighbour := newPod(t, `while :; do read -r s </proc/sys/net/ipv4/tcp_fin_timeout; [ $s = 1 ] || sleep 0.1; done`,
		func(p *corev1.Pod) {
			p.Spec.HostNetwork = true
			p.Spec.NodeName = machine.Name
		})
	startNoise := func() { lab.Check(t, machine.SetSysctl(ctx, "net.ipv4.tcp_fin_timeout", "1")) }
	stopNoise := func() { lab.Check(t, machine.SetSysctl(ctx, "net.ipv4.tcp_fin_timeout", "60")) }
	awaitPod(t, neighbour, corev1.PodRunning)
	n := startAgent(t, machine.Name)

	n.awaitCondition(v1alpha1.ConditionQuiet, metav1.ConditionTrue)
	startNoise()
	n.awaitCondition(v1alpha1.ConditionQuiet, metav1.ConditionFalse)
	stopNoise()

	const rmem = "4096 8192 8192"
	found, err := machine.Sysctl(ctx, "net.ipv4.tcp_rmem")
	lab.Check(t, err)
	small := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.net.ipv4.tcp_rmem": rmem}}
	brief := newPod(t, "cat /proc/sys/net/ipv4/tcp_rmem", func(p *corev1.Pod) { p.Spec.HostNetwork = true })
	if run := n.runPod(brief, small, func() {}); len(run.Disturbances) > 0 {
		t.Errorf("a brief run was disturbed: %q", run.Disturbances)
	}
	log, err := shared.Clientset.CoreV1().Pods("default").GetLogs(brief.Name, &corev1.PodLogOptions{}).DoRaw(ctx)
	if got := strings.Join(strings.Fields(string(log)), " "); err != nil || got != rmem {
		t.Errorf("the pod saw %q, %v", got, err)
	}

	// The kernel itself refuses this one.
	refused := v1alpha1.Settings{"sysctl.net.ipv4.tcp_rmem": rmem, "sysctl.net.ipv4.tcp_sack": "many"}
	n.ask(v1alpha1.NodeTuning{Settings: refused})
	wantText(t, n.awaitPhase(v1alpha1.RunFailed).Message, "tcp_sack", "refused")
	if now, err := machine.Sysctl(ctx, "net.ipv4.tcp_rmem"); err != nil || now != found {
		t.Errorf("tcp_rmem was %q and is %q, %v", found, now, err)
	}

	// What pods set for themselves is tried in a namespace of the agent's own.
	askForPods := func(value v1alpha1.Text) {
		const name = "sysctl.net.ipv4.tcp_rmem"
		tuning := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{name: value}}
		n.edit(func(spec *v1alpha1.BenchNodeSpec) {
			spec.Run = &v1alpha1.Run{ID: newID("run-"), NodeTuning: tuning, PodSettings: []string{name}}
		})
	}
	askForPods("small")
	n.await(func(s v1alpha1.BenchNodeStatus) bool { return strings.Contains(s.Run.Message, `refused "small"`) })
	askForPods(rmem)
	recorded := n.awaitPhase(v1alpha1.RunReady).Settings
	if now, err := machine.Sysctl(ctx, "net.ipv4.tcp_rmem"); err != nil || now != found || !maps.Equal(recorded, small.Settings) {
		t.Errorf("the node's tcp_rmem was %q and is %q, %v; the run records %v", found, now, err, recorded)
	}

	const busy = "sysbench cpu --time=3 run"
	if run := n.runPod(newPod(t, busy), small, func() {}); len(run.Disturbances) > 0 || run.Noise.CPUSet != "0" {
		t.Errorf("a run alone has %+v and %q", run.Noise, run.Disturbances)
	}

	limited := newPod(t, busy, func(p *corev1.Pod) {
		p.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("200m")}
	})
	run := n.runPod(limited, small, startNoise)
	wantText(t, strings.Join(run.Disturbances, "\n"), "foreign CPU use", "from pod default/"+neighbour.Name, "throttling")
}
