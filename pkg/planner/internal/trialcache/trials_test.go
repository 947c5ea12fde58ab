package trialcache

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func cached(trials ...*v1alpha1.Trial) Trials {
	packer := newPacker()
	var all Trials
	for _, trial := range trials {
		all.entries = append(all.entries, packer.trim(trial.DeepCopy()).(*entry))
	}
	return all
}

func trialWith(metrics ...v1alpha1.Metric) *v1alpha1.Trial {
	return &v1alpha1.Trial{Status: v1alpha1.TrialStatus{Outcome: v1alpha1.OutcomeSucceeded, Metrics: metrics}}
}

func TestOnlyComparedAndLimitedMetricsAreUnpacked(t *testing.T) {
	metrics := []v1alpha1.Metric{
		{Name: "rate", Value: 1, Unit: "1/s", Better: v1alpha1.Higher, Resolution: new(0.0)},
		{Name: "rate", Value: 2, Labels: map[string]string{"size": "8"}},
		{Name: "latency", Value: 3, Resolution: new(0.5)},
		{Name: "unread", Value: 4},
	}
	spec := &v1alpha1.BenchmarkSpec{
		Tuning: &v1alpha1.Tuning{Limits: []v1alpha1.Limit{{Metric: v1alpha1.MetricSelector{Name: "latency"}}}},
	}
	got := cached(trialWith(metrics...)).WithMetrics(spec)[0].Status.Metrics
	if diff := cmp.Diff(metrics[:3], got); diff != "" {
		t.Error(diff)
	}
}

func TestTrialsThatDifferOnlyInTheirNumbersShareALayout(t *testing.T) {
	entries := cached(
		trialWith(v1alpha1.Metric{Name: "rate", Value: 1}),
		trialWith(v1alpha1.Metric{Name: "rate", Value: 2, Resolution: new(1.0)}),
		trialWith(v1alpha1.Metric{Name: "rate", Value: 1, Labels: map[string]string{"size": "8"}}),
	).entries
	if first := entries[0].metrics.layout; first != entries[1].metrics.layout || first == entries[2].metrics.layout {
		t.Error("the first two Trials, and only they, should share a layout")
	}
}

func TestTheAnalysisIsThatOfTheWholeTrials(t *testing.T) {
	names := rapid.SampledFrom([]string{"a", "b", "c", "d"})
	sizes := rapid.SampledFrom([]string{"1", "2"})
	metric := rapid.Custom(func(t *rapid.T) v1alpha1.Metric {
		return v1alpha1.Metric{
			Name:   names.Draw(t, "name"),
			Value:  float64(rapid.IntRange(90, 110).Draw(t, "value")),
			Labels: map[string]string{"size": sizes.Draw(t, "size")},
			Better: v1alpha1.Higher,
		}
	})
	compared := rapid.Custom(func(t *rapid.T) (compared v1alpha1.ComparedMetric) {
		if rapid.Bool().Draw(t, "has a name") {
			compared.Name = names.Draw(t, "name")
		}
		if rapid.Bool().Draw(t, "has a label") {
			compared.Labels = map[string]v1alpha1.Text{"size": v1alpha1.Text(sizes.Draw(t, "size"))}
		}
		return compared
	})
	rapid.Check(t, func(t *rapid.T) {
		spec := &v1alpha1.BenchmarkSpec{Metrics: rapid.SliceOfN(compared, 0, 2).Draw(t, "compared")}
		var trials []*v1alpha1.Trial
		for i := range 8 {
			trial := trialWith(rapid.SliceOfN(metric, 1, 5).Draw(t, "metrics")...)
			trial.Name = fmt.Sprint("trial-", i)
			trial.Spec = v1alpha1.TrialSpec{
				Variant: fmt.Sprint("side=", i%2), Baseline: "side=0", Block: int32(i / 2), Purpose: v1alpha1.PurposeMeasure,
			}
			trials = append(trials, trial)
		}
		analyse := func(trials []*v1alpha1.Trial) string {
			encoded, err := json.Marshal(results.New("b", results.Records(trials), results.MetricsOf(spec)).Results())
			if err != nil {
				t.Fatal(err)
			}
			return string(encoded)
		}
		if diff := cmp.Diff(analyse(trials), analyse(cached(trials...).WithMetrics(spec))); diff != "" {
			t.Error(diff)
		}
	})
}
