package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const coresParam = "params: [{name: cores, min: 1, max: 8, default: 2}]"

func withGoal(formula string) string {
	return fmt.Sprintf("tuning: {%s, goal: {formula: %q, better: higher}}\n", coresParam, formula)
}

func TestTheGoalIsAMetricOfEachRun(t *testing.T) {
	metrics := []v1alpha1.Metric{
		{Name: "rate", Value: 120, Resolution: new(10.0)},
		{Name: "latency", Value: 4, Unit: "ms", Labels: map[string]string{"size": "1"}, Resolution: new(0.0)},
		{Name: "latency", Value: 0, Unit: "ms", Labels: map[string]string{"size": "8"}},
		{Name: "cpu_time", Value: 1, Usage: true, Labels: map[string]string{"pod": "main"}},
		{Name: "cpu_time", Value: 2, Usage: true, Labels: map[string]string{"pod": "server"}, Resolution: new(0.0)},
	}
	for _, c := range []struct{ formula, cores, want string }{
		{"metrics.rate / knobs.cores", "", "60 ± 5"},
		{"metrics.rate / knobs.cores", "5", "24 ± 2"},
		{"metrics.latency / 2ms", "", "2 ± 0"},
		{`metrics["cpu_time{pod=server}"]`, "", "2 ± 0"},
		{"metrics.cpu_time", "", "several pods have cpu_time"},
		{`1 / metrics["latency{size=8}"]`, "", "it divides by zero"},
		{"metrics.rate / (knobs.cores - 1)", "1", "it divides by zero"},
		{"pow(-metrics.rate, 0.5)", "", "not a finite number"},
		{"metrics.speed", "", "the run has no metric speed, only cpu_time, latency, rate"},
	} {
		p, err := tunedPlan(t, withGoal(c.formula), "")
		if err != nil {
			t.Fatal(err)
		}
		trial := p.Preview(p.Variants[0])
		if c.cores != "" {
			trial = p.NewTrial(p.Variants[1], Slot{Choice: Choice{Knobs: v1alpha1.Settings{"cores": v1alpha1.Text(c.cores)}}})
		}
		all, err := p.WithGoal(trial, metrics)
		got := fmt.Sprint(err)
		if err == nil && p.Headline().Matches(all[0]) {
			got = fmt.Sprint(all[0].Value, " ± ", *all[0].Resolution)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.formula, got, c.want)
		}
	}
}

func TestGoalsThatCannotBeComputedAreRefused(t *testing.T) {
	const space = "spec: {knobs: [{name: cpu.governor, values: [performance, powersave], default: powersave}, " +
		"{name: sysctl.vm.swappiness, values: [1, 2]}]}"
	inSpace := func(formula string) string {
		return fmt.Sprintf("tuning: {searchSpace: s, goal: {formula: %q, better: lower}}\n", formula)
	}
	for want, spec := range map[string]string{
		"reads no metric":         withGoal("knobs.cores"),
		"must give a number":      withGoal("metrics.rate > 1"),
		`no knob is named "cpus"`: withGoal("metrics.rate / knobs.cpus"),
		"it divides by zero":      withGoal("metrics.rate / (knobs.cores - 2)"),
		"needs a name":            withGoal("metrics.rate") + "metric: {better: lower}",
		"better must be":          "tuning: {" + coresParam + ", goal: {formula: metrics.rate}}",
		"has no default":          inSpace(`metrics.rate * knobs["sysctl.vm.swappiness"]`),
		`"base" sets to`:          inSpace(`knobs["cpu.governor"] == "powersave" ? metrics.a : 1`) + "profiles: [base]",
	} {
		if _, err := tunedPlan(t, spec, space); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnotherGoalRunsTheBaselineAgain(t *testing.T) {
	revisions := map[string]bool{}
	for _, formula := range []string{"metrics.rate", "metrics.rate / knobs.cores"} {
		p, err := tunedPlan(t, withGoal(formula), "")
		if err != nil {
			t.Fatal(err)
		}
		revisions[p.Revision(p.Variants[0])] = true
	}
	if len(revisions) != 2 {
		t.Error("the baseline keeps its runs")
	}
}
