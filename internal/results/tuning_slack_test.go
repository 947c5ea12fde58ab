package results_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/internal/results/stopping"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func limitsFrom(t *testing.T, text string) []v1alpha1.Limit {
	t.Helper()
	var limits []v1alpha1.Limit
	if err := yaml.Unmarshal([]byte("[{metric: {name: p99}, "+text+"}]"), &limits); err != nil {
		t.Fatal(err)
	}
	return limits
}

func p99(seconds float64) v1alpha1.Metric {
	return v1alpha1.Metric{Name: "p99", Value: seconds, Unit: "s", Better: v1alpha1.Lower, Resolution: new(1e-9)}
}

func TestALimitIsWrittenAsItWasRead(t *testing.T) {
	const written = `{"metric":{"name":"p99"},"min":0.001,"max":"5ms","failIfWorse":"5%"}`
	var limit v1alpha1.Limit
	if err := json.Unmarshal([]byte(written), &limit); err != nil || *limit.Min != 0.001 {
		t.Fatal(limit, err)
	}
	if again, err := json.Marshal(limit); string(again) != written {
		t.Errorf("got %s and %v", again, err)
	}
}

func TestBadTuningLimits(t *testing.T) {
	for text, want := range map[string]string{
		"max: null":              "needs min, max or failIfWorse",
		"max: fast":              `max: "fast" is not a number`,
		"max: [1]":               "is not a number",
		"min: 1s, max: 5ms":      "min 1s is above max 5ms",
		"failIfWorse: 5":         "write a percentage",
		"max: 1, failIfWose: 5%": `unknown field "failIfWose"`,
	} {
		if err := results.CheckTuningLimit(limitsFrom(t, text)[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	err := results.CheckLimitUnits(limitsFrom(t, "max: 64Ki"), []v1alpha1.Metric{p99(1)})
	if err == nil || !strings.Contains(err.Error(), `is in "bytes", and its values are in "s"`) {
		t.Errorf("a size as the limit of a time gave %v", err)
	}
}

func TestSearchSlacks(t *testing.T) {
	run := func(node string, seconds float64, knobs v1alpha1.Settings) results.RunRecord {
		r := results.RunRecord{TrialSpec: v1alpha1.TrialSpec{Purpose: v1alpha1.PurposeSearch, Knobs: knobs, Node: node}}
		r.Outcome = v1alpha1.OutcomeSucceeded
		r.Metrics = []v1alpha1.Metric{p99(seconds)}
		return r
	}
	changed := v1alpha1.Settings{"threads": "2"}
	for name, c := range map[string]struct {
		limit    string
		defaults []results.RunRecord
		want     string
	}{
		"a unit":                   {limit: "max: 2000ms", want: "0.25"},
		"base units":               {limit: "min: 3", want: "-0.50"},
		"another unit":             {limit: "max: 2GB", want: "-1.00"},
		"no defaults yet":          {limit: "failIfWorse: 50%", want: "none"},
		"only the bound so far":    {limit: "failIfWorse: 50%, max: 3s", want: "0.50"},
		"defaults on another node": {"failIfWorse: 50%", []results.RunRecord{run("b", 2, nil)}, "1.50"},
		"its own node first":       {"failIfWorse: 20%", []results.RunRecord{run("b", 2, nil), run("a", 1, nil)}, "-1.50"},
		"one odd run": {
			"failIfWorse: 50%", []results.RunRecord{run("a", 0.1, nil), run("a", 2, nil), run("a", 2, nil)}, "1.50",
		},
	} {
		runs := append([]results.RunRecord{run("a", 1.5, changed)}, c.defaults...)
		got := "none"
		if slack := results.SearchSlacks(runs, limitsFrom(t, c.limit))[0]; slack != nil {
			got = fmt.Sprintf("%.2f", *slack)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// closingTrials has a candidate that doubles the throughput, with these ratios in p99. A ratio of 0 is a run without it.
func closingTrials(limits []v1alpha1.Limit, ratios []float64) []v1alpha1.Trial {
	baseline := resultstest.Trials("profile=default", "profile=default", resultstest.Speeds[:len(ratios)]...)
	candidate := resultstest.Trials("profile=auto-tuned", "profile=default", resultstest.Scaled(2, 0.001)[:len(ratios)]...)
	for i, ratio := range ratios {
		baseline[i].Status.Metrics = append(baseline[i].Status.Metrics, p99(float64(i+1)))
		if ratio > 0 {
			candidate[i].Status.Metrics = append(candidate[i].Status.Metrics, p99(float64(i+1)*ratio))
		}
		candidate[i].Spec.Purpose = v1alpha1.PurposeConfirm
		candidate[i].Spec.Knobs = v1alpha1.Settings{"threads": "2"}
		candidate[i].Spec.Candidate = &v1alpha1.Candidate{Limits: limits}
	}
	return slices.Concat(baseline, candidate)
}

func TestARelativeLimitMustBeShownKept(t *testing.T) {
	for want, c := range map[string]struct {
		ratios             []float64
		improved, runsMore bool
	}{
		"the candidate is better":                     {ratios: []float64{1.01, 1.02, 1, 1.01, 1.02, 1}, improved: true},
		"breaks the limit on p99, at most 5.0% worse": {ratios: []float64{1.2, 1.21, 1.19, 1.2, 1.22, 1.18}},
		"is not shown to keep the limit on p99":       {ratios: []float64{0.9, 1.1, 0.95, 1.12, 1, 1.08}, runsMore: true},
		"is not shown to keep":                        {ratios: []float64{1}, runsMore: true},
		"would tell: set spec.tuning.pairs to":        {ratios: []float64{0.95, 1.05, 0.97, 1.06, 1, 1.04}, runsMore: true},
		"could not be checked":                        {ratios: []float64{1, 1.01, 1, 1.01, 1, 0}},
	} {
		doc := results.FromTrials("tcp", closingTrials(limitsFrom(t, "failIfWorse: 5%"), c.ratios))
		if got := doc.Scenarios[0].Tuning; got.Improved != c.improved || !strings.Contains(got.Message, want) {
			t.Errorf("got %+v, want %q", got.TuningOutcome, want)
		}
		shown := doc.Scenarios[0].Tuning.LimitChecks()
		if len(shown) != 1 || shown[0].Candidate.Kept != c.improved || c.runsMore && !shown[0].Candidate.Undecided {
			t.Errorf("%s: the report shows %+v", want, shown)
		}
		rule := stopping.Rule{Min: 5, Max: 20, Precision: 0.02}
		more := rule.MoreBlocks(doc.Runs, results.Question{Metrics: doc.Metrics, Scenarios: 1})["profile=auto-tuned"]
		if runsMore := more > 0; runsMore != c.runsMore {
			t.Errorf("%s: %d more blocks", want, more)
		}
	}
}
