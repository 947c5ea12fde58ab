package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// rankAbove is the number of variants above which the best come first, as the
// plan's order no longer helps to find one.
const rankAbove = 12

// group is a table of variants that share their axes.
type group struct {
	Title, Measure   string
	Values, Changes  axis
	Zero             float64
	Compared, Ranked bool
	Rows             []row
	Notes            []string
}

type row struct {
	Name, Median, MedianInterval string
	Runs                         int
	MedianAt                     float64
	Dots                         []dot
	// The rest is empty for a baseline.
	Verdict                 results.Verdict
	Change, Interval, Doubt string
	Estimate, Low, High     float64
}

// dot is a mark in a row or a chart.
type dot struct {
	X, Y    float64
	Flagged bool
	Title   string
}

func groups(doc *results.Document) []group {
	changes := changesAxis(doc.Comparisons())
	// Scenarios of one variant each share a table, if they measure the same.
	type key struct{ name, metric, unit string }
	var all []group
	for _, same := range results.GroupBy(doc.Scenarios, func(s results.Scenario) key {
		if compared(s) {
			return key{"=" + s.Name, s.Metric, s.Unit}
		}
		return key{"", s.Metric, s.Unit}
	}) {
		s := same[0]
		s.Variants = slices.Clone(s.Variants)
		for _, other := range same[1:] {
			s.Name, s.Variants = "", append(s.Variants, other.Variants...)
		}
		all = append(all, newGroup(s, changes))
	}
	return all
}

func compared(s results.Scenario) bool { return s.Variants[len(s.Variants)-1].Comparison != nil }

// changesAxis lets a very wide interval run off its end rather than squeeze the rest.
func changesAxis(comparisons []*results.Comparison) axis {
	var changes []float64
	reach := 0.1
	for _, c := range comparisons {
		if c.Ratio != nil {
			changes, reach = append(changes, *c.Ratio-1), max(reach, 2*math.Abs(*c.Ratio-1))
		}
	}
	for _, c := range comparisons {
		for _, end := range []*float64{c.Low, c.High} {
			if end != nil && math.Abs(*end-1) <= reach {
				changes = append(changes, *end-1)
			}
		}
	}
	return changeAxis(changes)
}

// newGroup may reorder the scenario's variants.
func newGroup(s results.Scenario, changes axis) group {
	var values []float64
	for _, v := range s.Variants {
		values = append(values, results.Values(slices.Concat(v.Points, v.Flagged))...)
	}
	g := group{
		Title: s.Name, Measure: s.Measure(), Values: valueAxis(values, s.Unit).sparse(), Changes: changes, Zero: changes.at(0),
		Compared: compared(s), Ranked: compared(s) && len(s.Variants) > rankAbove, Notes: s.Warnings(),
	}
	if g.Ranked {
		slices.SortStableFunc(s.Variants, func(a, b results.Variant) int { return cmp.Compare(merit(s, b), merit(s, a)) })
	}
	for _, v := range s.Variants {
		g.Rows = append(g.Rows, g.newRow(s, v))
	}
	return g
}

// merit puts the baseline first, and variants without a result last.
func merit(s results.Scenario, v results.Variant) float64 {
	switch c := v.Comparison; {
	case c == nil:
		return math.Inf(1)
	case c.Ratio == nil:
		return math.Inf(-1)
	case s.Better == v1alpha1.Lower:
		return -*c.Ratio
	default:
		return *c.Ratio
	}
}

func (g *group) newRow(s results.Scenario, v results.Variant) row {
	r := row{Name: s.Short(v.Name), Runs: v.Runs}
	r.Median, r.MedianInterval = s.Summary(v)
	if v.Median != nil {
		r.MedianAt = g.Values.at(*v.Median)
	}
	for i, p := range slices.Concat(v.Points, v.Flagged) {
		// The golden ratio spreads the dots evenly, and the same way each time.
		_, offset := math.Modf(0.5 + float64(i)*math.Phi)
		r.Dots = append(r.Dots, dot{X: g.Values.at(p.Value), Y: math.Round(28 + 44*offset), Flagged: i >= v.Runs, Title: describe(p, s.Unit)})
	}
	c := v.Comparison
	if c == nil {
		return r
	}
	r.Verdict, r.Doubt = c.Verdict, c.Doubt()
	if c.Ratio == nil {
		r.Change = c.Change()
		return r
	}
	r.Change, r.Estimate = results.FormatChange(*c.Ratio), g.Changes.at(*c.Ratio-1)
	r.Interval, r.Low, r.High = "no interval", 0, 100
	if c.Low != nil && c.High != nil {
		r.Interval = results.FormatChange(*c.Low) + " to " + results.FormatChange(*c.High)
		r.Low, r.High = g.Changes.at(*c.Low-1), g.Changes.at(*c.High-1)
	}
	return r
}

func describe(p results.Point, unit string) string {
	parts := []string{results.FormatValue(p.Value, unit), p.Run.Place(), p.Run.Name, p.Run.Message}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · ")
}
