package optimizer

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/quietbench/quietbench/internal/node/searchspace"
)

// The runs of an earlier search are samples of a second system. How closely it follows
// this one is drawn like any other part of a hypothesis, so the new runs decide it.

// MaxEarlierRuns is the most successful runs of Options.Earlier that are used, since each adds to a proposal's cost.
const MaxEarlierRuns = 60

// earlierRun is a run of an earlier search, placed in this one's space.
type earlierRun struct {
	Run
	point point
}

// placeEarlier leaves out the runs with a value that the space has nothing like.
// Of too many successful runs it keeps the first, which are spread out, and the latest, which are the best.
func (s space) placeEarlier(runs []Run) (succeeded []earlierRun, failed []point) {
	for _, run := range runs {
		p, fits := searchspace.NearestLevels(s, run.Settings)
		switch {
		case fits && run.succeeded():
			succeeded = append(succeeded, earlierRun{Run: run, point: p})
		case fits:
			failed = append(failed, p)
		}
	}
	if extra := len(succeeded) - MaxEarlierRuns; extra > 0 {
		succeeded = slices.Delete(succeeded, MaxEarlierRuns/2, MaxEarlierRuns/2+extra)
	}
	return succeeded, failed
}

// earlierSamples returns the earlier runs, shifted to the level of this search's samples, since a faster
// machine changes them all alike. The shift is the median difference between a sample and its nearest earlier run.
func (o *Optimizer) earlierSamples(own []sample, score func(float64) float64) []sample {
	if len(o.earlier) == 0 {
		return nil
	}
	samples := make([]sample, len(o.earlier))
	for i, run := range o.earlier {
		x := o.space.coordinates(run.point)
		samples[i] = sample{coordinates: x, node: run.Node, value: score(run.Value), earlier: true}
	}
	differences := make([]float64, len(own))
	for i, s := range own {
		nearest := slices.MinFunc(samples, func(a, b sample) int { return cmp.Compare(s.distance(a), s.distance(b)) })
		differences[i] = s.value - nearest.value
	}
	shift := median(differences)
	for i := range samples {
		samples[i].value += shift
	}
	return samples
}

func (s sample) distance(other sample) (sum int) {
	for j, x := range s.coordinates {
		sum += max(x-other.coordinates[j], other.coordinates[j]-x)
	}
	return sum
}

// fitFailures takes in the earlier search's successes and failures, until runs fail where that search's did not.
func (o *Optimizer) fitFailures(succeeded, failed []point, rng *rand.Rand) failureModel {
	if len(o.earlier) == 0 {
		return fitFailureModel(o.space, succeeded, failed, rng)
	}
	allSucceeded := slices.Clone(succeeded)
	for _, run := range o.earlier {
		allSucceeded = append(allSucceeded, run.point)
	}
	before := fitFailureModel(o.space, allSucceeded, o.earlierFailed, rng)
	surprises := count(failed, func(p point) bool { return before.successProbability(p) > 0.9 })
	if surprises >= 2 {
		return fitFailureModel(o.space, succeeded, failed, rng)
	}
	return fitFailureModel(o.space, allSucceeded, slices.Concat(o.earlierFailed, failed), rng)
}

// bestEarlier returns the allowed earlier point with the highest objective, or none.
func (m *model) bestEarlier(objective func(point) float64) []point {
	var best []point
	bestValue := math.Inf(-1)
	for _, p := range m.earlierPoints {
		settled, allowed := m.rules.Settle(p)
		if value := objective(settled); allowed && value > bestValue {
			best = []point{settled}
			bestValue = value
		}
	}
	return best
}

// kinship is how the earlier system relates to this one.
type kinship struct {
	// correlation is that between the two systems' responses to the knobs.
	correlation float64
	// scale is the size of the earlier system's effects, as a multiple of this one's.
	scale float64
	// noise is a standard deviation that adds to that of the earlier runs.
	noise float64
}

// kinshipCorrelations are equally likely before any run.
var kinshipCorrelations = []float64{0, 0, 0.6, 0.9, 0.98, 1, 1, 1}

var kinshipScalePrior = distuv.Normal{Sigma: 0.5}

func (c *chain) kinshipNoisePrior() distuv.Normal {
	return distuv.Normal{Mu: math.Log(0.15 * c.earlierSpread), Sigma: 1.5}
}

func (c *chain) drawCorrelation() float64 {
	return kinshipCorrelations[c.rng.IntN(len(kinshipCorrelations))]
}

// moveKinship proposes a change to each part of the kinship.
func (c *chain) moveKinship() {
	for range 2 {
		c.try(func(h *hypothesis) float64 {
			h.kinship.correlation = c.drawCorrelation()
			return 0
		})
		c.try(func(h *hypothesis) float64 { return c.rescale(&h.kinship.noise, c.kinshipNoisePrior()) })
	}
	c.try(func(h *hypothesis) float64 { return c.rescale(&h.kinship.scale, kinshipScalePrior) })
}

// factor scales the covariance of two samples, each of which may be an earlier one.
func (k kinship) factor(firstIsEarlier, secondIsEarlier bool) float64 {
	switch {
	case firstIsEarlier && secondIsEarlier:
		return k.scale * k.scale
	case firstIsEarlier || secondIsEarlier:
		return k.scale * k.correlation
	}
	return 1
}

// followsEarlier reports whether this system follows the earlier one, whose runs are more than noise.
func (m *model) followsEarlier() bool {
	if len(m.earlier) == 0 {
		return false
	}
	spread := spreadOf(m.earlier)
	likeness := average(m.value, func(_ int, draw *process) float64 {
		noiseShare := min(1, draw.kinship.noise/spread)
		return draw.kinship.correlation * (1 - noiseShare*noiseShare)
	})
	return likeness > 0.4
}
