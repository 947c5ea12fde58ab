package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// measure is the counted runs of the scenarios that can share a Y axis.
type measure struct {
	metric, unit string
	points       []results.Point
}

func measures(doc *results.Document) []measure {
	var all []measure
	for _, same := range results.GroupBy(doc.Scenarios, func(s results.Scenario) [2]string { return [2]string{s.Metric, s.Unit} }) {
		m := measure{metric: same[0].Metric, unit: same[0].Unit}
		for _, s := range same {
			for _, v := range s.Variants {
				m.points = append(m.points, v.Points...)
			}
		}
		all = append(all, m)
	}
	return all
}

// numericAxis collects samples whose x is a number such as 8, or 4Ki as
// Kubernetes writes it, and remembers how each was spelled.
type numericAxis struct {
	samples    []sample
	spellings  map[float64]string
	notNumeric bool
}

func (a *numericAxis) add(p results.Point, series, x string) {
	if x == "" {
		return
	}
	value, err := strconv.ParseFloat(x, 64)
	// A quantity would work out a huge exponent digit by digit.
	if err != nil && !strings.ContainsAny(x, "eE") {
		var quantity resource.Quantity
		quantity, err = resource.ParseQuantity(x)
		value = quantity.AsApproximateFloat64()
	}
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		a.notNumeric = true
		return
	}
	if a.spellings == nil {
		a.spellings = map[float64]string{}
	}
	a.samples, a.spellings[value] = append(a.samples, sample{p, series, value}), x
}

// charts returns none unless there is a curve to draw.
func (a *numericAxis) charts(name string, m measure) []chart {
	if a.notNumeric || len(a.spellings) < 2 {
		return nil
	}
	return []chart{newChart("By "+name, m.metric, m.unit, a.samples, func(x float64) string { return a.spellings[x] })}
}

func parameterCurves(doc *results.Document) []chart {
	var charts []chart
	for _, m := range measures(doc) {
		params := v1alpha1.Params{}
		for _, p := range m.points {
			maps.Copy(params, p.Run.Params)
		}
		for _, name := range slices.Sorted(maps.Keys(params)) {
			var a numericAxis
			for _, p := range m.points {
				a.add(p, without(p.Run.Variant, name), p.Run.Param(name))
			}
			charts = append(charts, a.charts(name, m)...)
		}
	}
	return charts
}

// sizeCurves draws the tables by message size that one run of a tool prints.
func sizeCurves(doc *results.Document) []chart {
	var charts []chart
	for _, m := range measures(doc) {
		var a numericAxis
		for _, p := range m.points {
			chosen, _ := p.Run.Metric(doc.Metric)
			for _, metric := range p.Run.Metrics {
				size := cmp.Or(metric.Labels["size"], metric.Labels["elements"])
				// NCCL's headline is the mean of its curve.
				if metric.Name == strings.TrimSuffix(m.metric, "_mean") && metric.Labels["test"] == chosen.Labels["test"] && size != "0" {
					a.add(results.Point{Value: metric.Value, Run: p.Run}, p.Run.Variant, size)
				}
			}
		}
		charts = append(charts, a.charts("message size", m)...)
	}
	return charts
}

func buildOrder(doc *results.Document) []string {
	var runs []*results.Run
	for i := range doc.Runs {
		if r := &doc.Runs[i]; r.Build != "" && r.Compared() {
			runs = append(runs, r)
		}
	}
	// The plan's order is that of the builds. Merge puts each file's plan after the one before.
	slices.SortStableFunc(runs, func(a, b *results.Run) int { return cmp.Compare(a.Index, b.Index) })
	var builds []string
	for _, same := range results.GroupBy(runs, func(r *results.Run) string { return r.Build }) {
		builds = append(builds, same[0].Build)
	}
	return builds
}

func history(doc *results.Document) []chart {
	builds := buildOrder(doc)
	var charts []chart
	for _, m := range measures(doc) {
		var samples []sample
		for _, p := range m.points {
			if i := slices.Index(builds, p.Run.Build); i >= 0 {
				samples = append(samples, sample{p, without(p.Run.Variant, "build"), float64(i)})
			}
		}
		if len(builds) > 1 && len(samples) > 0 {
			charts = append(charts, newChart("By build", m.metric, m.unit, samples, func(x float64) string { return tail(builds[int(x)]) }))
		}
	}
	return charts
}

// without drops one axis from a variant's name.
func without(variant, axis string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(variant, ","), func(part string) bool { return strings.HasPrefix(part, axis+"=") }), ",")
}

// tail keeps the end of a long name, where an image has its tag.
func tail(name string) string {
	const longest = 11
	if runes := []rune(name); len(runes) > longest {
		return "…" + string(runes[len(runes)-longest+1:])
	}
	return name
}

func tuningProgress(doc *results.Document) []chart {
	var charts []chart
	for _, s := range doc.Scenarios {
		if len(s.Search) == 0 {
			continue
		}
		var samples []sample
		for _, p := range s.Search {
			samples = append(samples, sample{Point: p, x: float64(p.Run.Block)})
		}
		c, place := newFrame(cmp.Or(s.Name, "Search"), s.Metric+" by proposal", s.Unit, samples, func(x float64) string { return strconv.Itoa(int(x) + 1) })
		l, best := line{Name: "best so far", Class: "series-0"}, samples[0]
		var steps []dot
		for _, next := range samples {
			steps = append(steps, place(next.x, best.Value, ""))
			d := place(next.x, next.Value, describe(next.Point, s.Unit)+" · "+knobs(next.Run))
			if next.Value != best.Value && (next.Value > best.Value) == (s.Better != v1alpha1.Lower) {
				best, steps, l.Marks = next, append(steps, d), append(l.Marks, d)
			}
			l.Dots = append(l.Dots, d)
		}
		l.Path = path(steps)
		c.Lines, c.Legend = []line{l}, []line{l}
		c.Caption = "Best single run: " + results.FormatValue(best.Value, s.Unit) + " with " + knobs(best.Run) + "."
		if s.Tuning != nil {
			c.Caption = "Outcome: " + s.Tuning.Describe() + ". " + c.Caption
		}
		charts = append(charts, c)
	}
	return charts
}

func knobs(r *results.Run) string { return cmp.Or(results.FormatPairs(r.Knobs, ", "), "the defaults") }
