package format

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// StepCells returns the table of a history's steps, oldest first, without the columns that would be empty.
func StepCells(timeline history.Timeline) (header []string, rows [][]string) {
	header = []string{"Build", "Previous", "Date", "Result", "Change", "Verdict", "Remark"}
	for i, step := range timeline.Steps {
		var date string
		if step.Time != nil {
			date = step.Time.UTC().Format(time.DateOnly)
		}
		rows = append(rows, []string{
			step.Build, step.Previous, date, results.DescribeResult(step.Change),
			results.DescribeChange(step.Change), step.Verdict, timeline.Remark(i),
		})
	}
	isUsed := func(_ string, column int) bool {
		return slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" })
	}
	return lo.Filter(header, isUsed), lo.Map(rows, func(row []string, _ int) []string {
		return lo.Map(lo.Filter(row, isUsed), func(cell string, _ int) string { return cmp.Or(cell, "-") })
	})
}

// WriteHistory prints a history's steps as a "table", or as "markdown".
func WriteHistory(w io.Writer, output, name string, timeline history.Timeline) error {
	t := table{title: "steps, oldest first", notes: timeline.Notes}
	t.header, t.rows = StepCells(timeline)
	if output == "markdown" {
		return writeMarkdownTables(w, name, timeline.Headline(), []table{t})
	}
	return writeTables(w, timeline.Headline(), []table{t})
}

// newestStepNotes names the steps of the build that a history's results are about.
func newestStepNotes(doc *results.Document) []string {
	if doc.History == nil {
		return nil
	}
	newest := lo.LastOrEmpty(doc.History.Builds)
	steps := lo.Map(history.Of(*doc.History, newest).Steps, func(step v1alpha1.Step, _ int) string {
		return history.Describe(step)
	})
	notes := []string{"these are the results of the newest build: `quietbench history` has the steps among the others"}
	if shown := doc.ShownBuild(); shown != newest.Name {
		notes = []string{fmt.Sprintf("these are the results of %s, and not of the newest build, %s", shown, newest.Name)}
	}
	if len(newest.Gone) > 0 {
		notes = append(notes, "no longer runs, and is replaced as a reference: "+humanize.FirstFew(newest.Gone))
	}
	if len(steps) > 0 {
		notes = append(notes, fmt.Sprint("confirmed by fresh pairs: ", humanize.FirstFew(steps)))
	}
	return notes
}

var (
	stepLabels    = []string{"namespace", "benchmark", "build", "previous", "scenario", "result", "verdict"}
	stepRatioDesc = prometheus.NewDesc("quietbench_step_ratio",
		"A build's value divided by an earlier build's, for each confirmed step of a history.", stepLabels, nil)
	stepTimeDesc = prometheus.NewDesc("quietbench_step_timestamp_seconds",
		"When each step of a history was confirmed.", stepLabels, nil)
)

func collectSteps(doc *results.Document, gauge gaugeFunc) {
	exported := map[[3]string]bool{}
	for _, step := range lo.FromPtr(doc.History).Steps {
		result := results.ChangeID(step.Change)
		// A repeated series would fail the whole scrape.
		key := [3]string{step.Build, step.Scenario, result}
		if exported[key] || step.Time == nil {
			continue
		}
		exported[key] = true
		labels := []string{step.Build, step.Previous, step.Scenario, result, step.Verdict}
		gauge(stepRatioDesc, step.Ratio, labels...)
		gauge(stepTimeDesc, new(float64(step.Time.Unix())), labels...)
	}
}
