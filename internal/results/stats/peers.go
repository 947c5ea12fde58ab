package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// AgainstMedian compares each sample with the median of all the samples' trimmed means. None may be empty.
//
// A few runs say little about their own spread, so the samples share what they know of it: each is taken
// to vary as much as the typical sample does, or as much as it does itself if that is more.
func AgainstMedian(samples [][]float64) []Ratio {
	values := slices.Concat(samples...)
	runs := len(values)
	scale := rescale(values, slices.Clone(values))
	summaries := make([]trimmed, len(samples))
	means := make([]float64, len(samples))
	for i, sample := range samples {
		summaries[i] = trim(values[:len(sample)])
		means[i] = summaries[i].mean
		values = values[len(sample):]
	}
	median := Median(means).Median
	if scale.linear && median != 0 {
		// A difference must be relative to the median, and not to a mean that one odd sample can move.
		size := math.Abs(median)
		for i := range summaries {
			summaries[i].mean /= size
			summaries[i].variance /= size * size
		}
		median /= size
		scale.size *= size
	}
	typical, freedom := typicalVariance(summaries)
	ofMedian := medianVariance * typical / float64(runs)

	ratios := make([]Ratio, len(samples))
	for i, own := range summaries {
		ratio := newRatio(trimmed{
			n:        own.n,
			mean:     own.mean - median,
			variance: max(own.variance, typical/float64(own.n)) + ofMedian,
			freedom:  max(own.freedom, freedom),
		}, 1, scale)
		// That the runs of most samples are equal is no chance of rounding, so it needs no further runs.
		ratio.Constant = false
		ratios[i] = ratio.withInterval()
	}
	return ratios
}

// typicalVariance is that of one run. It is a median, so that one erratic sample does not widen all intervals.
func typicalVariance(samples []trimmed) (variance, freedom float64) {
	var variances []float64
	for _, sample := range samples {
		if sample.freedom == 0 {
			continue
		}
		// Most estimates of a variance are too low, and their median is so by this factor.
		bias := distuv.ChiSquared{K: sample.freedom}.Quantile(0.5) / sample.freedom
		variances = append(variances, sample.variance*float64(sample.n)/bias)
		// The median of the variances is about half as efficient as their mean.
		freedom += sample.freedom / 2
	}
	if len(variances) == 0 {
		return 0, 0
	}
	return Median(variances).Median, freedom
}
