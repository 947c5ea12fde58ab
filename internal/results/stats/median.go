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

// Outliers marks the values that stand apart from the rest: by Iglewicz and
// Hoaglin's modified z-score, and by at least 2 %, so that a uniform fleet does
// not make a trifle stand out. Fewer than four values have no outliers.
func Outliers(values []float64) []bool {
	const (
		fewest        = 4
		deviations    = 3.5 / 0.6745
		smallestShare = 0.02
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
	limit := max(deviations*Median(distances).Median, smallestShare*math.Abs(median))
	for i, d := range distances {
		outliers[i] = d > limit
	}
	return outliers
}
