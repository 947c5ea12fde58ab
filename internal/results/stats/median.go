package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// Summary is a median and its 95 % interval.
type Summary struct {
	// Median is NaN without runs.
	Median float64
	// Low and High assume no distribution, and so are infinite below six runs.
	Low, High float64
}

// Median summarizes finite values.
func Median(values []float64) Summary {
	if len(values) == 0 {
		return Summary{Median: math.NaN(), Low: math.Inf(-1), High: math.Inf(1)}
	}
	sample := benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
	s := benchmath.AssumeNothing.Summary(sample, 0.95)
	return Summary{Median: s.Center, Low: s.Lo, High: s.Hi}
}

// NoFinerThan widens the interval to at least half a step of the measurement on each side of the median.
func (s Summary) NoFinerThan(step float64) Summary {
	if !math.IsNaN(s.Median) {
		s.Low = min(s.Low, s.Median-step/2)
		s.High = max(s.High, s.Median+step/2)
	}
	return s
}

// Outliers marks the values whose modified z-score (Iglewicz and Hoaglin) is above 3.5.
// A value must also be 2 % from the median, or among nearly equal nodes any
// tiny difference would count. Fewer than four values have no outliers.
func Outliers(values []float64) []bool {
	const (
		fewest      = 4
		deviations  = 3.5 / 0.6745
		minDistance = 0.02
	)
	outliers := make([]bool, len(values))
	if len(values) < fewest {
		return outliers
	}
	median := Median(values).Median
	distances := make([]float64, len(values))
	for i, x := range values {
		distances[i] = math.Abs(x - median)
	}
	limit := max(deviations*Median(distances).Median, minDistance*math.Abs(median))
	for i, d := range distances {
		outliers[i] = d > limit
	}
	return outliers
}
