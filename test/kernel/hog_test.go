package kernel

import (
	_ "embed"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

const busyLoop = "while :; do :; done"

var (
	//go:embed testdata/mergeable.pl
	mergeableScript string
	//go:embed testdata/writer.pl
	writerScript string
)

// A hog starts a neighbour. It returns the name by which the agent must blame it, and a function that stops it.
type hog func() (name string, stop func())

func testHogs(n node) {
	n.test("pod", func(n node) {
		testHogDuringRun(n, func() (string, func()) { return n.startDaemonSet(busyLoop) })
	})
	n.test("service", func(n node) {
		testHogDuringRun(n, func() (string, func()) { return n.startService("spinner", "sh", busyLoop) })
	})
	n.test("kernel-thread", func(n node) {
		// This comes before the run, so that ksmd is the only noise in it.
		_, stop := n.startService("mergeable", "--service-type=forking perl", mergeableScript)
		defer stop()
		testHogDuringRun(n, n.startKSM)
	})
	n.test("disk", func(n node) {
		testHogDuringRun(n, func() (string, func()) { return n.startService("writer", "perl", writerScript) })
	})
	n.test("before", testHogBeforeRun)
}

func testHogDuringRun(n node, start hog) {
	benchmark := n.start(workload{script: sysbench, gated: true})
	name, stop := start()
	defer stop()
	n.openGate(benchmark)
	status := n.awaitOutcome(benchmark, v1alpha1.OutcomeDisturbed)
	if status.Reason != v1alpha1.ReasonNoise || !strings.Contains(status.Message, name) {
		n.Errorf("the Trial does not blame noise from %s", name)
	}
}

func testHogBeforeRun(n node) {
	name, stop := n.startService("early-spinner", "sh", busyLoop)
	defer stop()
	message := n.awaitCondition(v1alpha1.ConditionQuiet, metav1.ConditionFalse)
	if !strings.Contains(message, name) {
		n.Errorf("the condition does not name %s", name)
	}
}

// startDaemonSet runs a script in a pod that may get onto a held node, and returns the pod's name.
func (n node) startDaemonSet(script string) (name string, stop func()) {
	n.Helper()
	pod := stack.OrdinaryPod("neighbour")
	pod.Spec.RestartPolicy = corev1.RestartPolicyAlways
	pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: n.vm.Name}
	pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	pod.Spec.Containers[0].Command = []string{"sh", "-c", script}
	labels := map[string]string{"app": pod.Name}
	daemonSet := &appsv1.DaemonSet{ObjectMeta: pod.ObjectMeta}
	daemonSet.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
	daemonSet.Spec.Template.Labels = labels
	daemonSet.Spec.Template.Spec = pod.Spec
	n.Create(daemonSet)
	running := n.awaitRunning(daemonSet.Namespace, labels)
	return running.Name, func() { n.remove(daemonSet, labels) }
}

// startService runs a script as a systemd service, and returns the unit's name.
// Options for systemd-run may come before the interpreter.
func (n node) startService(service, interpreter, script string) (unit string, stop func()) {
	n.Helper()
	unit = service + ".service"
	file := "/run/" + service
	n.shell(fmt.Sprintf("cat >%s <<'END'\n%s\nEND\nsystemd-run --unit=%s %s %[1]s", file, script, unit, interpreter))
	return unit, func() { n.shell("systemctl stop " + unit) }
}

// startKSM makes the kernel thread ksmd scan all mergeable memory without a pause.
func (n node) startKSM() (name string, stop func()) {
	n.Helper()
	n.shell("cd /sys/kernel/mm/ksm; echo 0 >sleep_millisecs; echo 1 >run")
	// With 2, ksmd also forgets the pages, so its counters do not change in a later snapshot.
	return "ksmd", func() { n.shell("echo 2 >/sys/kernel/mm/ksm/run") }
}
