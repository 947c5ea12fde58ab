package nexttrial

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestWhenRepetitionsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		spec          string
		effect, sigma float64
		least, most   float64
	}{
		"a gate fails at once":          {spec: "gateLimit: 3%", effect: -0.5, sigma: 0.02, least: 3, most: 3},
		"a metric's own limit":          {spec: "metrics: [{name: rate, failIfWorse: 3%}]", effect: -0.5, sigma: 0.02, least: 3, most: 3},
		"a gate is undecided":           {spec: "gateLimit: 3%", effect: -0.02, sigma: 0.1, least: 20, most: 20},
		"a narrow interval, undecided":  {spec: "gateLimit: 0.1%", sigma: 0.003, least: 8, most: 20},
		"an absolute limit is far away": {spec: "metrics: [{name: rate, min: 10}]", sigma: 0.1, least: 6, most: 6},
		"an absolute limit is near":     {spec: "metrics: [{name: rate, min: 100}]", sigma: 0.001, least: 20, most: 20},
		"a clear change":                {effect: 2, sigma: 0.05, least: 5, most: 6},
		"the user's precision":          {spec: "gateLimit: 3%\nrepetitions: {precision: 2%}", effect: -0.5, sigma: 0.05, least: 20, most: 20},
		"the user's precision, at once": {spec: "gateLimit: 3%\nrepetitions: {precision: 2%}", effect: -0.5, sigma: 0.0001, least: 5, most: 5},
		"the user's minimum":            {spec: "gateLimit: 3%\nrepetitions: {min: 7}", effect: -0.5, sigma: 0.02, least: 7, most: 7},
		"a fixed number":                {spec: "gateLimit: 3%\nrepetitions: 9", effect: -0.5, sigma: 0.02, least: 9, most: 9},
	} {
		if blocks := experiment(t, c.spec, 1, c.effect, normalNoise(1, c.sigma)).blockCount(); blocks < c.least || blocks > c.most {
			t.Errorf("%s: %g blocks ran, want %g to %g", name, blocks, c.least, c.most)
		}
	}
}

func TestFreeNodesRunTheBlocksThatAreNeededTogether(t *testing.T) {
	if w := experiment(t, "", 50, 0, normalNoise(1, 0.1)); w.blockCount() != 20 || w.roundCount() != 2 {
		t.Errorf("%g blocks ran in %g rounds", w.blockCount(), w.roundCount())
	}
}

// valueByBuild is steady for a and b, and noisy for c.
func valueByBuild(trial *v1alpha1.Trial) {
	sigma := lo.Ternary(trial.Spec.Build == "c", 0.03, 0.001)
	value := normalNoise(uint64(trial.Spec.Index), sigma)(int(trial.Spec.Block), 0)
	trial.Status.Metrics = []v1alpha1.Metric{{Name: "rate", Value: value, Resolution: new(0.0)}}
}

func TestASettledVariantLeavesTheLaterBlocks(t *testing.T) {
	w := newSimulation(t, "builds: [a, b, c]")
	w.setOutcome = valueByBuild
	d := w.run(t)
	pairs := w.paired()
	if pairs["build=b"] != 5 || pairs["build=c"] < 10 || len(w.Trials) != 5+2*pairs["build=c"] || d.Failure != "" {
		t.Errorf("%d trials gave the pairs %v", len(w.Trials), pairs)
	}
	for _, c := range results.New("b", results.Records(w.Trials), w.Plan.ComparedMetrics()).Comparisons() {
		if len(c.Warnings) > 0 {
			t.Errorf("%s has the warnings %q", c.Variant, c.Warnings)
		}
	}
	before := len(w.Trials)
	w.edit(t, "builds: [a, b, c, d]")
	w.run(t)
	if pairs := w.paired(); pairs["build=d"] != 5 || len(w.Trials) < before+10 {
		t.Errorf("a steady new build got the pairs %v", pairs)
	}
}

func (w *simulation) gate(limit float64) results.GateStatus {
	doc := results.New("b", results.Records(w.Trials), w.Plan.ComparedMetrics())
	status, _ := doc.WithDefaultLimit(limit).Gate()
	return status
}

