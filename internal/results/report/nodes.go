package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

// nodeTable is the table by node. It has a row for each node, with a dot for each scenario.
type nodeTable struct {
	Changes axis
	Zero    float64
	Rows    []nodeRow
}

type nodeRow struct {
	Name string
	// Furthest is the node's largest distance from the median, in any scenario.
	Furthest string
	Runs     int
	Outlier  bool
	Dots     []dot
}

type nodeInScenario struct {
	results.Node
	scenario string
}

func newNodeTable(doc *results.Document) nodeTable {
	var nodes []nodeInScenario
	var changes []float64
	for _, s := range doc.Scenarios {
		for _, n := range s.Nodes {
			nodes = append(nodes, nodeInScenario{Node: n, scenario: s.Name})
			changes = append(changes, n.Relative-1)
		}
	}
	slices.SortStableFunc(nodes, func(a, b nodeInScenario) int { return cmp.Compare(a.Name, b.Name) })
	f := nodeTable{Changes: changeAxis(changes).fitted(halfWidth)}
	f.Zero = f.Changes.at(0)
	for _, sameNode := range lo.PartitionBy(nodes, func(n nodeInScenario) string { return n.Name }) {
		f.Rows = append(f.Rows, newNodeRow(sameNode, f.Changes))
	}
	return f
}

func newNodeRow(sameNode []nodeInScenario, changes axis) nodeRow {
	row := nodeRow{Name: sameNode[0].Name}
	furthest := 1.0
	for _, n := range sameNode {
		row.Runs += n.Runs
		row.Outlier = row.Outlier || n.Outlier
		if math.Abs(n.Relative-1) > math.Abs(furthest-1) {
			furthest = n.Relative
		}
		title := strings.TrimSpace(n.scenario + " " + humanize.Change(n.Relative))
		row.Dots = append(row.Dots, dot{X: changes.at(n.Relative - 1), Flagged: n.Outlier, Title: title})
	}
	row.Furthest = humanize.Change(furthest)
	return row
}
