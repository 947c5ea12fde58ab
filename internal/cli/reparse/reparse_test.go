package reparse

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestReparseSaysWhyRunsFail(t *testing.T) {
	doc := results.FromTrials("tcp", resultstest.With(resultstest.Trials("a", "a", 1, 2), func(t *v1alpha1.Trial) {
		t.Status.Parser = parse.Custom
		t.Status.Log = fmt.Sprint("score ", t.Status.Metrics[0].Value)
	}))
	open := func(url string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(url)), nil }
	regex := func(regex string) parse.Options {
		return parse.Options{Custom: []v1alpha1.CustomMetric{{Name: "score", Regex: regex}}}
	}
	for want, options := range map[string]parse.Options{
		"give them with --regex": {},
		"no log gives a number":  regex("score (3)"),
	} {
		if _, err := fromLogs(doc, options, open); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	got, err := fromLogs(doc, regex("score (2)"), open)
	if err != nil || len(got.Failures) != 1 || !strings.Contains(got.Failures[0], "nothing in the log matches") {
		t.Errorf("got %q, %v", got.Failures, err)
	}
}

func TestReparseDoesNotLoseAGoal(t *testing.T) {
	doc := results.FromTrials("tcp", resultstest.With(resultstest.Trials("a", "a", 1), func(t *v1alpha1.Trial) {
		t.Status.Metrics[0].Name = results.GoalMetric
		t.Status.Metrics[0].Labels = map[string]string{results.FormulaLabel: "metrics.a / 2"}
	}))
	if _, err := fromLogs(doc, parse.Options{}, nil); err == nil || !strings.Contains(err.Error(), "a tuning's goal") {
		t.Errorf("got %v", err)
	}
}

func TestReparseKeepsUsage(t *testing.T) {
	doc := results.FromTrials("tcp", resultstest.With(resultstest.Trials("a", "a", 1), func(t *v1alpha1.Trial) {
		t.Status.Log = "url"
		t.Status.Metrics = append(t.Status.Metrics, results.UsageMetric(v1alpha1.Amount{Name: "cpu_time", Value: 3}, nil))
	}))
	open := func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("score 5\n")), nil }
	got, err := fromLogs(doc, parse.Options{Custom: []v1alpha1.CustomMetric{{Name: "score", Regex: `score (\d)`}}}, open)
	if err != nil {
		t.Fatal(err)
	}
	if metrics := got.Document.Runs[0].Metrics; len(metrics) != 2 || metrics[0].Value != 5 || metrics[1].Value != 3 {
		t.Errorf("the metrics are %+v, want the score and the CPU time", metrics)
	}
}
