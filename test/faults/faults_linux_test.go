package faults

import (
	"flag"
	"fmt"
	"testing"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

var (
	count = flag.Int("faults", 0, "how many faults to inject (default: each kind once)")
	seed  = flag.Uint64("seed", 1, "seed for the choice of faults and of the steps that they strike")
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
	{"kill -9 the extender", 12, true, func(w *world, _ string) {
		w.Extender.Kill()
		w.scheduleBystander()
		w.Must(w.Extender.Start())
	}},
	{"kill -9 the planner", 12, true, func(w *world, _ string) { w.Must(w.Planner.Restart()) }},
	{"kill -9 the agent", 12, false, func(w *world, node string) { w.Must(w.agents[node].Restart()) }},
	{"restart the API server", 1, false, func(w *world, _ string) {
		from := w.sync()
		w.Must(w.RestartAPIServer(w.Context()))
		w.overlook(from, w.sync())
	}},
	{"reboot a node", 4, false, func(w *world, node string) { w.Must(w.agents[node].Reboot(w.Context())) }},
	{"remove a node", 3, false, (*world).removeNode},
	{"drain a node", 4, false, func(w *world, node string) {
		w.Patch(&corev1.Node{ObjectMeta: named(node)}, "spec: {unschedulable: true}")
		w.deletePods(node)
		w.Patch(&corev1.Node{ObjectMeta: named(node)}, "spec: {unschedulable: false}")
	}},
	{"delete a pod", 4, false, (*world).deletePods},
	{"delete a Trial", 4, false, func(w *world, _ string) {
		if trials := w.Trials(w.benchmarks[w.random.IntN(2)]); len(trials) > 0 {
			w.Remove(&trials[max(0, len(trials)-1-w.random.IntN(3))])
		}
	}},
	{"delete a BenchNode", 4, false, func(w *world, node string) { w.Remove(&v1alpha1.BenchNode{ObjectMeta: named(node)}) }},
	{"delete a profile", 3, false, func(w *world, _ string) {
		w.Remove(profile("low"))
		w.awaitStep("restore")
		w.Create(profile("low"))
	}},
	{"delete a namespace", 2, false, func(w *world, _ string) {
		w.Remove(&corev1.Namespace{ObjectMeta: named(w.benchmarks[0].Namespace)})
		w.benchmarks[0] = nil
	}},
	{"change a setting", 4, false, func(w *world, node string) { w.Must(w.agents[node].Write(swappinessFile, meddled)) }},
	{"remove the taints", 4, false, func(w *world, node string) {
		stripped := &corev1.Node{ObjectMeta: named(node)}
		w.Patch(stripped, "spec: {taints: null}")
		w.overlook(version(stripped), version(stripped))
	}},
	{"fill the journal's disk", 3, false, func(w *world, node string) {
		// No file can grow past a few bytes: room for a setting, and not for a journal.
		limit := func(bytes uint64) {
			w.Must(unix.Prlimit(w.agents[node].PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
		}
		limit(16)
		w.awaitStep("tune")
		limit(unix.RLIM_INFINITY)
	}},
}

var steps = []string{"reserve", "tune", "bind", "collect", "restore"}

func (w *world) deletePods(node string) {
	for _, pod := range w.podsOn(node) {
		w.Remove(&pod)
	}
}

// removeNode spares the resident's node: the garbage collector would delete that pod, rightly.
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
	node.ResourceVersion, node.UID, node.Annotations, node.Spec.Taints = "", "", nil, nil
	w.Must(w.AddSimulatedNode(w.Context(), node))
}

// scheduleBystander fails the test unless an ordinary pod gets a node.
func (w *world) scheduleBystander() {
	w.made++
	pod := stack.OrdinaryPod(fmt.Sprint("ordinary-", w.made))
	pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: v1alpha1.LabelPool, Operator: corev1.NodeSelectorOpDoesNotExist}}}},
	}}}
	w.Create(pod)
	w.AwaitBound(pod)
	w.Remove(pod)
}

// strike injects each fault as some node reaches a step, and returns how many found their step.
func (w *world) strike(plan []fault) (timed int) {
	for _, f := range plan {
		w.keepBusy()
		step := steps[w.random.IntN(len(steps))]
		node, reached := w.awaitStep(step)
		if reached {
			timed++
		}
		w.Logf("%s at %s on %s (reached: %v)", f.name, step, node, reached)
		f.inject(w, node)
	}
	w.settle()
	return timed
}

