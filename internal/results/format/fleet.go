package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

const (
	// maxFleetTests is as many columns as can be read across.
	maxFleetTests = 12
	// maxFleetReasons bounds the notes below the table.
	maxFleetReasons = 20
)

// FleetColumns returns the positions of the tests to show. If there are too many, it picks those
// that fewest nodes pass. The notes are those of the table, without the nodes' reasons.
func FleetColumns(fleet *results.Fleet) (tests []int, notes []string) {
	tests = lo.Range(len(fleet.Tests))
	if len(tests) <= maxFleetTests {
		return tests, fleet.Notes()
	}
	count := func(test int, verdicts ...results.NodeVerdict) int {
		return lo.CountBy(fleet.Nodes, func(n results.FleetNode) bool {
			return n.Results[test] != nil && slices.Contains(verdicts, n.Results[test].Verdict)
		})
	}
	slices.SortStableFunc(tests, func(a, b int) int {
		return cmp.Or(
			cmp.Compare(count(b, results.NodeFail), count(a, results.NodeFail)),
			cmp.Compare(count(b, results.NodeError, results.NodeUnclear), count(a, results.NodeError, results.NodeUnclear)))
	})
	hidden := fmt.Sprintf("not shown: %s, which the verdicts include; results -o json has them all",
		humanize.Count(len(tests)-maxFleetTests, "more test"))
	return slices.Sorted(slices.Values(tests[:maxFleetTests])), append(fleet.Notes(), hidden)
}

// fleetTable has a row for each node, worst first.
func fleetTable(fleet *results.Fleet) table {
	tests, notes := FleetColumns(fleet)
	t := table{
		title:  "Each node's median, and its change from the median of its like nodes",
		header: []string{"Node", "Verdict"},
	}
	for _, i := range tests {
		test := &fleet.Tests[i]
		t.header = append(t.header, test.Name)
		t.notes = append(t.notes, fmt.Sprintf("%s: %s; %s", test.Name, test.DescribeMetric(), test.DescribeLimits()))
	}
	isMixed := fleet.HasMixedHardware()
	if isMixed {
		t.header = append(t.header, "Hardware")
	}
	for _, node := range fleet.Nodes {
		row := []string{node.Name, string(node.Verdict)}
		for _, i := range tests {
			row = append(row, fleetCell(node.Results[i], fleet.Tests[i].Unit))
		}
		if isMixed {
			row = append(row, cmp.Or(node.Hardware, "-"))
		}
		t.rows = append(t.rows, row)
	}
	reasons := fleet.Reasons()
	if more := len(reasons) - maxFleetReasons; more > 0 {
		rest := "the report and results -o json have " + humanize.Count(more, "more reason")
		reasons = append(reasons[:maxFleetReasons], rest)
	}
	t.notes = slices.Concat(t.notes, reasons, notes)
	return t
}

// fleetCell names every verdict but a pass, so that those stand out.
func fleetCell(result *results.NodeResult, unit string) string {
	if result == nil {
		return "-"
	}
	var value string
	if result.Median != nil {
		value = humanize.Value(*result.Median, unit)
	}
	if result.Ratio != nil {
		value += " (" + humanize.Change(*result.Ratio) + ")"
	}
	text := cmp.Or(strings.Join(lo.Compact([]string{value, result.DescribeLosses()}), ", "), "no runs")
	if result.Verdict != results.NodePass {
		text += " " + string(result.Verdict)
	}
	return text
}

// savedFleet is the JSON of everyNode Benchmarks: the saved results, and the table.
type savedFleet struct {
	*results.Document
	Fleet *results.Fleet `json:"fleet"`
}

func newSavedFleet(doc *results.Document) savedFleet {
	saved := savedFleet{Document: doc, Fleet: doc.Fleet()}
	if len(doc.Benchmarks) > 0 {
		// The Benchmarks have all the rest.
		saved.Document = results.New(doc.Name, []results.RunRecord{}, nil)
		saved.Benchmarks = doc.Benchmarks
	}
	return saved
}

// readSavedFleets analyses the runs of joined Benchmarks again.
func readSavedFleets(saved []*results.Document) *results.Document {
	return results.JoinFleets(lo.Map(saved, func(d *results.Document, _ int) *results.Document {
		benchmark := lo.FromPtr(d)
		return results.New(benchmark.Name, benchmark.Runs, benchmark.Metrics)
	}))
}
