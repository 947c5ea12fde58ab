package integration

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

func awaitBenchNode(s stack.T, name string, condition func(*v1alpha1.BenchNode) bool) (bench *v1alpha1.BenchNode) {
	s.Helper()
	s.Eventually(func() error {
		bench = &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if err := s.Refresh(bench); err != nil {
			return err
		}
		if !condition(bench) {
			return fmt.Errorf("%s is %+v, %+v", name, bench.Spec, bench.Status)
		}
		return nil
	})
	return bench
}

// The group's second node keeps the bind waiting while the first one's run breaks.
func testInterruptedBeforeBind(s stack.T) {
	pod := stack.Pod("unlucky", s.AddPool("shaky", 2)+"\nnodes: 2\ngroup: shaky")
	first := startAgent(s, "shaky-0")
	second := startAgent(s, "shaky-1")
	second.Kill()
	// A Trial keeps a hold whose run has broken, where a lone pod would not.
	trial := &v1alpha1.Trial{
		ObjectMeta: *pod.ObjectMeta.DeepCopy(),
		Spec:       v1alpha1.TrialSpec{Purpose: v1alpha1.PurposeMeasure},
	}
	trial.Labels[v1alpha1.LabelHolding] = "shaky"
	s.Create(trial, pod)
	isReady := func(b *v1alpha1.BenchNode) bool { return benchnode.RunPhaseOf(b) == v1alpha1.RunReady }
	held := awaitBenchNode(s, "shaky-0", isReady).Spec.Hold
	s.Must(first.Restart())
	s.Must(second.Start())
	s.AwaitBound(pod)
	again := awaitBenchNode(s, "shaky-0", func(b *v1alpha1.BenchNode) bool { return b.Spec.Hold != nil }).Spec.Hold
	if again.ID == held.ID || again.Since.Sub(held.Since.Time) >= 2*time.Minute {
		s.Errorf("the hold %+v was followed by %+v, and should have ended before its start deadline", held, again)
	}
	s.Remove(pod, trial)
	s.AwaitFree("shaky")
}

func testLeavingThePool(s stack.T) {
	pod := stack.Pod("last", s.AddPool("leaving", 1)+"\nprofile: leaving")
	agent := startAgent(s, "leaving-0")
	s.Create(profile("leaving", v1alpha1.Settings{"sysctl.vm.swappiness": "1"}))
	createWhenKnown(s, pod)
	s.AwaitBound(pod)
	// Without the label, the DaemonSet stops its pod for good.
	s.Patch(node("leaving-0"), "metadata: {labels: {"+v1alpha1.LabelPool+": null}}")
	s.Must(agent.Stop())
	s.Remove(pod)
	bench := awaitBenchNode(s, "leaving-0", func(b *v1alpha1.BenchNode) bool { return b.Spec.Run == nil })
	bench.Status.Heartbeat.Time = time.Now().Add(-time.Hour)
	s.Must(s.Client.Status().Update(s.Context(), bench))
	s.AwaitFree("leaving")
	if changed := agent.Changed(); len(changed) > 0 {
		s.Errorf("%v are still changed", changed)
	}
}
