package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// rankAbove is the number of variants above which the best come first, as the
// plan's order no longer helps to find one.
const rankAbove = 12

// group is a table of variants that share their axes.
type group struct {
	Title, Metric    string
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
	Verdict                       results.Verdict
	Change, Interval, Uncertainty string
	Drawn                         *interval
}

// dot is a mark in a row or a chart.
type dot struct {
	X, Y    float64
	Flagged bool
	Title   string
}

// groupKey is equal for scenarios that share a table: those of one variant each, if they measure the same.
type groupKey struct {
	quantity
	compared bool
	// scenario and result are empty unless compared is set.
	scenario, result string
}

func groupKeyOf(s results.Scenario) groupKey {
	if s.HasComparisons() {
		return groupKey{quantity: quantityOf(s), compared: true, scenario: s.Name, result: s.ResultID()}
	}
	return groupKey{quantity: quantityOf(s)}
}

// drawnResults are the headlines, and the worst of the other results that are not folded.
func drawnResults(doc *results.Document) []results.Scenario {
	const maxOthers = 20
	isOther := lo.Keyify(lo.ToSlicePtr(doc.MoreResults))
	shown, _ := doc.FoldedRows()
	others := lo.Uniq(lo.FilterMap(shown, func(row results.Row, _ int) (*results.Scenario, bool) {
		return row.Scenario, lo.HasKey(isOther, row.Scenario) && row.Scenario.HasComparisons()
	}))
	return slices.Concat(doc.Scenarios, lo.FromSlicePtr(lo.Slice(others, 0, maxOthers)))
}

func groups(doc *results.Document) []group {
	changes := comparisonAxis(doc.Comparisons())
	var all []group
	for _, scenarios := range lo.PartitionBy(drawnResults(doc), groupKeyOf) {
		joined := scenarios[0]
		joined.Variants = slices.Clone(joined.Variants)
		for _, other := range scenarios[1:] {
			joined.Name, joined.Key = "", nil
			joined.Variants = append(joined.Variants, other.Variants...)
		}
		all = append(all, newGroup(doc, joined, changes))
	}
	return all
}

func comparisonAxis(comparisons []*results.Comparison) axis {
	var estimates []estimate
	for _, c := range comparisons {
		if c.Ratio != nil {
			estimates = append(estimates, estimate{ratio: *c.Ratio, low: c.Low, high: c.High})
		}
	}
	return estimateAxis(estimates).fitted(fifthWidth)
}

// newGroup may reorder the scenario's variants.
func newGroup(doc *results.Document, s results.Scenario, changes axis) group {
	var values []float64
	for _, v := range s.Variants {
		values = append(values, results.Values(slices.Concat(v.Points, v.DisturbedPoints))...)
	}
	g := group{
		Title:    s.Name,
		Metric:   s.DescribeMetric(),
		Values:   valueAxis(values, s.Unit).fitted(lo.Ternary[float64](s.HasComparisons(), quarterWidth, halfWidth)),
		Changes:  changes,
		Zero:     changes.at(0),
		Compared: s.HasComparisons(),
		Ranked:   s.HasComparisons() && len(s.Variants) > rankAbove,
		Notes:    s.Warnings(),
	}
	if g.Ranked {
		slices.SortStableFunc(s.Variants, func(a, b results.Variant) int { return cmp.Compare(score(s, b), score(s, a)) })
	}
	for _, v := range s.Variants {
		g.Rows = append(g.Rows, g.newRow(doc, s, v))
	}
	return g
}

// score is higher for a better variant. It is highest for the baseline, and lowest without a result.
func score(s results.Scenario, v results.Variant) float64 {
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

func (g *group) newRow(doc *results.Document, s results.Scenario, v results.Variant) row {
	r := row{Name: s.ShortName(&v), Runs: v.Runs}
	r.Median, r.MedianInterval = s.DescribeMedian(v)
	if v.Median != nil {
		r.MedianAt = g.Values.at(*v.Median)
	}
	for i, p := range slices.Concat(v.Points, v.DisturbedPoints) {
		// The golden ratio spreads the dots evenly, and the same way each time.
		_, offset := math.Modf(0.5 + float64(i)*math.Phi)
		r.Dots = append(r.Dots, dot{
			X:       g.Values.at(p.Value),
			Y:       math.Round(28 + 44*offset),
			Flagged: i >= v.Runs,
			Title:   describe(p, s.Unit),
		})
	}
	c := v.Comparison
	if c == nil {
		return r
	}
	r.Verdict = c.Verdict
	r.Uncertainty = doc.Uncertainty(c)
	if c.Ratio == nil {
		r.Change = c.Change()
		return r
	}
	r.Change = humanize.Change(*c.Ratio)
	r.Drawn = estimate{ratio: *c.Ratio, low: c.Low, high: c.High}.on(g.Changes)
	r.Interval = "no interval"
	if c.Low != nil && c.High != nil {
		r.Interval = humanize.Change(*c.Low) + " to " + humanize.Change(*c.High)
	}
	return r
}

func describe(p results.Point, unit string) string {
	parts := []string{humanize.Value(p.Value, unit), p.Run.NodeNames(), p.Run.Name, p.Run.Message}
	return strings.Join(lo.Compact(parts), " · ")
}
