package report

import (
	"math"
	"slices"

	"github.com/quietbench/quietbench/internal/results/humanize"
)

// axis maps values to percentages of a drawing's width or height.
type axis struct {
	low, high float64
	log       bool
	Ticks     []tick
}

type tick struct {
	At    float64
	Label string
}

// newAxis spans the values with a margin. It is logarithmic if they span two
// orders of magnitude, where a linear one would hide all but the largest.
func newAxis(values []float64, label func(float64) string) axis {
	if len(values) == 0 {
		return axis{high: 1}
	}
	low, high := slices.Min(values), slices.Max(values)
	a := spanning(low, high, low > 0 && high/low >= 100)
	step := roundStep((a.high - a.low) / 5)
	if a.log {
		step = math.Ceil(step)
	}
	for i := range 7 {
		value := (math.Ceil(a.low/step) + float64(i)) * step
		if a.log {
			value = math.Pow(10, value)
		}
		if at := a.at(value); at > 5 && at < 95 {
			a.Ticks = append(a.Ticks, tick{At: at, Label: label(value)})
		}
	}
	return a
}

// spanning returns an axis without ticks.
func spanning(low, high float64, log bool) axis {
	if log {
		low, high = math.Log10(low), math.Log10(high)
	}
	// The margin has a minimum, so that the ticks differ in the four digits that they show.
	margin := max(0.06*(high-low), 0.003*math.Abs(high))
	if margin == 0 {
		margin = 1
	}
	return axis{low: low - margin, high: high + margin, log: log}
}

// roundStep rounds up to 1, 2 or 5 times a power of ten.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return multiple * power
		}
	}
	return 10 * power
}

// at returns a value's position in percent. A value beyond the axis is put on its end.
func (a axis) at(value float64) float64 {
	if a.log {
		value = math.Log10(value)
	}
	percent := 100 * (value - a.low) / (a.high - a.low)
	if math.IsNaN(percent) {
		return 0
	}
	return math.Round(100*min(max(percent, 0), 100)) / 100
}

func valueAxis(values []float64, unit string) axis {
	return newAxis(values, func(v float64) string { return humanize.Value(v, unit) })
}

// changeAxis is for ratios minus one, and always has room around zero.
func changeAxis(changes []float64) axis {
	return newAxis(append(changes, -0.01, 0.01), func(v float64) string {
		label := humanize.Value(100*v, "") + "%"
		if v > 0 {
			return "+" + label
		}
		if v == 0 {
			return "0"
		}
		return label
	})
}
