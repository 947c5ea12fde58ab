// Package stats estimates medians, and the ratio of two samples with its confidence interval.
//
// Comparisons use the 20 %-trimmed mean of paired log ratios with the
// Tukey-McLaughlin interval. Pairing cancels drift and the differences between
// nodes; trimming keeps a rare slow run from deciding. The package knows
// nothing of which direction is better, and has no clock, client or files.
package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// alpha is shared by the comparisons of a scenario. It is below 5 % so that
	// confidence is still 95 % under the stopping rule, which stops when the spread looks small.
	alpha = 0.015
	// One value in trimOneIn is cut from each end of a sample.
	trimOneIn = 5
	// minRuns is the fewest runs that give an interval.
	minRuns = 3
	// minConstantRuns is the fewest runs that give an interval if they are all equal.
	// A few coarsely rounded values are equal by chance.
	minConstantRuns = 5
	// RunsForAMedian is the fewest runs that give a median an interval.
	RunsForAMedian = 6
	// maxForecast bounds what RunsFor will suggest.
	maxForecast = 1000
)

// Pair is a run of the baseline and a run of a contender under the same conditions.
type Pair struct{ Baseline, Value float64 }

// Ratio estimates a contender's value divided by the baseline's.
type Ratio struct {
	// Estimate is NaN without runs.
	Estimate float64
	// Low and High are infinite if the runs are too few for an interval.
	Low, High float64
	// N counts the pairs, or the runs of the smaller side.
	N int
	// Paired is true for a result of the function Paired.
	Paired bool
	// Linear is set if a value was zero or negative. Estimate is then one plus
	// the difference divided by the baseline's mean magnitude.
	Linear bool
	// FromZero is set if the baseline is zero throughout and the contender is not.
	// No ratio exists then. The figures are in multiples of the contender's
	// magnitude, and only whether they are above or below 1 has a meaning.
	FromZero bool
	// Constant is set if the runs show no spread at all.
	Constant bool
	// AtResolution is set if the interval is as wide as the measurement's resolution, and would be narrower without.
	AtResolution bool

	// These are on the scale of the analysis, logarithmic or linear. RunsFor needs them.
	center, stderr, halfWidth, minHalfWidth float64
	alpha, freedom                          float64
	scale                                   scale
}

// Paired compares pairs of finite values. contenders is the number of variants that are
// compared with this baseline: their intervals hold together at 95 % (Bonferroni).
func Paired(pairs []Pair, contenders int) Ratio {
	baseline, values := make([]float64, len(pairs)), make([]float64, len(pairs))
	for i, p := range pairs {
		baseline[i], values[i] = p.Baseline, p.Value
	}
	scale := rescale(baseline, values)
	for i := range values {
		values[i] -= baseline[i]
	}
	ratio := newRatio(trim(values), contenders, scale)
	ratio.Paired = true
	return ratio
}

// OneSample estimates the trimmed mean of values that are compared with nothing, as their ratio to 1.
func OneSample(values []float64) Ratio {
	ratio := Paired(Alone(values), 1)
	ratio.Paired = false
	return ratio
}

// Unpaired compares runs that share no conditions, by Yuen's method. Whatever
// else differed between the two sides is part of the result.
func Unpaired(baseline, values []float64, contenders int) Ratio {
	baseline, values = slices.Clone(baseline), slices.Clone(values)
	scale := rescale(baseline, values)
	b, v := trim(baseline), trim(values)
	variance := b.variance + v.variance
	return newRatio(trimmed{
		n:        min(b.n, v.n),
		mean:     v.mean - b.mean,
		variance: variance,
		freedom:  variance * variance / (b.variance*b.variance/b.freedom + v.variance*v.variance/v.freedom),
	}, contenders, scale)
}

// scale says which scale rescale chose.
type scale struct {
	linear, fromZero bool
	// size is the value that a difference is relative to.
	size float64
}

// rescale puts both sides on a scale where a difference is a relative change:
// logarithms if they exist, else multiples of the baseline's magnitude.
func rescale(baseline, values []float64) (s scale) {
	notPositive := func(x float64) bool { return x <= 0 }
	s.linear = slices.ContainsFunc(baseline, notPositive) || slices.ContainsFunc(values, notPositive)
	ofBaseline, ofValues := magnitude(baseline), magnitude(values)
	s.size = min(ofBaseline, ofValues)
	convert := math.Log
	if s.linear {
		s.fromZero = len(baseline) > 0 && ofBaseline == 0 && ofValues > 0
		s.size = cmp.Or(ofBaseline, ofValues, 1)
		convert = func(x float64) float64 { return x / s.size }
	}
	for _, side := range [][]float64{baseline, values} {
		for i, x := range side {
			side[i] = convert(x)
		}
	}
	return s
}

// magnitude is the mean absolute value.
func magnitude(sample []float64) (mean float64) {
	for _, x := range sample {
		mean += math.Abs(x) / float64(len(sample))
	}
	return mean
}

// trimmed is a trimmed mean of n values, with the variance of that mean.
type trimmed struct {
	n                       int
	mean, variance, freedom float64
}

// roundoff is a relative spread that arithmetic alone can cause.
const roundoff = 1e-12

