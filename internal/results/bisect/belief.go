package bisect

import (
	"math"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/floats"

	"github.com/quietbench/quietbench/internal/results/stats"
)

// The step and the noise of a pair are not known, so each of these multiples of the ends' change is tried.
var (
	stepSizes  = []float64{0.5, 0.75, 1, 1.25}
	noiseSizes = []float64{1.0 / 8, 1.0 / 4, 1.0 / 2, 1, 2}
)

// noiseFreedom gives the noise, which is Student's t, tails so heavy that one wild run proves little.
const noiseFreedom = 4

// evidence is all pairs so far.
type evidence struct {
	good, bad int
	// change is the typical one from the good end to the bad.
	change float64
	pairs  []observation
}

// observation is the change from one position to a later one, in one pair.
type observation struct {
	from, to int
	change   float64
}

func newEvidence(good, bad int, ends []stats.Pair) evidence {
	e := evidence{good: good, bad: bad}
	e.add(good, bad, ends)
	e.change = lo.MeanBy(e.pairs, func(o observation) float64 { return o.change })
	return e
}

func (e *evidence) add(from, to int, pairs []stats.Pair) {
	for _, pair := range pairs {
		e.pairs = append(e.pairs, observation{from: from, to: to, change: relativeChange(pair)})
	}
}

// relativeChange is close to the logarithm of the ratio, and also exists for zero and negative values.
func relativeChange(pair stats.Pair) float64 {
	if pair.Value == pair.Baseline {
		return 0
	}
	return 2 * (pair.Value - pair.Baseline) / (math.Abs(pair.Value) + math.Abs(pair.Baseline))
}

// belief has, for each position, the probability that the step is at that build or at an earlier one.
type belief []float64

func (e *evidence) belief() belief {
	var models [][]float64
	best := math.Inf(-1)
	for _, step := range stepSizes {
		for _, noise := range noiseSizes {
			model := e.logLikelihoods(step*e.change, noise*math.Abs(e.change))
			models = append(models, model)
			best = max(best, floats.Max(model[e.good+1:]))
		}
	}
	weights := make([]float64, e.bad+1)
	for _, model := range models {
		for position := e.good + 1; position <= e.bad; position++ {
			weights[position] += math.Exp(model[position] - best)
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return floats.CumSum(weights, weights)
}

// logLikelihoods has that of all pairs for each position of the step.
func (e *evidence) logLikelihoods(step, noise float64) []float64 {
	density := func(residual float64) float64 {
		z := residual / noise
		return -math.Log(noise) - (noiseFreedom+1.0)/2*math.Log1p(z*z/noiseFreedom)
	}
	// A pair shows the step if that is after its first build, and not after its second.
	increments := make([]float64, e.bad+2)
	for _, pair := range e.pairs {
		without := density(pair.change)
		gain := density(pair.change-step) - without
		increments[0] += without
		increments[pair.from+1] += gain
		increments[pair.to+1] -= gain
	}
	return floats.CumSum(increments, increments)[:e.bad+1]
}

// between is the probability that the step is after one position, and not after another.
func (b belief) between(after, last int) float64 { return b[last] - b[after] }

// likeliest returns the two neighbouring stops between which the step most likely is.
func (b belief) likeliest(stops []int) (parent, position int) {
	parent, position = stops[0], stops[1]
	for i, stop := range stops[1:] {
		if b.between(stops[i], stop) > b.between(parent, position) {
			parent, position = stops[i], stop
		}
	}
	return parent, position
}

// median returns the inner stop that is closest to halving the probability.
func (b belief) median(stops []int) int {
	return lo.MinBy(stops[1:len(stops)-1], func(x, y int) bool { return math.Abs(b[x]-0.5) < math.Abs(b[y]-0.5) })
}

// span returns the first and the last position of a range that has the step with a probability of 99 %.
func (b belief) span() (first, last int) {
	const tail = 0.005
	first = lo.CountBy(b, func(p float64) bool { return p < tail })
	last = lo.CountBy(b, func(p float64) bool { return p < 1-tail })
	return first, last
}
