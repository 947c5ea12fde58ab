package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Places in a knob's chart, in percent.
const (
	// defaultAt is for runs that did not set the knob.
	defaultAt = 4
	// firstValueAt and lastValueAt bound the knob's other values.
	firstValueAt = 28
	lastValueAt  = 94
	// valuesHeight leaves room below the values for the row of failed runs, which is at failedAt.
	valuesHeight = 88
	failedAt     = 95
)

// searchRuns are the runs of one search that have ended, and were not disturbed.
type searchRuns struct {
	results.Scenario
	failed []*results.RunRecord
}

// knobCharts draws the search's runs by each knob's value.
func knobCharts(doc *results.Document, s results.Scenario) []chart {
	search := searchRuns{Scenario: s}
	search.failed = lo.Filter(lo.ToSlicePtr(doc.Runs), func(r *results.RunRecord, _ int) bool {
		inSearch := r.Scenario == s.Name && r.Purpose == v1alpha1.PurposeSearch && !r.Superseded
		return inSearch && r.Outcome == v1alpha1.OutcomeFailed
	})
	tried := map[string][]v1alpha1.Text{}
	succeeded := lo.Map(s.Search, func(p results.Point, _ int) *results.RunRecord { return p.Run })
	for _, run := range slices.Concat(succeeded, search.failed) {
		for name, value := range run.Knobs {
			tried[name] = append(tried[name], value)
		}
	}
	var charts []chart
	for _, name := range lo.Uniq(slices.Concat(knobsInOrder(s.Tuning), slices.Sorted(maps.Keys(tried)))) {
		if len(tried[name]) > 0 {
			charts = append(charts, search.chart(name, tried[name]))
		}
	}
	return charts
}

func (s searchRuns) chart(knob string, tried []v1alpha1.Text) chart {
	chosen, isChanged := s.Tuning.Best[knob]
	if isChanged {
		tried = append(tried, chosen)
	}
	x := newKnobAxis(tried)
	y := valueAxis(results.Values(s.Search), s.Unit)
	height := func(percent float64) float64 { return math.Round(fromTop(percent)*valuesHeight) / 100 }

	c := chart{Title: knob, Subtitle: s.Metric + " in the search", X: x.ticks}
	for _, t := range y.Ticks {
		c.Y = append(c.Y, tick{At: height(t.At), Label: t.Label})
	}
	runs := line{Class: "series-0"}
	for _, p := range s.Search {
		title := describeValue(p.Run.Knobs, knob) + " · " + humanize.Value(p.Value, s.Unit)
		d := dot{X: x.at(p.Run.Knobs, knob), Y: height(y.at(p.Value)), Title: title}
		runs.Dots = append(runs.Dots, flagBreach(d, s.Tuning, p.Run))
	}
	c.Lines = []line{runs}
	for _, run := range s.failed {
		title := describeValue(run.Knobs, knob) + " · failed " + run.Reason
		c.Failures = append(c.Failures, dot{X: x.at(run.Knobs, knob), Y: failedAt, Title: title})
	}
	if len(c.Failures) > 0 {
		c.Y = append(c.Y, tick{At: failedAt, Label: "failed"})
	}
	if len(s.Tuning.Best) > 0 {
		c.Chosen = &tick{At: x.at(s.Tuning.Best, knob), Label: "candidate"}
	}
	return c
}

// flagBreach marks the dot of a run that broke a limit. The tuning may be nil.
func flagBreach(d dot, tuning *results.Tuning, run *results.RunRecord) dot {
	if tuning != nil && tuning.BreaksLimits(run) {
		d.Flagged = true
		d.Title += " · broke a limit"
	}
	return d
}

func describeValue(settings v1alpha1.Settings, knob string) string {
	if value, isSet := settings[knob]; isSet {
		return string(value)
	}
	return "default"
}

// knobAxis has a place for the default, and beside it a scale or a list of the other values.
type knobAxis struct {
	places map[v1alpha1.Text]float64
	ticks  []tick
}

func newKnobAxis(tried []v1alpha1.Text) knobAxis {
	values := lo.Uniq(tried)
	coordinates := coordinatesOf(values)
	slices.SortStableFunc(values, func(a, b v1alpha1.Text) int { return cmp.Compare(coordinates[a], coordinates[b]) })
	scale := axis{low: coordinates[values[0]], high: coordinates[values[len(values)-1]]}
	if scale.low == scale.high {
		scale = spanning(scale.low, scale.high, false)
	}
	a := knobAxis{places: map[v1alpha1.Text]float64{}}
	ticks := []tick{{At: defaultAt, Label: "default"}}
	for _, value := range values {
		a.places[value] = firstValueAt + math.Round(scale.at(coordinates[value])*(lastValueAt-firstValueAt))/100
		ticks = append(ticks, tick{At: a.places[value], Label: shortenLabel(string(value))})
	}
	// The last value keeps its label, so that the range can be read.
	last := ticks[len(ticks)-1]
	others := slices.DeleteFunc(ticks, func(t tick) bool { return t.touches(last, chartWidth) })
	a.ticks = append(spaced(others, chartWidth, 0), last)
	return a
}

// coordinatesOf returns the values as numbers, or their logarithms if the range is wide.
// If one is no number, it returns their positions in alphabetical order.
func coordinatesOf(values []v1alpha1.Text) map[v1alpha1.Text]float64 {
	const wideRange = 30
	numbers := map[v1alpha1.Text]float64{}
	positions := map[v1alpha1.Text]float64{}
	for i, value := range slices.Sorted(slices.Values(values)) {
		positions[value] = float64(i)
		if number, ok := parseAmount(string(value)); ok {
			numbers[value] = number
		}
	}
	if len(numbers) < len(values) {
		return positions
	}
	low, high := slices.Min(lo.Values(numbers)), slices.Max(lo.Values(numbers))
	if low > 0 && high/low >= wideRange {
		return lo.MapValues(numbers, func(number float64, _ v1alpha1.Text) float64 { return math.Log(number) })
	}
	return numbers
}

// parseAmount also reads a time, and a size that ends in B.
func parseAmount(text string) (float64, bool) {
	if number, ok := parseNumber(text); ok {
		return number, true
	}
	number, unit, err := parse.Quantity(text)
	return number, err == nil && (unit == "s" || unit == "bytes")
}

func (a knobAxis) at(settings v1alpha1.Settings, knob string) float64 {
	if value, isSet := settings[knob]; isSet {
		return a.places[value]
	}
	return defaultAt
}
