package faults

import (
	"fmt"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

type fault struct {
	name string
	// weight is how often it comes in a long run.
	weight int
	// killsServer is true if it restarts the extender or the planner, which would hide their growth.
	killsServer bool
	inject      func(w *world, node string)
}

var faults = []fault{
	{name: "kill -9 the extender", weight: 12, killsServer: true, inject: (*world).killExtender},
	{name: "kill -9 the planner", weight: 12, killsServer: true, inject: (*world).killPlanner},
	{name: "kill -9 the agent", weight: 12, inject: (*world).killAgent},
	{name: "restart the API server", weight: 1, inject: (*world).restartAPIServer},
	{name: "reboot a node", weight: 4, inject: (*world).rebootNode},
	{name: "remove a node", weight: 3, inject: (*world).removeNode},
	{name: "drain a node", weight: 4, inject: (*world).drainNode},
	{name: "delete a pod", weight: 4, inject: (*world).deletePods},
	{name: "delete a Trial", weight: 4, inject: (*world).deleteTrial},
	{name: "delete a BenchNode", weight: 4, inject: (*world).deleteBenchNode},
	{name: "delete a profile", weight: 3, inject: (*world).deleteProfile},
	{name: "delete a namespace", weight: 2, inject: (*world).deleteNamespace},
	{name: "change a setting", weight: 4, inject: (*world).changeSetting},
	{name: "remove the taints", weight: 4, inject: (*world).removeTaints},
	{name: "fill the journal's disk", weight: 3, inject: (*world).fillDisk},
}

func (w *world) killExtender(string) {
	w.Extender.Kill()
	w.scheduleBystander()
	w.Must(w.Extender.Start())
}

func (w *world) killPlanner(string) { w.Must(w.Planner.Restart()) }

func (w *world) killAgent(node string) { w.Must(w.agents[node].Restart()) }

func (w *world) restartAPIServer(string) {
	from := w.sync()
	w.Must(w.RestartAPIServer(w.Context()))
	w.ignore(from, w.sync())
}

func (w *world) rebootNode(node string) { w.Must(w.agents[node].Reboot(w.Context())) }

func (w *world) drainNode(node string) {
	w.Patch(&corev1.Node{ObjectMeta: named(node)}, "spec: {unschedulable: true}")
	w.deletePods(node)
	w.Patch(&corev1.Node{ObjectMeta: named(node)}, "spec: {unschedulable: false}")
}

// deleteTrial deletes one of a Benchmark's last three.
func (w *world) deleteTrial(string) {
	if trials := w.Trials(w.benchmarks[w.random.IntN(len(w.benchmarks))]); len(trials) > 0 {
		w.Remove(&trials[max(0, len(trials)-1-w.random.IntN(3))])
	}
}

func (w *world) deleteBenchNode(node string) { w.Remove(&v1alpha1.BenchNode{ObjectMeta: named(node)}) }

func (w *world) deleteProfile(string) {
	w.Remove(profile("low"))
	w.awaitStep("restore")
	w.Create(profile("low"))
}

func (w *world) deleteNamespace(string) {
	w.Remove(&corev1.Namespace{ObjectMeta: named(w.benchmarks[0].Namespace)})
	w.benchmarks[0] = nil
}

func (w *world) changeSetting(node string) {
	w.Must(w.agents[node].Write(swappinessFile, foreignValue))
}

func (w *world) removeTaints(name string) {
	node := &corev1.Node{ObjectMeta: named(name)}
	w.Patch(node, "spec: {taints: null}")
	w.ignore(version(node), version(node))
}

// fillDisk lets no file of the agent grow past a few bytes: room for a setting, and not for a journal.
func (w *world) fillDisk(node string) {
	limitFileSize := func(bytes uint64) {
		limit := &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}
		w.Must(unix.Prlimit(w.agents[node].PID(), unix.RLIMIT_FSIZE, limit, nil))
	}
	limitFileSize(16)
	w.awaitStep("tune")
	limitFileSize(unix.RLIM_INFINITY)
}

func (w *world) deletePods(node string) {
	for _, pod := range w.podsOn(node) {
		w.Remove(&pod)
	}
}

// removeNode spares pool-0, since the garbage collector would rightly delete the bystander on it.
func (w *world) removeNode(name string) {
	if name == "pool-0" {
		name = "pool-1"
	}
	node := &corev1.Node{ObjectMeta: named(name)}
	w.Must(w.Refresh(node))
	w.Remove(node)
	for _, pod := range w.podsOn(name) {
		w.Must(client.IgnoreNotFound(w.Client.Delete(w.Context(), &pod, client.GracePeriodSeconds(0))))
	}
	w.awaitStep("restore")
	node.ResourceVersion = ""
	node.UID = ""
	node.Annotations = nil
	node.Spec.Taints = nil
	w.Must(w.AddSimulatedNode(w.Context(), node))
}

// scheduleBystander fails the test unless an ordinary pod gets a node.
func (w *world) scheduleBystander() {
	w.made++
	pod := stack.OrdinaryPod(fmt.Sprint("ordinary-", w.made))
	notInPool := corev1.NodeSelectorRequirement{Key: v1alpha1.LabelPool, Operator: corev1.NodeSelectorOpDoesNotExist}
	pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{notInPool}}},
		},
	}}
	w.Create(pod)
	w.AwaitBound(pod)
	w.Remove(pod)
}