func TestASmallScenarioIsCorrectedForTheResultsOfALargeOne(t *testing.T) {
	w := newSimulation(t, "builds: [a, b]\nmatrix: {suite: [small, large]}\ngateLimit: 3%")
	w.setOutcome = func(trial *v1alpha1.Trial) {
		trial.Status.Metrics = nil
		isSmall := strings.Contains(trial.Spec.Scenario, "small")
		for i := range lo.Ternary(isSmall, 1, 100) {
			value := 100 + 0.001*float64(trial.Spec.Index%7)
			if isSmall && trial.Spec.Build == "b" {
				value = 80 + 1.2*float64(trial.Spec.Block%3-1)
			}
			trial.Status.Metrics = append(trial.Status.Metrics, v1alpha1.Metric{
				Name: "rate", Labels: map[string]string{"benchmark": fmt.Sprint(i)}, Value: value, Resolution: new(0.0), Better: v1alpha1.Higher,
			})
		}
	}
	w.run(t)
	if status := w.gate(0.03); status != results.GateWorse {
		t.Errorf("the runs ended with the gate at %v", status)
	}
}

func TestAVariantWithFailedRunsIsJudgedOnAllBlocks(t *testing.T) {
	for name, c := range map[string]struct {
		fails func(block int32) bool
		want  results.GateStatus
	}{
		"two early failures":                {fails: func(block int32) bool { return block < 2 }, want: results.GatePassed},
		"a share that dips below one third": {fails: func(block int32) bool { return block == 1 || block > 7 }, want: results.GateBroken},
	} {
		w := newSimulation(t, "builds: [a, b]\ngateLimit: 3%")
		w.FreeGroups = 1
		w.setOutcome = func(trial *v1alpha1.Trial) {
			trial.Status.Metrics = []v1alpha1.Metric{{Name: "rate", Value: 100 + 0.01*float64(trial.Spec.Index%7), Resolution: new(0.0)}}
			if trial.Spec.Build == "b" && c.fails(trial.Spec.Block) {
				trial.Status.Outcome = v1alpha1.OutcomeFailed
				trial.Status.Metrics = nil
			}
		}
		w.run(t)
		if status := w.gate(0.03); status != c.want || w.blockCount() != 20 {
			t.Errorf("%s: %g blocks ended with the gate at %v", name, w.blockCount(), status)
		}
	}
}

func TestUnderAWrittenPrecisionAllVariantsStayToTheEnd(t *testing.T) {
	w := newSimulation(t, "builds: [a, b, c]\nrepetitions: {precision: 2%}")
	w.setOutcome = valueByBuild
	w.run(t)
	if pairs := w.paired(); pairs["build=b"] != pairs["build=c"] || pairs["build=c"] < 10 {
		t.Errorf("the pairs are %v", pairs)
	}
}

func TestWhichBlocksRunDoesNotDependOnWhichFinishFirst(t *testing.T) {
	var first []string
	for seed := range uint64(20) {
		w := newSimulation(t, "builds: [a, b, c]\nrepetitions: {max: 40}")
		w.FreeGroups = 8
		random := rand.New(rand.NewPCG(seed, 0))
		for d := Next(w.Input); !d.Done; d = Next(w.Input) {
			w.Trials = append(w.Trials, d.Create...)
			running := lo.Filter(w.Trials, func(trial *v1alpha1.Trial, _ int) bool { return trial.Status.Outcome == "" })
			ended := running[random.IntN(len(running))]
			ended.Status.Outcome = v1alpha1.OutcomeSucceeded
			valueByBuild(ended)
		}
		names := slices.Sorted(slices.Values(lo.Map(w.Trials, func(trial *v1alpha1.Trial, _ int) string { return trial.Name })))
		if first == nil {
			first = names
		}
		if !slices.Equal(names, first) {
			t.Fatalf("seed %d ran %d trials, and seed 0 ran %d", seed, len(names), len(first))
		}
	}
}

func TestAHugePlanIsCountedWithoutBuildingItsBlocks(t *testing.T) {
	w := newSimulation(t, "matrix: {size: {from: 1, to: 1000}}\nbuilds: [a, b]\nrepetitions: 500\nwarmups: 1")
	var d Decision
	allocations := testing.AllocsPerRun(1, func() { d = Next(w.Input) })
	if d.Counts.Expected != 1000*500*3 || len(d.Create) != 3 || allocations > 20_000 {
		t.Errorf("got %+v and %d trials, from %g allocations", d.Counts, len(d.Create), allocations)
	}
}
