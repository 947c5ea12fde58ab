package format

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

// table is the cells that the terminal's table and the Markdown share.
type table struct {
	title  string
	header []string
	rows   [][]string
	notes  []string
}

// tablesOf gives several results one table. With one result, each scenario has a table of its own.
// A fleet has the table of its nodes, and the others only if it compares variants.
func tablesOf(doc *results.Document) []table {
	var tables []table
	fleet := doc.Fleet()
	switch {
	case fleet != nil && len(doc.Comparisons()) == 0:
	case len(doc.MoreResults) > 0:
		tables = []table{resultTable(doc)}
	default:
		tables = scenarioTables(doc)
	}
	if fleet != nil {
		tables = append(tables, fleetTable(fleet))
	}
	if last := len(tables) - 1; last >= 0 {
		tables[last].notes = slices.Concat(tables[last].notes, doc.Notes(), newestStepNotes(doc))
	}
	return tables
}

func scenarioTables(doc *results.Document) []table {
	var tables []table
	for _, s := range doc.Scenarios {
		t := variantTable(doc, &s)
		if !s.HasComparisons() {
			// Such a scenario has one variant. Several of them read better as one table.
			t.title = s.DescribeMetric()
			t.rows[0][0] = s.FullName(&s.Variants[0])
			if last := len(tables) - 1; last >= 0 && tables[last].title == t.title && len(t.notes) == 0 {
				tables[last].rows = append(tables[last].rows, t.rows...)
				continue
			}
		}
		tables = append(tables, t)
	}
	return tables
}

func titleOf(s *results.Scenario, subject string) string {
	if s.Name == "" {
		return subject
	}
	return s.Name + ": " + subject
}

func variantTable(doc *results.Document, s *results.Scenario) table {
	t := table{
		title:  titleOf(s, s.DescribeMetric()),
		header: []string{"Variant", "Runs", "Median", "95% interval"},
		notes:  slices.Concat(doc.Uncertainties(s), s.Warnings(), scenarioNotes(s)),
	}
	compared := s.HasComparisons()
	if compared {
		t.header = append(t.header, "Change", "Verdict")
	}
	for _, v := range s.Variants {
		median, interval := s.DescribeMedian(v)
		row := []string{cmp.Or(v.Name, "default"), describeRuns(&v), median, interval}
		if v.Comparison != nil {
			row = append(row, v.Comparison.Change(), v.Comparison.DescribeVerdict())
		} else if compared {
			row = append(row, "-", "baseline")
		}
		t.rows = append(t.rows, row)
	}
	return t
}

func describeRuns(v *results.Variant) string {
	text := strconv.Itoa(v.Runs)
	if v.Failed > 0 {
		text += fmt.Sprintf(", %d failed", v.Failed)
	}
	if v.Disturbed > 0 {
		text += fmt.Sprintf(", %d disturbed", v.Disturbed)
	}
	if v.OtherImage > 0 {
		text += fmt.Sprintf(", %d of another image", v.OtherImage)
	}
	return text
}

// scenarioNotes are about the scenario's nodes and its search.
func scenarioNotes(s *results.Scenario) []string {
	var notes []string
	for _, n := range s.Nodes {
		// The nodes of a fleet have verdicts instead.
		if n.Outlier && !ranOnEveryNode(s) {
			notes = append(notes, fmt.Sprintf("node %s is an outlier: %s from the median, in %s",
				n.Name, humanize.Change(n.Relative), humanize.Count(n.Runs, "run")))
		}
	}
	if len(s.Search) > 0 {
		notes = append(notes, "the tuner's search is not counted here: "+humanize.Count(len(s.Search), "run"))
	}
	if s.Tuning != nil {
		notes = append(notes, s.Tuning.Describe())
	}
	return notes
}

// ranOnEveryNode reports whether the runs were pinned to nodes, as those of an everyNode Benchmark are.
func ranOnEveryNode(s *results.Scenario) bool {
	return slices.ContainsFunc(s.Variants[0].Points, func(p results.Point) bool { return p.Run.Node != "" })
}

func joinCells(cells []string, escape func(string) string, separator string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escape(cell)
	}
	return strings.Join(escaped, separator)
}
