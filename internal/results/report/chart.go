package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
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
	Steps                    []stepMark
	// Failures are runs without a value, and Chosen is the x of the tuner's candidate, or nil.
	Failures []dot
	Chosen   *tick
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
func newChart(title string, y quantity, samples []sample, xLabel func(float64) string) chart {
	f := newFrame(samples, y.unit)
	c := f.emptyChart(title, y.metric, xLabel)
	for i, series := range lo.PartitionBy(samples, func(s sample) string { return s.series }) {
		l := f.medianLine(series, xLabel)
		if i >= colours {
			l.Class = "series-other"
			l.Dots = nil
			c.Grey++
		} else {
			l.Class = fmt.Sprint("series-", i)
			if l.Name != "" {
				c.Legend = append(c.Legend, l)
			}
		}
		c.Lines = append(c.Lines, l)
	}
	// The first lines are drawn last, on top.
	slices.Reverse(c.Lines)
	return c
}

// frame is a chart's two axes.
type frame struct {
	x, y axis
	// xValues are the different values of x, in ascending order.
	xValues []float64
	unit    string
	// width is the least that the chart gets, in pixels.
	width float64
}

func newFrame(samples []sample, unit string) frame {
	var xs, ys []float64
	for _, s := range samples {
		xs = append(xs, s.x)
		ys = append(ys, s.Value)
	}
	slices.Sort(xs)
	xs = slices.Compact(xs)
	x := spanning(xs[0], xs[len(xs)-1], geometric(xs))
	return frame{x: x, y: valueAxis(ys, unit), xValues: xs, unit: unit, width: chartWidth}
}

// emptyChart has the ticks, and no lines.
func (f frame) emptyChart(title, subtitle string, xLabel func(float64) string) chart {
	c := chart{Title: title, Subtitle: subtitle}
	for _, value := range f.xValues {
		c.X = append(c.X, tick{At: f.x.at(value), Label: xLabel(value)})
	}
	c.X = spaced(c.X, f.width, 85/maxTicks)
	for _, t := range f.y.Ticks {
		c.Y = append(c.Y, tick{At: fromTop(t.At), Label: t.Label})
	}
	return c
}

func (f frame) dot(x, y float64, title string) dot {
	return dot{X: f.x.at(x), Y: fromTop(f.y.at(y)), Title: title}
}

// medianLine sorts the series by x.
func (f frame) medianLine(series []sample, xLabel func(float64) string) line {
	l := line{Name: series[0].series}
	slices.SortStableFunc(series, func(a, b sample) int { return cmp.Compare(a.x, b.x) })
	for _, sameX := range lo.PartitionBy(series, func(s sample) float64 { return s.x }) {
		x := sameX[0].x
		var values []float64
		for _, s := range sameX {
			values = append(values, s.Value)
			l.Dots = append(l.Dots, f.dot(x, s.Value, describe(s.Point, f.unit)))
		}
		median := stats.Median(values).Median
		label := fmt.Sprintf("%s at %s: median %s", l.Name, xLabel(x), humanize.Value(median, f.unit))
		l.Marks = append(l.Marks, f.dot(x, median, label))
	}
	l.Path = path(l.Marks)
	return l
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
