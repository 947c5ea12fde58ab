package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/stats"
)

const (
	// colours is how many lines can be told apart. Further lines are grey.
	colours = 6
	// maxTicks is how many labels fit below a chart.
	maxTicks = 6
)

// chart is a plot of values over some x. Its coordinates are percentages, with Y from the top.
type chart struct {
	Title, Subtitle, Caption string
	X, Y                     []tick
	Lines                    []line
	// Legend has the coloured lines, and Grey counts the others.
	Legend []line
	Grey   int
}

type line struct {
	Name, Class, Path string
	// Marks are the medians and Dots the runs.
	Marks, Dots []dot
}

// sample is one run's place in a chart.
type sample struct {
	results.Point
	series string
	x      float64
}

// newChart draws a line through each series' medians.
func newChart(title, metric, unit string, samples []sample, xLabel func(float64) string) chart {
	c, place := newFrame(title, metric, unit, samples, xLabel)
	for i, series := range results.GroupBy(samples, func(s sample) string { return s.series }) {
		l := line{Name: series[0].series, Class: fmt.Sprint("series-", i)}
		slices.SortStableFunc(series, func(a, b sample) int { return cmp.Compare(a.x, b.x) })
		for _, same := range results.GroupBy(series, func(s sample) float64 { return s.x }) {
			var values []float64
			for _, s := range same {
				values = append(values, s.Value)
				if i < colours {
					l.Dots = append(l.Dots, place(s.x, s.Value, describe(s.Point, unit)))
				}
			}
			median := stats.Median(values).Median
			label := fmt.Sprintf("%s at %s: median %s", l.Name, xLabel(same[0].x), results.FormatValue(median, unit))
			l.Marks = append(l.Marks, place(same[0].x, median, label))
		}
		l.Path = path(l.Marks)
		if i >= colours {
			l.Class = "series-other"
			c.Grey++
		} else if l.Name != "" {
			c.Legend = append(c.Legend, l)
		}
		c.Lines = append(c.Lines, l)
	}
	// The first lines are drawn last, on top.
	slices.Reverse(c.Lines)
	return c
}

// newFrame returns a chart without lines, and a function that places a dot in it.
func newFrame(title, metric, unit string, samples []sample, xLabel func(float64) string) (chart, func(x, y float64, title string) dot) {
	var values []float64
	seen := map[float64]bool{}
	for _, s := range samples {
		values, seen[s.x] = append(values, s.Value), true
	}
	xs := slices.Sorted(maps.Keys(seen))
	x, y := spanning(xs[0], xs[len(xs)-1], geometric(xs)), valueAxis(values, unit)
	c := chart{Title: title, Subtitle: metric}
	for _, value := range xs {
		if at := x.at(value); len(c.X) == 0 || at-c.X[len(c.X)-1].At >= 85/maxTicks {
			c.X = append(c.X, tick{at, xLabel(value)})
		}
	}
	for _, t := range y.Ticks {
		c.Y = append(c.Y, tick{fromTop(t.At), t.Label})
	}
	return c, func(xValue, yValue float64, title string) dot {
		return dot{X: x.at(xValue), Y: fromTop(y.at(yValue)), Title: title}
	}
}

func fromTop(percent float64) float64 { return axis{high: 100}.at(100 - percent) }

// geometric reports whether sorted values grow by factors rather than by steps.
func geometric(xs []float64) bool {
	n := len(xs)
	return n > 2 && xs[0] > 0 && xs[n-1]-xs[n-2] >= 4*(xs[1]-xs[0])
}

func path(dots []dot) string {
	var points []string
	for _, d := range dots {
		points = append(points, fmt.Sprintf("%g,%g", d.X, d.Y))
	}
	return strings.Join(points, " ")
}
