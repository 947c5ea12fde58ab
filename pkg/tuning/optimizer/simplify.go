package optimizer

import "math"

const (
	// probable is the probability of a gain below which a knob is doubtful.
	probable = 0.55
	// minShareIfProbable and minShareIfDoubtful are the least share of the gain that a knob must be expected to add.
	minShareIfProbable = 0.005
	minShareIfDoubtful = 0.01
	// minShareOfAllDoubtful is the least that the doubtful knobs must be expected to add together.
	// It falls in a search of more than shortSearch runs, as does what idle knobs seem to add by chance.
	minShareOfAllDoubtful = 0.1
	shortSearch           = 26
)

// simplify leaves only the knobs that the runs support. Those probably gain. But a short search may show
// a gain without showing which knobs it is from, so the doubtful ones stay if it would lose much without them.
func (m *model) simplify(p point, utility func(point) float64) point {
	defaults := m.space.defaults()
	if m.alwaysFailed(defaults) {
		// The gain is then that runs work at all, and a gain within the noise does not matter.
		return m.resetKnobs(p, utility, func(gain, _ float64) bool { return gain > m.noise()/2 })
	}
	total, _, _ := m.forecast(p, m.references(defaults))
	total = math.Abs(total)
	helps := func(gain, chance float64) bool { return chance > probable && gain > minShareIfProbable*total }
	mayHelp := func(gain, chance float64) bool { return helps(gain, chance) || gain > minShareIfDoubtful*total }

	smallest := m.resetKnobs(p, utility, helps)
	brevity := min(1, shortSearch/float64(len(m.succeeded)+len(m.failed)))
	if loss, _ := m.lossFrom(p, smallest); loss <= minShareOfAllDoubtful*brevity*brevity*total {
		return smallest
	}
	return m.resetKnobs(p, utility, mayHelp)
}

// resetKnobs puts knobs back to their defaults, the cheapest first, until all that are left are needed for runs
// to be safe, or are supported. supported is given a knob's expected gain and the probability that it gains at all.
func (m *model) resetKnobs(p point, utility func(point) float64, supported func(gain, chance float64) bool) point {
	for {
		minUtility := utility(p) - penaltyThreshold
		var next point
		lowestLoss := math.Inf(1)
		for j := range m.space {
			q, allowed := m.reset(p, j)
			if !allowed || q.equal(p) {
				continue
			}
			loss, chance := m.lossFrom(p, q)
			if loss < lowestLoss && !supported(loss, chance) && utility(q) >= minUtility {
				next = q
				lowestLoss = loss
			}
		}
		if next == nil {
			return p
		}
		p = next
	}
}

// lossFrom returns the expected loss in going from p to q, and the probability that there is one.
func (m *model) lossFrom(p, q point) (loss, chance float64) {
	loss, _, chance = m.forecast(p, m.references(q))
	return loss + m.unexplainedLoss(q) - m.unexplainedLoss(p), chance
}
