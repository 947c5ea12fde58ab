package optimizer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// explorationFactor widens the model's standard deviation when it proposes, since the model is rough.
	explorationFactor = 1.1
	// explorationBudget is the share of a proposal's expected improvement that may go to testing more knobs.
	explorationBudget = 0.4
	// untriedEffect is the least standard deviation of the effect of a value that no successful run has had.
	untriedEffect = 0.3
)

// maximizeExpectedImprovement returns the point to try next and its expected improvement,
// or nil if all points are pending. It changes the model, as assumePredicted does.
func (m *model) maximizeExpectedImprovement(pending []point, rng *rand.Rand) (point, float64) {
	m.assumePredicted(pending)
	ranked := m.ranked()
	acquisition := m.expectedImprovement(ranked[0], pending)
	// Knobs that seem not to matter take random values, which tests them for free.
	mixed := m.space.random(rng)
	for j := range mixed {
		if rng.Float64() < m.relevance(j) {
			mixed[j] = ranked[0][j]
		}
	}
	runnerUp := ranked[min(1, len(ranked)-1)]
	starts := []point{approach(m.rules, ranked[0], mixed, rng), runnerUp, m.bestOfRandom(ranked[0], acquisition, rng)}
	starts = append(starts, m.bestEarlier(acquisition)...)
	best, improvement := m.hillClimb(starts, acquisition, rng)
	// Knobs that always move together cannot be told apart, so those that cost little are drawn again.
	for j := range m.space {
		q, allowed := m.rules.Settle(best.with(j, m.space.levelAt(j, rng.Float64())))
		asSafe := m.failures.successProbability(q) >= m.failures.successProbability(best)
		if allowed && asSafe && acquisition(q) > (1-explorationBudget)*improvement {
			best = q
		}
	}
	if improvement < 0 {
		return nil, 0
	}
	return best, improvement
}

// assumePredicted adds pending points to the model as if they had turned out as it predicts.
func (m *model) assumePredicted(pending []point) {
	for _, p := range pending {
		x := m.space.coordinates(p)
		for _, draw := range m.value {
			mean, _ := draw.predict(x)
			draw.add(sample{coordinates: x, value: mean}, false)
		}
		if m.failures.successProbability(p) > 0.5 {
			m.succeeded = append(m.succeeded, p)
		}
	}
}

// expectedImprovement returns the acquisition function: the expected gain over the incumbent, times the probability
// that a run succeeds within the limits. It is that probability alone while the incumbent breaks a limit,
// and -1 for a pending point.
func (m *model) expectedImprovement(incumbent point, pending []point) func(point) float64 {
	references := m.references(incumbent)
	known := m.succeeded
	if m.followsEarlier() {
		known = slices.Concat(known, m.earlierPoints)
	}
	incumbentFeasible := m.withinLimits(incumbent) >= 0.5
	return func(p point) float64 {
		if slices.ContainsFunc(pending, p.equal) {
			return -1
		}
		chance := m.failures.successProbability(p) * m.withinLimits(p)
		if slices.ContainsFunc(m.failed, p.equal) {
			chance /= 100
		}
		if !incumbentFeasible || chance == 0 {
			return chance
		}
		x := m.space.coordinates(p)
		unknown := m.untriedDeviation(p, known)
		return chance * average(m.value, func(i int, draw *process) float64 {
			mean, deviation := draw.gain(x, references[i])
			deviation = math.Hypot(explorationFactor*deviation, unknown)
			z := mean / deviation
			return mean*distuv.UnitNormal.CDF(z) + deviation*distuv.UnitNormal.Prob(z)
		})
	}
}

// untriedDeviation is the standard deviation that a point gets for values unlike any in a successful run.
// The model takes the size of effects from those that it has seen, which says little about such a value.
func (m *model) untriedDeviation(p point, known []point) float64 {
	var squares float64
	for j := range p {
		nearest := 1.0
		for _, q := range known {
			if q[j] == p[j] || m.space.hasOrder(j) {
				nearest = min(nearest, math.Abs(m.space.position(p, j)-m.space.position(q, j)))
			}
		}
		// The small gaps between the runs along a range count for next to nothing.
		share := nearest * nearest
		squares += share * share
	}
	return math.Sqrt(squares) * max(untriedEffect, m.spread/2)
}

// negligibleImprovement is an expected improvement that is not worth a run.
func (m *model) negligibleImprovement() float64 { return max(0.1*m.noise(), 1e-4) }

// bestWithOneKnobReset is for searches whose defaults fail, where any knob's default may be the cause. It returns
// the best point with one knob at a default that is probably harmless, but not yet shown to be, or else nil.
// Without such a run, the recommendation would have to keep that knob.
func (m *model) bestWithOneKnobReset(taken []point) point {
	defaults := m.space.defaults()
	if !m.alwaysFailed(defaults) {
		return nil
	}
	best := m.ranked()[0]
	for j := range m.space {
		p, allowed := m.reset(best, j)
		if !allowed || slices.ContainsFunc(taken, p.equal) {
			continue
		}
		probablyHarmless := m.relevance(j) < 0.5 && m.failures.successProbability(p) > 0.3
		if probablyHarmless && m.failures.safeProbability(p) < safeEnough {
			return p
		}
	}
	return nil
}
