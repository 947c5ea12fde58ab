package results

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/stats"
)

// Node says how the runs on one node, or on one group of nodes, differ from the others.
type Node struct {
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// Relative is the median of its values, each divided by its variant's median.
	Relative float64 `json:"relative"`
	Outlier  bool    `json:"outlier,omitempty"`
}

func byNode(variants []Variant) []Node {
	var relative []Point
	for _, v := range variants {
		for _, p := range v.Points {
			if *v.Median > 0 && p.Run.NodeNames() != "" {
				relative = append(relative, Point{Value: p.Value / *v.Median, Run: p.Run})
			}
		}
	}
	var nodes []Node
	var medians []float64
	for _, group := range lo.PartitionBy(relative, func(p Point) string { return p.Run.NodeNames() }) {
		median := stats.Median(Values(group)).Median
		nodes = append(nodes, Node{Name: group[0].Run.NodeNames(), Runs: len(group), Relative: median})
		medians = append(medians, median)
	}
	for i, outlier := range stats.Outliers(medians) {
		nodes[i].Outlier = outlier
	}
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes
}
