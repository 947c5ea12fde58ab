package faults

import (
	"flag"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

var (
	count = flag.Int("faults", 0, "how many faults to inject (default: each kind once)")
	seed  = flag.Uint64("seed", 1, "seed for the choice of faults and of the steps at which they are injected")
)

// injectAll injects each fault as some node reaches a step, and returns how many found their step.
func (w *world) injectAll(plan []fault) (timed int) {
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

// draw returns n random faults, by their weights.
func (w *world) draw(n int, sparingServers bool) []fault {
	var weighted, plan []fault
	for _, f := range faults {
		for range f.weight {
			if !sparingServers || !f.killsServer {
				weighted = append(weighted, f)
			}
		}
	}
	for range n {
		plan = append(plan, weighted[w.random.IntN(len(weighted))])
	}
	return plan
}

// footprint returns the goroutines and the heap of the extender and the planner together,
// each after its last collection.
func (w *world) footprint() (goroutines, heapMiB float64) {
	for _, server := range []stack.Server{w.Extender, w.Planner} {
		goroutines += w.Metric(server.MetricsURL, "go_goroutines")
		heapMiB += w.Metric(server.MetricsURL, "go_gc_heap_live_bytes") / (1 << 20)
	}
	return goroutines, heapMiB
}

func TestThePromisesHoldUnderFaults(t *testing.T) {
	w := newWorld(t, *seed)
	total := len(faults)
	var timed int
	if *count == 0 {
		timed = w.injectAll(faults)
	} else {
		// The last three tenths leave the servers alive, so that a leak would show: one to warm up, and two to grow.
		tenth := *count / 10
		total = *count
		timed = w.injectAll(w.draw(*count-3*tenth, false))
		timed += w.injectAll(w.draw(tenth, true))
		goroutines, heap := w.footprint()
		timed += w.injectAll(w.draw(2*tenth, true))
		goroutinesAfter, heapAfter := w.footprint()
		t.Logf("goroutines: %.0f, then %.0f; live heap: %.1f MiB, then %.1f", goroutines, goroutinesAfter, heap, heapAfter)
		if goroutinesAfter > 1.1*goroutines || heapAfter > 1.5*heap {
			t.Error("the servers have grown")
		}
	}
	if w.gatesFailed == 0 {
		// Faults have turned every gate so far into an error.
		w.gateARegression()
	}
	for promise, breaches := range w.breaches() {
		t.Errorf("%s: %q", promise, breaches)
	}
	outcomes := map[v1alpha1.Outcome]int{}
	for _, status := range w.results {
		outcomes[status.Outcome]++
	}
	t.Logf("%d faults, %d at their step; %d binds; trials: %v", total, timed, len(w.binds), outcomes)
	if outcomes[v1alpha1.OutcomeSucceeded] == 0 || outcomes[v1alpha1.OutcomeFailed] == 0 || w.gatesFailed == 0 {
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
	w.sync()
	if len(w.breaches()) > 0 {
		t.Fatalf("with nothing broken, the checker finds %v", w.breaches())
	}

	second := stack.Pod("second", "profile: high")
	second.Spec.NodeName = node
	stray := stack.Pod("stray", "")
	stray.Spec.NodeName = outsideNode
	victim := bystander("victim", outsideNode)
	trial := &v1alpha1.Trial{
		ObjectMeta: stack.Pod("forged", "").ObjectMeta,
		Spec:       v1alpha1.TrialSpec{Purpose: v1alpha1.PurposeMeasure},
	}
	w.Must(w.Planner.Stop())
	w.Create(second, stray, victim, trial)
	w.Remove(victim)
	w.Patch(&corev1.Node{ObjectMeta: named(node)}, "spec: {taints: null}")
	for range 2 {
		trial.Status = v1alpha1.TrialStatus{
			Outcome: v1alpha1.OutcomeFailed,
			EndTime: new(metav1.NowMicro()),
			Metrics: []v1alpha1.Metric{{Better: v1alpha1.Higher}},
		}
		w.Must(w.Client.Status().Update(t.Context(), trial))
	}
	w.catchUp(w.T, trial)
	w.onGate("forged", 0, nil)
	w.sync()
	broken := w.breaches()
	for _, p := range []promise{
		oneHolder, tunedBeforeBound, alwaysPutBack, once, noBystanders, noFalseNumbers, noNewRights, noFalsePass,
	} {
		if len(broken[p]) == 0 {
			t.Errorf("the checker missed that %q was broken", p)
		}
	}
}
