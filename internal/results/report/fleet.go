package report

import (
	"cmp"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

// maxOpenRows is the number of nodes up to which those that pass are not folded away.
const maxOpenRows = 20

// fleetTable is the table of nodes by tests.
type fleetTable struct {
	Tests []fleetHead
	// Folded has the nodes of a large fleet that pass, and Open all others.
	Open, Folded []fleetRow
	Notes        []string
}

// fleetHead is a test, with a dot for each node's change from its like nodes.
type fleetHead struct {
	Name, Metric, Limits string
	Changes              axis
	Zero                 float64
	Dots                 []fleetDot
}

type fleetDot struct {
	dot
	Tone string
}

type fleetRow struct {
	Name, Hardware string
	Verdict        results.NodeVerdict
	Tone           string
	Cells          []fleetCell
	Reasons        []string
}

// ReasonSpan counts the columns from the verdict on.
func (r fleetRow) ReasonSpan() int { return 1 + len(r.Cells) }

type fleetCell struct {
	Value, Detail, Tone string
	// Verdict is empty for a pass.
	Verdict results.NodeVerdict
}

// tones has the style sheet's class for each verdict.
var tones = map[results.NodeVerdict]string{
	results.NodePass:    "better",
	results.NodeUnclear: "flagged",
	results.NodeError:   "worse",
	results.NodeFail:    "worse",
}

func newFleetTable(fleet *results.Fleet) *fleetTable {
	tests, notes := format.FleetColumns(fleet)
	t := &fleetTable{Notes: notes}
	for _, i := range tests {
		t.Tests = append(t.Tests, newFleetHead(fleet, i))
	}
	isMixed := fleet.HasMixedHardware()
	for _, node := range fleet.Nodes {
		row := fleetRow{Name: node.Name, Verdict: node.Verdict, Tone: tones[node.Verdict], Reasons: reasonsOf(node)}
		if isMixed {
			row.Hardware = node.Hardware
		}
		for _, i := range tests {
			row.Cells = append(row.Cells, newFleetCell(node.Results[i], fleet.Tests[i].Unit))
		}
		if len(fleet.Nodes) > maxOpenRows && node.Verdict == results.NodePass && len(row.Reasons) == 0 {
			t.Folded = append(t.Folded, row)
		} else {
			t.Open = append(t.Open, row)
		}
	}
	return t
}

// reasonsOf gives each reason once, after the tests that it applies to.
func reasonsOf(node results.FleetNode) []string {
	explained := lo.Filter(node.Results, func(r *results.NodeResult, _ int) bool { return r != nil && r.Reason != "" })
	var reasons []string
	for _, same := range lo.PartitionBy(explained, func(r *results.NodeResult) string { return r.Reason }) {
		tests := lo.Map(same, func(r *results.NodeResult, _ int) string { return r.Test })
		reasons = append(reasons, humanize.FirstFew(tests)+": "+same[0].Reason)
	}
	return reasons
}

func newFleetHead(fleet *results.Fleet, position int) fleetHead {
	test := &fleet.Tests[position]
	head := fleetHead{Name: test.Name, Metric: test.DescribeMetric(), Limits: test.DescribeLimits()}
	compared := lo.Filter(fleet.Nodes, func(n results.FleetNode, _ int) bool {
		return n.Results[position] != nil && n.Results[position].Ratio != nil
	})
	changes := lo.Map(compared, func(n results.FleetNode, _ int) float64 { return *n.Results[position].Ratio - 1 })
	// With the margin in view, differences that do not matter look small.
	head.Changes = changeAxis(append(changes, -test.Margin, test.Margin)).fitted(halfWidth)
	head.Zero = head.Changes.at(0)
	for i, node := range compared {
		result := node.Results[position]
		// The dots are spread over seven heights, so that those of a large fleet do not hide each other.
		height := 20 + 10*float64(3*i%7)
		title := node.Name + " " + humanize.Change(*result.Ratio)
		mark := fleetDot{dot: dot{X: head.Changes.at(changes[i]), Y: height, Title: title}}
		if result.Verdict != results.NodePass {
			mark.Tone = tones[result.Verdict]
		}
		head.Dots = append(head.Dots, mark)
	}
	return head
}

func newFleetCell(result *results.NodeResult, unit string) fleetCell {
	if result == nil {
		return fleetCell{Value: "-", Detail: "not run"}
	}
	var cell fleetCell
	var measured string
	if result.Median != nil {
		cell.Value = humanize.Value(*result.Median, unit)
		measured = humanize.Count(result.Runs, "run")
	}
	if result.Ratio != nil {
		// A narrow column may break the line only after the change.
		measured = humanize.Change(*result.Ratio) + " " + strings.ReplaceAll("in "+measured, " ", "\u00a0")
	}
	cell.Detail = cmp.Or(strings.Join(lo.Compact([]string{measured, result.DescribeLosses()}), ", "), "no runs")
	if result.Verdict != results.NodePass {
		cell.Verdict = result.Verdict
		cell.Tone = tones[result.Verdict]
	}
	return cell
}

// fleetFacts count the nodes by their verdicts.
func fleetFacts(fleet *results.Fleet) []fact {
	return []fact{
		{len(fleet.NodesWith(results.NodeFail)), "Nodes failed"},
		{len(fleet.NodesWith(results.NodeError)), "Nodes with errors"},
		{len(fleet.NodesWith(results.NodeUnclear)), "Nodes unclear"},
		{len(fleet.NodesWith(results.NodePass)), "Nodes passed"},
		{len(fleet.Tests), "Tests"},
	}
}