// trim returns the trimmed mean, with its variance from the winsorized sample. It overwrites its argument.
func trim(xs []float64) trimmed {
	n := len(xs)
	if n == 0 {
		return trimmed{mean: math.NaN()}
	}
	slices.Sort(xs)
	cut := n / trimOneIn
	kept := xs[cut : n-cut]
	h := float64(len(kept))
	t := trimmed{n: n, mean: stat.Mean(kept, nil), freedom: h - 1}
	if xs[n-1]-xs[0] < roundoff {
		return t
	}
	// Winsorize, unless rounding made the middle values equal: then only the ends show the spread.
	low, high := kept[0], kept[len(kept)-1]
	if high-low >= roundoff {
		for i := range cut {
			xs[i], xs[n-1-i] = low, high
		}
	}
	t.variance = stat.Variance(xs, nil) * float64(n-1) / (h * (h - 1))
	return t
}

func newRatio(t trimmed, contenders int, s scale) Ratio {
	r := Ratio{
		N:        t.n,
		Linear:   s.linear,
		FromZero: s.fromZero,
		Constant: t.n > 1 && t.variance == 0,
		center:   t.mean,
		stderr:   math.Sqrt(t.variance),
		alpha:    alpha / float64(max(contenders, 1)),
		freedom:  t.freedom,
		scale:    s,
	}
	if math.Abs(r.center) < roundoff {
		r.center = 0
	}
	return r.withInterval()
}

// NoFinerThan widens the interval to at least one step of the measurement, in the unit of the values.
// Two values that were rounded to the same can differ by that much.
func (r Ratio) NoFinerThan(step float64) Ratio {
	if r.N == 0 {
		return r
	}
	r.minHalfWidth = step / r.scale.size
	if !r.Linear {
		r.minHalfWidth = math.Log1p(r.minHalfWidth)
	}
	return r.withInterval()
}

// Among widens the interval so that it holds together with those of so many results (Bonferroni).
func (r Ratio) Among(results int) Ratio {
	if results <= 1 {
		return r
	}
	r.alpha /= float64(results)
	return r.withInterval()
}

func (r Ratio) withInterval() Ratio {
	switch {
	case r.N < r.fewestRuns():
		r.halfWidth = math.Inf(1)
	case r.Constant:
		r.halfWidth = 0
	default:
		r.halfWidth = r.critical(r.freedom) * r.stderr
	}
	r.AtResolution = r.halfWidth < r.minHalfWidth
	r.halfWidth = max(r.halfWidth, r.minHalfWidth)
	r.Estimate = r.toRatio(r.center)
	r.Low, r.High = math.Inf(-1), math.Inf(1)
	if !math.IsInf(r.halfWidth, 0) {
		r.Low, r.High = r.toRatio(r.center-r.halfWidth), r.toRatio(r.center+r.halfWidth)
	}
	return r
}

func (r Ratio) fewestRuns() int {
	if r.Constant {
		return minConstantRuns
	}
	return minRuns
}

func (r Ratio) critical(freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - r.alpha/2)
}

func (r Ratio) toRatio(x float64) float64 {
	if r.Linear {
		return 1 + x
	}
	return math.Exp(x)
}

// Bounded reports whether the runs gave an interval.
func (r Ratio) Bounded() bool { return !math.IsInf(r.High, 0) }

// Differs reports whether the interval excludes 1.
func (r Ratio) Differs() bool { return r.Low > 1 || r.High < 1 }

// Resolution is the smallest relative change that the runs could have shown.
func (r Ratio) Resolution() float64 { return r.toRatio(r.halfWidth) - 1 }

// RunsFor forecasts how many more runs of each side would take the given ratio out
// of the interval, if the estimate and the spread stayed as they are. It
// returns false if no practical number would.
func (r Ratio) RunsFor(ratio float64) (more int, ok bool) {
	if r.N < r.fewestRuns() {
		return r.fewestRuns() - r.N, true
	}
	target := math.Log(ratio)
	if r.Linear {
		target = ratio - 1
	}
	return r.runsToReach(math.Abs(r.center - target))
}

// RunsToNarrow is RunsFor for the Resolution to fall below the given one. It is 0 if no practical number would do.
func (r Ratio) RunsToNarrow(resolution float64) int {
	if r.N < r.fewestRuns() {
		return r.fewestRuns() - r.N
	}
	halfWidth := math.Log1p(resolution)
	if r.Linear {
		halfWidth = resolution
	}
	more, _ := r.runsToReach(halfWidth)
	return more
}

// runsToReach forecasts how many more runs would make the half-width less than gap.
func (r Ratio) runsToReach(gap float64) (more int, ok bool) {
	if r.halfWidth < gap {
		return 0, true
	}
	// Student's t is never below the normal quantile, so this is a lower bound on the runs.
	fewest := float64(r.N) * math.Pow(distuv.UnitNormal.Quantile(1-r.alpha/2)*r.stderr/gap, 2)
	if gap <= r.minHalfWidth || math.IsNaN(fewest) || fewest > maxForecast {
		return 0, false
	}
	for n := max(r.N+1, int(fewest)); n <= maxForecast; n++ {
		freedom := float64(n - 2*(n/trimOneIn) - 1)
		if r.critical(freedom)*r.stderr*math.Sqrt(float64(r.N)/float64(n)) < gap {
			return n - r.N, true
		}
	}
	return 0, false
}
