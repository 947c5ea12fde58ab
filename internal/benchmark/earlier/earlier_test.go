package earlier

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

func TestASearchOfTheFirstReleaseIsRead(t *testing.T) {
	file, err := os.Open("../../../test/releases/6e41570/state/results/tuning.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	doc, err := format.Read(file, "tuning", parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	search, warnings, err := FromResults(doc, "")
	if err != nil {
		t.Fatal(err)
	}
	want := v1alpha1.EarlierRun{
		Knobs: v1alpha1.Settings{"sysctl.vm.swappiness": "0", "threads": "2"}, Value: new(2017.0), Node: "node-0",
	}
	if diff := cmp.Diff(want, search.Runs[3]); diff != "" || len(search.Runs) != 18 || search.Metric != "rate" {
		t.Errorf("%d runs of %s: %s", len(search.Runs), search.Metric, diff)
	}
	if !strings.Contains(fmt.Sprint(warnings), "does not record the defaults of sysctl.vm.swappiness") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestRunsKeepTheirOwnDefaults(t *testing.T) {
	recorder := Recorder{Defaults: v1alpha1.Settings{"wait": "1s", "mode": ""}, Better: v1alpha1.Lower}
	measure := recorder.Recording(func(settings v1alpha1.Settings) (optimizer.Run, error) {
		if settings["mode"] == "interrupted" {
			return optimizer.Run{}, context.Canceled
		}
		return optimizer.Run{Value: 7, Failed: settings["mode"] == "broken"}, nil
	})
	for _, settings := range []v1alpha1.Settings{{}, {"wait": "2s", "mode": "broken"}, {"mode": "interrupted"}} {
		_, _ = measure(settings)
	}
	search, warnings, err := FromResults(recorder.Unfinished(), "")
	if err != nil || len(warnings) > 0 {
		t.Fatal(warnings, err)
	}
	want := []optimizer.Run{
		{Settings: v1alpha1.Settings{"wait": "1s"}, Value: 7},
		{Settings: v1alpha1.Settings{"wait": "2s", "mode": "broken"}, Failed: true},
	}
	if diff := cmp.Diff(want, Runs(search, v1alpha1.Lower)); diff != "" {
		t.Error(diff)
	}
	if runs := Runs(search, v1alpha1.Higher); runs != nil {
		t.Errorf("a search in the other direction gets %v", runs)
	}
}

func TestOneScenarioIsPickedAndItsRunsAreBounded(t *testing.T) {
	recorder := Recorder{Better: v1alpha1.Higher}
	var records []results.RunRecord
	for scenario, runs := range map[string]int{"streams=1": 1, "streams=4": maxRuns + 1} {
		outcome := optimizer.Outcome{Search: slices.Repeat([]optimizer.Run{{Value: 1}}, runs)}
		for _, record := range recorder.Finished(outcome).Runs {
			record.Scenario = scenario
			records = append(records, record)
		}
	}
	doc := results.New("b", records, nil)
	if _, _, err := FromResults(doc, ""); err == nil || !strings.Contains(err.Error(), "--start-scenario: streams=") {
		t.Errorf("two scenarios gave %v", err)
	}
	search, warnings, err := FromResults(doc, "streams=4")
	if err != nil || len(search.Runs) != maxRuns || !slices.Contains(warnings, "only the last 200 of its 201 runs are used") {
		t.Errorf("got %q and %v", warnings, err)
	}
}

func TestCheck(t *testing.T) {
	search := &v1alpha1.EarlierSearch{
		Metric: "goal{formula=metrics.a}", Better: v1alpha1.Higher,
		Runs: []v1alpha1.EarlierRun{
			{Knobs: v1alpha1.Settings{"a": "1", "b": "1"}, Value: new(1.0)},
			{Knobs: v1alpha1.Settings{"a": "5", "b": "1"}, Value: new(2.0)},
		},
	}
	goal := func(formula v1alpha1.Text) v1alpha1.MetricSelector {
		return v1alpha1.MetricSelector{Name: "goal", Labels: map[string]v1alpha1.Text{"formula": formula}}
	}
	both := []v1alpha1.Knob{{Name: "a", Min: "1", Max: "9"}, {Name: "b", Min: "1", Max: "9"}}
	for _, c := range []struct {
		knobs     []v1alpha1.Knob
		objective v1alpha1.MetricSelector
		want      string
	}{
		{both, goal("metrics.a"), "[] <nil>"},
		{both, goal("metrics.b"), "optimized another metric"},
		{both, v1alpha1.MetricSelector{Name: "rate"}, "optimized another metric"},
		{both, v1alpha1.MetricSelector{Better: v1alpha1.Lower}, "looked for higher values"},
		{both[:1], v1alpha1.MetricSelector{}, "this one lacks: b] <nil>"},
		{[]v1alpha1.Knob{{Name: "c", Min: "1", Max: "9"}}, v1alpha1.MetricSelector{}, "no knob in common"},
		{[]v1alpha1.Knob{{Name: "a", Min: "3", Max: "9"}}, v1alpha1.MetricSelector{}, "1 of the 2 earlier runs are left out"},
		{[]v1alpha1.Knob{{Name: "a", Min: "6", Max: "9"}}, v1alpha1.MetricSelector{}, "no earlier run succeeded with values"},
	} {
		knobs, err := searchspace.Parse(c.knobs)
		if err != nil {
			t.Fatal(err)
		}
		warnings, err := Check(search, knobs, c.objective)
		if got := fmt.Sprint(warnings, " ", err); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
