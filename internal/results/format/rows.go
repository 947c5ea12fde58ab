package format

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

// column is one column of the table of several results.
type column struct {
	header string
	cell   func(results.Row) string
}

// ResultCells returns the table of all results, worst first. The report shows the same cells.
func ResultCells(doc *results.Document) (header []string, rows [][]string, notes []string) {
	t := resultTable(doc)
	return t.header, t.rows, t.notes
}

// resultTable has a row for each result of each variant, but for the unchanged ones, which a note sums up.
func resultTable(doc *results.Document) table {
	shown, unchanged := doc.FoldedRows()
	all := slices.Concat(shown, unchanged)
	t := table{title: humanize.Count(len(all), "result"), notes: doc.NotesOnRows(shown, all)}
	if pairs := results.Distinct(all, describePair); len(pairs) == 1 {
		t.title = pairs[0] + ": " + t.title
	}
	columns := columnsFor(all)
	for _, c := range columns {
		t.header = append(t.header, c.header)
	}
	for _, row := range shown {
		t.rows = append(t.rows, lo.Map(columns, func(c column, _ int) string { return cmp.Or(c.cell(row), "-") }))
	}
	if len(unchanged) > 0 {
		t.notes = slices.Insert(t.notes, 0, describeUnchanged(unchanged))
	}
	for _, s := range doc.Scenarios {
		t.notes = append(t.notes, scenarioNotes(&s)...)
	}
	return t
}

func describePair(row results.Row) string {
	if c := row.Variant.Comparison; c != nil {
		return c.DescribePair()
	}
	return row.Scenario.ShortName(row.Variant)
}

// columnsFor leaves out the columns that would be the same, or empty, in every row.
func columnsFor(rows []results.Row) []column {
	columns := []column{{"Result", func(r results.Row) string { return r.Scenario.ResultID() }}}
	scenario := func(r results.Row) string { return r.Scenario.Name }
	if len(results.Distinct(rows, scenario)) > 0 {
		columns = append(columns, column{"Scenario", scenario})
	}
	if len(results.Distinct(rows, describePair)) > 1 {
		columns = append(columns, column{"Variant", func(r results.Row) string { return r.Scenario.ShortName(r.Variant) }})
	}
	if slices.ContainsFunc(rows, func(r results.Row) bool { return r.Variant.Comparison != nil }) {
		columns = append(columns, comparisonColumns...)
	} else {
		columns = append(columns, summaryColumns...)
	}
	limits := func(r results.Row) string { return r.Limits }
	if len(results.Distinct(rows, limits)) > 0 {
		columns = append(columns, column{"Limit", limits}, column{"Gate", gateCell})
	}
	return columns
}

var comparisonColumns = []column{
	{"Better", func(r results.Row) string { return string(r.Scenario.Better) }},
	{"Runs", ofComparison(func(c *results.Comparison) string { return strconv.Itoa(c.Runs) })},
	{"Baseline", ofComparison((*results.Comparison).DescribeBaselineMedian)},
	{"Median", medianCell},
	{"Change", ofComparison((*results.Comparison).Change)},
	{"Verdict", ofComparison((*results.Comparison).DescribeVerdict)},
}

var summaryColumns = []column{
	{"Runs", func(r results.Row) string { return describeRuns(r.Variant) }},
	{"Median", medianCell},
	{"95% interval", func(r results.Row) string {
		_, interval := r.Scenario.DescribeMedian(*r.Variant)
		return interval
	}},
}

func ofComparison(cell func(*results.Comparison) string) func(results.Row) string {
	return func(r results.Row) string {
		if r.Variant.Comparison == nil {
			return ""
		}
		return cell(r.Variant.Comparison)
	}
}

func medianCell(r results.Row) string {
	median, _ := r.Scenario.DescribeMedian(*r.Variant)
	return median
}

func gateCell(r results.Row) string {
	if status, gated := r.Gate(); gated {
		return status.String()
	}
	return ""
}

func describeUnchanged(rows []results.Row) string {
	low, high := 1.0, 1.0
	for _, row := range rows {
		low = min(low, *row.Variant.Comparison.Low)
		high = max(high, *row.Variant.Comparison.High)
	}
	return fmt.Sprintf("not shown: %s with no clear change, whose intervals lie within %s to %s; -o json has them all",
		humanize.Count(len(rows), "result"), humanize.Change(low), humanize.Change(high))
}