func (w *world) draw(n int, sparingServers bool) []fault {
	var urn, plan []fault
	for _, f := range faults {
		for range f.weight {
			if !sparingServers || !f.killsServer {
				urn = append(urn, f)
			}
		}
	}
	for range n {
		plan = append(plan, urn[w.random.IntN(len(urn))])
	}
	return plan
}

// footprint is the goroutines and the heap of the extender and the planner together, each after its last collection.
func (w *world) footprint() (goroutines, heapMiB float64) {
	for _, server := range []stack.Server{w.Extender, w.Planner} {
		goroutines += w.Metric(server.MetricsURL, "go_goroutines")
		heapMiB += w.Metric(server.MetricsURL, "go_gc_heap_live_bytes") / (1 << 20)
	}
	return goroutines, heapMiB
}

func TestThePromisesHoldUnderFaults(t *testing.T) {
	w := newWorld(t, *seed)
	total, timed := len(faults), 0
	if *count == 0 {
		timed = w.strike(faults)
	} else {
		// The last three tenths leave the servers alive, so that a leak would show: one to warm up, and two to grow.
		tenth := *count / 10
		total, timed = *count, w.strike(w.draw(*count-3*tenth, false))+w.strike(w.draw(tenth, true))
		goroutines, heap := w.footprint()
		timed += w.strike(w.draw(2*tenth, true))
		goroutinesAfter, heapAfter := w.footprint()
		t.Logf("goroutines: %.0f, then %.0f; live heap: %.1f MiB, then %.1f", goroutines, goroutinesAfter, heap, heapAfter)
		if goroutinesAfter > 1.1*goroutines || heapAfter > 1.5*heap {
			t.Error("the servers have grown")
		}
	}
	for promise, breaches := range w.verdict() {
		t.Errorf("%s: %q", promise, breaches)
	}
	outcomes := map[v1alpha1.Outcome]int{}
	for _, status := range w.results {
		outcomes[status.Outcome]++
	}
	t.Logf("%d faults, %d at their step; %d binds; trials: %v", total, timed, len(w.binds), outcomes)
	if outcomes[v1alpha1.OutcomeSucceeded] == 0 || outcomes[v1alpha1.OutcomeFailed] == 0 {
		t.Error("the checker has had nothing to check")
	}
}

// Each promise is broken here by doing, as an administrator, what its guard keeps quietbench from doing.
func TestTheCheckerNoticesEachBrokenPromise(t *testing.T) {
	w := newWorld(t, *seed)
	holder := stack.Pod("holder", "profile: low")
	holder.Annotations[v1alpha1.AnnotationRun] = "run"
	w.Create(holder)
	node := w.AwaitBound(holder)
	if w.sync(); len(w.verdict()) > 0 {
		t.Fatalf("with nothing broken, the checker finds %v", w.verdict())
	}

	squatter, stray := stack.Pod("squatter", "profile: high"), stack.Pod("stray", "")
	squatter.Spec.NodeName, stray.Spec.NodeName = node, outsideNode
	victim := bystander("victim", outsideNode)
	trial := &v1alpha1.Trial{ObjectMeta: stack.Pod("forged", "").ObjectMeta, Spec: v1alpha1.TrialSpec{Purpose: v1alpha1.PurposeMeasure}}
	w.Must(w.Planner.Stop())
	w.Create(squatter, stray, victim, trial)
	w.Remove(victim)
	w.Patch(&corev1.Node{ObjectMeta: named(node)}, "spec: {taints: null}")
	for range 2 {
		trial.Status = v1alpha1.TrialStatus{Outcome: v1alpha1.OutcomeFailed, EndTime: new(metav1.NowMicro()), Metrics: []v1alpha1.Metric{{Better: v1alpha1.Higher}}}
		w.Must(w.Client.Status().Update(t.Context(), trial))
	}
	w.catchUp(w.T, trial)
	w.sync()
	verdict := w.verdict()
	for _, p := range []promise{oneHolder, tunedBeforeBound, alwaysPutBack, once, noBystanders, noFalseNumbers, noNewRights} {
		if len(verdict[p]) == 0 {
			t.Errorf("the checker missed that %q was broken", p)
		}
	}
}
