package results_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestOnlyCleanMeasurementsCount(t *testing.T) {
	var others []v1alpha1.Trial
	for _, change := range []func(*v1alpha1.Trial){
		func(t *v1alpha1.Trial) { t.Spec.Purpose = v1alpha1.PurposeWarmup },
		func(t *v1alpha1.Trial) { t.Spec.Purpose = v1alpha1.PurposeSearch },
		func(t *v1alpha1.Trial) { t.Labels[v1alpha1.LabelSuperseded] = "true" },
		func(t *v1alpha1.Trial) { t.Status.Outcome = v1alpha1.OutcomeDisturbed },
		func(t *v1alpha1.Trial) { t.Status.Outcome = v1alpha1.OutcomeFailed },
		func(t *v1alpha1.Trial) { t.Status.Outcome = "" },
		func(t *v1alpha1.Trial) { t.Status.Metrics[0].Unit = "s" },
	} {
		others = append(others, resultstest.With(resultstest.Trials("new", "old", 1, 1, 1), change)...)
	}
	s := resultstest.Versus(resultstest.Trials("new", "old", resultstest.Scaled(1.03, 0.001)...), others...).Scenarios[0]
	v := s.Variants[1]
	if v.Runs != 6 || v.Failed != 3 || v.Disturbed != 3 || v.Missing != 3 || len(s.Search) != 3 {
		t.Errorf("counted %+v and %d proposals", v, len(s.Search))
	}
	if c := v.Comparison; c.Verdict != results.Better || math.Abs(*c.Ratio-1.03) > 1e-9 {
		t.Errorf("got %s, %s", c.Change(), c.Verdict)
	}
}

func TestPairingAndWarnings(t *testing.T) {
	for warning, tc := range map[string]struct {
		change  func(*v1alpha1.Trial)
		pairs   int
		verdict results.Verdict
	}{
		"left out as unpaired: 2 runs": {func(t *v1alpha1.Trial) {
			t.Status.Hold.ID = strings.Replace(t.Status.Hold.ID, "hold-2", "elsewhere", 1)
		}, 5, results.Better},
		"no block has runs of both sides": {func(t *v1alpha1.Trial) { t.Status.Hold.ID += "b" }, 0, results.Unclear},
		"kernel: the baseline has 6.1.0, the variant 6.8.0": {func(t *v1alpha1.Trial) {
			t.Status.Nodes[0].Kernel = "6.8.0"
		}, 6, results.Better},
		"differ in QoS class": {func(t *v1alpha1.Trial) { t.Status.Containers[0].QOSClass = "Guaranteed" }, 6, results.Better},
	} {
		c := resultstest.Versus(resultstest.With(resultstest.Trials("new", "old", resultstest.Scaled(2, 0.001)...), tc.change)).Comparisons()[0]
		if c.Runs != tc.pairs || c.Verdict != tc.verdict || len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], warning) {
			t.Errorf("%s: got %+v", warning, c)
		}
	}
}

func TestScenariosAreNotCompared(t *testing.T) {
	apart := func(t *v1alpha1.Trial) { t.Spec.Scenario = t.Spec.Variant }
	doc := results.FromTrials("tcp", resultstest.With(slices.Concat(resultstest.Trials("n=1", "n=1", resultstest.Speeds...), resultstest.Trials("n=2", "n=2", resultstest.Scaled(2, 0)...)), apart))
	if status, _ := doc.WithDefaultLimit(0.03).Gate(); len(doc.Scenarios) != 2 || len(doc.Comparisons()) != 0 || status != results.GateBroken {
		t.Errorf("got %+v and gate %v", doc.Scenarios, status)
	}
}

