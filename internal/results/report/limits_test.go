package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/report"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestAnUndecidedRelativeLimitIsNotShownAsKept(t *testing.T) {
	latency := v1alpha1.MetricSelector{Name: "latency"}
	limits := []v1alpha1.Limit{{Metric: latency, MaxText: "1ms", FailIfWorse: "1%"}}
	baseline := resultstest.Trials("profile=default", "profile=default", resultstest.Speeds...)
	candidate := resultstest.Trials("profile=auto-tuned", "profile=default", resultstest.Scaled(1, 0.05)...)
	resultstest.With(candidate, func(trial *v1alpha1.Trial) {
		trial.Spec.Purpose = v1alpha1.PurposeConfirm
		trial.Spec.Knobs = v1alpha1.Settings{"threads": "2"}
		trial.Spec.Candidate = &v1alpha1.Candidate{Limits: limits}
	})
	var page strings.Builder
	if err := report.Write(&page, results.FromTrials("tcp", slices.Concat(baseline, candidate))); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"max 1 ms", ">broken<", "at most 1.0% worse<", ">not shown<"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("%q is missing", want)
		}
	}
	if strings.Contains(page.String(), ">kept<") {
		t.Error("a limit is shown as kept")
	}
}
