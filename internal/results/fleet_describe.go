package results

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// This file has the phrases about a fleet that the table, the Markdown and the HTML report share.

// NodesWith names the nodes that have a verdict.
func (f *Fleet) NodesWith(verdict NodeVerdict) []string {
	return lo.FilterMap(f.Nodes, func(n FleetNode, _ int) (string, bool) { return n.Name, n.Verdict == verdict })
}

// Summary counts the nodes by their verdicts, and names the first few that do not pass.
func (f *Fleet) Summary() string {
	var parts []string
	add := func(verdict NodeVerdict, outcome string) {
		if names := f.NodesWith(verdict); len(names) > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%s)", len(names), outcome, humanize.FirstFew(names)))
		}
	}
	add(NodeFail, "failed")
	add(NodeError, "had errors")
	add(NodeUnclear, "could not be judged")
	parts = append(parts, fmt.Sprintf("%d passed", len(f.NodesWith(NodePass))))
	return humanize.Count(len(f.Nodes), "node") + ": " + strings.Join(parts, ", ")
}

// DescribeMetric says what the test's values are.
func (t *FleetTest) DescribeMetric() string {
	if t.Metric == "" {
		return "no results"
	}
	return fmt.Sprintf("%s, %s is better", MetricID(v1alpha1.Metric{Name: t.Metric, Labels: t.Labels}), t.Better)
}

// DescribeLimits says what a node must keep, as in "min 9 Gbit/s, margin 10.0%".
func (t *FleetTest) DescribeLimits() string {
	return strings.Join(append(describeBounds(t.bounds, t.Unit), "margin "+humanize.Percent(t.Margin)), ", ")
}

// DescribeLosses counts the runs that gave no value, as in "2 failed". It is empty if there are none.
func (r *NodeResult) DescribeLosses() string {
	var parts []string
	add := func(runs int, cause string) {
		if runs > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", runs, cause))
		}
	}
	add(r.Failed, "failed")
	add(r.Missing, "without a value")
	add(r.Disturbed, "disturbed")
	return strings.Join(parts, ", ")
}

// Reasons gives each reason once, after the nodes and tests that it applies to. Those of the worst nodes come first.
func (f *Fleet) Reasons() []string {
	var notes []note
	for _, node := range f.Nodes {
		for _, result := range lo.Compact(node.Results) {
			notes = append(notes, note{subject: node.Name + " in " + result.Test, text: result.Reason})
		}
	}
	return joinNotes(notes)
}

// Notes say what the verdicts do not cover.
func (f *Fleet) Notes() []string {
	var notes []string
	for i, test := range f.Tests {
		if absent := f.nodesWithout(i); len(absent) > 0 {
			notes = append(notes, test.Benchmark+" has not run on: "+humanize.FirstFew(absent))
		}
	}
	if lo.EveryBy(f.Nodes, func(n FleetNode) bool { return n.Hardware == "" }) {
		notes = append(notes, "the runs record no hardware, so all nodes are taken to be alike")
	}
	return lo.Uniq(notes)
}

// HasMixedHardware reports whether the nodes are of several kinds.
func (f *Fleet) HasMixedHardware() bool {
	return len(Distinct(f.Nodes, func(n FleetNode) string { return n.Hardware })) > 1
}
