package stopping

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// runsOf takes the values of each variant, block by block. The first variant is the baseline.
func runsOf(variants ...[]float64) []results.RunRecord {
	var trials []v1alpha1.Trial
	for i, values := range variants {
		trials = append(trials, resultstest.Trials(fmt.Sprint("v", i), "v0", values...)...)
	}
	return results.FromTrials("tcp", trials).Runs
}

func enough(rule Rule, runs []results.RunRecord, metrics []v1alpha1.ComparedMetric) bool {
	return lo.Max(lo.Values(rule.MoreBlocks(runs, results.Question{Metrics: metrics, Scenarios: 1}))) == 0
}

func TestRule(t *testing.T) {
	var (
		drifting = []float64{100, 90, 110, 100, 95}
		tracking = []float64{100.1, 90.2, 110, 99.9, 95.1}
		constant = []float64{100, 100, 100, 100, 100}
		doubled  = []float64{190, 200, 210, 220, 230}
	)
	for name, tc := range map[string]struct {
		runs []results.RunRecord
		want bool
	}{
		"below the minimum":        {runsOf(drifting[:4], tracking[:4]), false},
		"narrow":                   {runsOf(drifting, tracking), true},
		"clear but wide":           {runsOf(constant, doubled), false},
		"at the maximum":           {runsOf(slices.Repeat(constant, 4), slices.Repeat(doubled, 4)), true},
		"a run without a baseline": {runsOf(drifting[:4], tracking), false},
		"a variant added later":    {runsOf(drifting, tracking, tracking[:1]), false},
		"a lone steady variant":    {runsOf(constant), true},
		"a lone noisy variant":     {runsOf(drifting), false},
		"no value of the baseline": {runsOf(nil, doubled), true},
	} {
		if got := enough(defaultRule, tc.runs, []v1alpha1.ComparedMetric{{}}); got != tc.want {
			t.Errorf("%s: enough = %v", name, got)
		}
	}
}

func TestTheRuleWaitsForEveryResult(t *testing.T) {
	runs := runsOf(resultstest.Speeds, resultstest.Scaled(1, 0.001))
	for i := range runs {
		runs[i].Metrics[1].Value *= 1 + 0.1*math.Sin(float64(i*i))
	}
	headline := v1alpha1.ComparedMetric{}
	noisy := v1alpha1.ComparedMetric{MetricSelector: v1alpha1.MetricSelector{Name: "latency"}}
	if !enough(defaultRule, runs, []v1alpha1.ComparedMetric{headline}) {
		t.Error("the headline alone needs more runs")
	}
	if enough(defaultRule, runs, []v1alpha1.ComparedMetric{headline, noisy}) {
		t.Error("the noisy second metric needs no more runs")
	}
}

// The runs include repeats within a block, values in another unit, and a variant that always fails.
func TestTheRuleDecidesOnThePrintedInterval(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(90, 110), 6, 12)
		failed := func(t *v1alpha1.Trial) { t.Status.Outcome = v1alpha1.OutcomeFailed }
		otherUnit := func(t *v1alpha1.Trial) { t.Status.Metrics[0].Unit = "s" }
		doc := results.FromTrials("tcp", slices.Concat(
			resultstest.Trials("old", "old", values.Draw(t, "baseline")...),
			resultstest.Trials("old", "old", values.Draw(t, "repeats")[:3]...),
			resultstest.Trials("new", "old", values.Draw(t, "contender")...),
			resultstest.With(resultstest.Trials("new", "old", 1, 1), otherUnit),
			resultstest.With(resultstest.Trials("broken", "old", 1, 1), failed),
		))
		comparison, _ := lo.Find(doc.Comparisons(), func(c *results.Comparison) bool { return c.Variant == "new" })
		printed := *comparison.Resolution
		for precision, want := range map[float64]bool{printed: true, math.Nextafter(printed, -1): false} {
			rule := Rule{Min: 5, Max: 20, Precision: precision, AlwaysPrecise: true}
			if got := enough(rule, doc.Runs, doc.Metrics); got != want {
				t.Fatalf("±%v is printed, and at a precision of %v enough = %v", printed, precision, got)
			}
		}
	})
}
