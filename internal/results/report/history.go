package report

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
)

// buildCurves draws the metric over the builds, if there are several. A history's values are of different days.
func buildCurves(doc *results.Document) []chart {
	builds := buildOrder(doc)
	if len(builds) < 2 || doc.History != nil {
		return nil
	}
	label := func(x float64) string { return shortenLabel(builds[int(x)]) }
	var charts []chart
	for _, m := range byMetric(doc) {
		var samples []sample
		for _, p := range m.points {
			if i := slices.Index(builds, p.Run.Build); i >= 0 {
				series := p.variant.WithoutAxis("build").String()
				samples = append(samples, sample{Point: p.Point, series: series, x: float64(i)})
			}
		}
		if len(samples) > 0 {
			charts = append(charts, newChart("By build", m.quantity, samples, label))
		}
	}
	return charts
}

func buildOrder(doc *results.Document) []string {
	var runs []*results.RunRecord
	for i := range doc.Runs {
		if r := &doc.Runs[i]; r.Build != "" && r.Compared() {
			runs = append(runs, r)
		}
	}
	// A plan lists its builds in order, and Merge puts each file's plan after the one before.
	slices.SortStableFunc(runs, func(a, b *results.RunRecord) int { return cmp.Compare(a.Index, b.Index) })
	return lo.Uniq(lo.Map(runs, func(r *results.RunRecord, _ int) string { return r.Build }))
}
