package integration

import (
	"fmt"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// TestTuning searches a node setting and a parameter. More threads are faster, and over 6 they break the limit.
func TestTuning(t *testing.T) {
	if testing.Short() {
		t.Skip("fits many models, which is slow under the race detector")
	}
	s := start(t, lab.Options{}, stack.Options{})
	benchmark := rated(s, "tuning", 3, "echo rate {{ mul .threads 100 }} wait {{ .threads }}", `
tuning:
  searchSpace: tuning
  params: [{name: threads, min: 1, max: 8, default: 2}]
  trials: 26
  limits: [{metric: {name: wait}, max: 6.5}]`)
	wait := v1alpha1.CustomMetric{Name: "wait", Regex: `wait (\d+)`}
	benchmark.Spec.CustomMetrics = append(benchmark.Spec.CustomMetrics, wait)
	var agents []*lab.Agent
	for i := range 3 {
		agent, err := s.StartReadyAgent(t.Context(), fmt.Sprint("tuning-", i))
		s.Must(err)
		agents = append(agents, agent)
	}
	forGoal := tuningForAGoal(s)
	s.Create(forGoal)
	s.Create(benchmark)
	s.AwaitPhase(benchmark, v1alpha1.BenchmarkBlocked)
	s.Must(s.Apply(t.Context(), []byte(`
apiVersion: quietbench.dev/v1alpha1
kind: SearchSpace
metadata: {name: tuning}
spec: {knobs: [{name: sysctl.vm.swappiness, min: 0, max: "100", step: 10}]}`)))
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return status.Trials.Succeeded >= 6 })
	s.Must(s.Planner.Restart())

	proposals := map[int32]bool{}
	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded) {
		if trial.Spec.Purpose != v1alpha1.PurposeSearch || trial.Status.Outcome != v1alpha1.OutcomeSucceeded {
			continue
		}
		const knob = "sysctl.vm.swappiness"
		got, want := trial.Status.Nodes[0].Settings[knob], trial.Spec.Knobs[knob]
		if got != want || proposals[trial.Spec.Block] {
			t.Errorf("proposal %d ran twice, or with %q in place of %q", trial.Spec.Block, got, want)
		}
		proposals[trial.Spec.Block] = true
	}
	status := benchmark.Status
	improved := len(status.Tuning) == 1 && status.Tuning[0].Improved
	if !improved || fmt.Sprint(status.Tuning[0].Best) != "map[threads:6]" || status.Trials.Succeeded > 26 {
		t.Errorf("after %d trials, the outcome is %+v", status.Trials.Succeeded, status.Tuning)
	}
	contains(s, s.Output("", "results", "tuning"), "profile=auto-tuned", "the candidate is better: +200", "threads=6")
	s.AwaitFree("tuning")
	for _, agent := range agents {
		if changed := agent.Changed(); len(changed) > 0 {
			t.Errorf("%v are not as found", changed)
		}
	}

	s.AwaitFinished(forGoal, v1alpha1.BenchmarkSucceeded)
	if got := forGoal.Status.Tuning; len(got) != 1 || !got[0].Improved || got[0].Best["cores"] != "2" {
		t.Errorf("the outcome for the goal is %+v", got)
	}
	contains(s, s.Output("", "results", "goal"), "goal{formula=metrics.rate / knobs.cores}", "is better: +75")
}

// tuningForAGoal has a rate that rises with the cores, and falls for each core.
// A constraint excludes 3 cores, and 1 core breaks the relative limit.
func tuningForAGoal(s stack.T) *v1alpha1.Benchmark {
	const script = "echo rate {{ add 1200 (mul .cores 100) }} wait {{ if eq .cores 1 }}4001{{ else }}2001{{ end }}"
	benchmark := rated(s, "goal", 3, script, `
tuning:
  params: [{name: cores, values: [4, 3, 2, 1], default: 4}]
  constraints: [4 % knobs.cores == 0]
  goal: {formula: metrics.rate / knobs.cores, better: higher}
  trials: 17
  limits: [{metric: {name: wait}, max: 5ms, failIfWorse: 5%}]
  startFrom: {better: higher, runs: [{knobs: {cores: 2}, value: 700}, {knobs: {cores: 4}, value: 400}]}`)
	wait := v1alpha1.CustomMetric{Name: "wait", Regex: `wait (\d+)`, Unit: "us"}
	benchmark.Spec.CustomMetrics = append(benchmark.Spec.CustomMetrics, wait)
	return benchmark
}