func TestGate(t *testing.T) {
	for _, tc := range []struct {
		name   string
		values []float64
		want   results.GateStatus
		says   string
	}{
		{"a clear loss", resultstest.Scaled(0.9, 0.001), results.GateWorse, "-10.0%"},
		{"a loss within the limit", resultstest.Scaled(0.99, 0.001), results.GatePassed, "3.0%"},
		{"no change", resultstest.Scaled(1, 0.001), results.GatePassed, "3.0%"},
		{"a noisy gain", resultstest.Scaled(1.5, 0.02), results.GatePassed, "3.0%"},
		{"a loss near the limit", resultstest.Scaled(0.972, 0.002), results.GateUnclear, "more runs"},
		{"noise", resultstest.Scaled(1, 0.02), results.GateUnclear, "would not show"},
		{"two runs", resultstest.Scaled(0.5, 0.001)[:2], results.GateUnclear, "1 more run"},
	} {
		doc := resultstest.Versus(resultstest.Trials("new", "old", tc.values...))
		if got, reason := doc.WithDefaultLimit(0.03).Gate(); got != tc.want || !strings.Contains(reason, tc.says) {
			t.Errorf("%s: got %v: %s", tc.name, got, reason)
		}
	}
	latency, err := results.View{Metrics: []v1alpha1.ComparedMetric{{MetricSelector: v1alpha1.MetricSelector{Name: "latency"}}}}.Apply(resultstest.Versus(resultstest.Trials("new", "old", resultstest.Scaled(0.9, 0.001)...)))
	if got, reason := latency.WithDefaultLimit(0.03).Gate(); err != nil || got != results.GateWorse || !strings.Contains(reason, "+11.1%") {
		t.Errorf("a higher latency: got %v: %s, %v", got, reason, err)
	}
	failed := resultstest.With(resultstest.Trials("new", "old", resultstest.Speeds...), func(t *v1alpha1.Trial) { t.Status.Outcome = v1alpha1.OutcomeFailed })
	if got, reason := resultstest.Versus(failed).WithDefaultLimit(0.03).Gate(); got != results.GateBroken {
		t.Errorf("a variant that always fails: got %v: %s", got, reason)
	}
}

func TestAgainstEarlierResults(t *testing.T) {
	earlier := results.FromTrials("tcp", resultstest.Trials("build=main", "build=main", 99, 100, 101, 100.5, 99.5, 100))
	today := results.FromTrials("tcp", resultstest.With(resultstest.Trials("build=pr", "build=pr", 89, 90, 91, 90.5, 89.5), func(t *v1alpha1.Trial) {
		t.Status.Nodes[0].Machine.CPUModel = "Other CPU"
	}))
	doc, err := today.Against(earlier)
	if err != nil {
		t.Fatal(err)
	}
	c := doc.Comparisons()[0]
	if c.Baseline != "build=main (earlier)" || c.Paired || c.Verdict != results.Worse || !strings.Contains(fmt.Sprint(c.Warnings), "Other CPU") {
		t.Errorf("got %+v", c)
	}
	for i := range earlier.Runs {
		earlier.Runs[i].Metrics = earlier.Runs[i].Metrics[1:]
	}
	if _, err := today.Against(earlier); err == nil {
		t.Error("throughput was compared with latency")
	}
}

func TestDurationIsSaid(t *testing.T) {
	trials := resultstest.With(resultstest.Trials("a", "a", 1), func(t *v1alpha1.Trial) { t.Status.Parser = "none" })
	if got := results.FromTrials("x", trials).Scenarios[0].DescribeMetric(); !strings.Contains(got, "how long the run took") {
		t.Errorf("the measure is %q", got)
	}
}

func TestMergeCountsARunOnce(t *testing.T) {
	first, both := resultstest.Versus(nil), resultstest.Versus(resultstest.Trials("new", "old", resultstest.Speeds...))
	if got := results.Merge([]*results.Document{first, both}); len(got.Runs) != 12 {
		t.Errorf("got %d runs", len(got.Runs))
	}
}

func TestBenchmarksOfOneNameAreNotMixed(t *testing.T) {
	var trials []v1alpha1.Trial
	for _, uid := range []types.UID{"older", "newest", "old", "newest"} {
		trial := v1alpha1.Trial{Spec: v1alpha1.TrialSpec{BenchmarkUID: uid}}
		if uid == "newest" {
			trial.CreationTimestamp.Time = time.Unix(1, 0)
		}
		trials = append(trials, trial)
	}
	for uid, want := range map[types.UID]int{"": 2, "old": 1, "just-made": 0} {
		if got := results.OfOneBenchmark(trials, uid); len(got) != want {
			t.Errorf("%q has %d Trials, want %d", uid, len(got), want)
		}
	}
}
