package optimizer

import (
	"math"
	"slices"
)

const (
	// minOdds is how many times as likely as none a gain must be.
	minOdds = 6
	// maxPriorOdds caps the odds that the closing runs start from.
	maxPriorOdds = 20
)

// noiseMixture allows for closing runs that are more or less noisy than the search's, by a factor.
var noiseMixture = []struct{ factor, weight float64 }{
	{factor: 0.5, weight: 0.15},
	{factor: 1, weight: 0.6},
	{factor: 2, weight: 0.22},
	{factor: 5, weight: 0.03},
}

// confirmed reports whether the closing runs confirm the gain. They must favour it by
// themselves, and with the search's forecast as the prior, give it odds of minOdds.
func (c Candidate) confirmed(defaults, tuned []Run) bool {
	successes := count(tuned, Run.succeeded)
	failures := len(tuned) - successes
	if 2*failures >= successes {
		return false
	}
	if !slices.ContainsFunc(defaults, Run.succeeded) {
		return successes > 1
	}
	var gains []float64
	for i := range tuned {
		if tuned[i].succeeded() && defaults[i].succeeded() {
			gains = append(gains, c.score(tuned[i].Value)-c.score(defaults[i].Value))
		}
	}
	if len(gains) == 0 || slices.Max(gains) <= 0 {
		return false
	}
	// The search picked its candidate for looking good, so only the root of its odds counts.
	priorOdds := min(math.Sqrt(c.chance/max(1-c.chance, 1e-9)), maxPriorOdds)
	gain := max(c.gain, c.noise)
	deviation := math.Hypot(c.deviation, gain/3)
	var withGain, withoutGain float64
	for _, component := range noiseMixture {
		noise := component.factor * c.noise
		withGain += component.weight * likelihood(gains, gain, deviation*deviation, 2*noise*noise)
		withoutGain += component.weight * likelihood(gains, 0, 0, 2*noise*noise)
	}
	return priorOdds*withGain > minOdds*withoutGain
}

// likelihood is the density of paired gains if the true gain has the given mean and
// variance. A pair either has the variance noise, or has an outlier in it.
func likelihood(gains []float64, mean, variance, noise float64) float64 {
	if len(gains) == 0 {
		return 1
	}
	var sum float64
	for _, pair := range []struct{ weight, noise float64 }{
		{weight: 1 - 2*outlierRate, noise: noise},
		{weight: 2 * outlierRate, noise: max(0.05, 16*noise)},
	} {
		residual := gains[0] - mean
		total := variance + pair.noise
		rest := likelihood(gains[1:], mean+residual*variance/total, variance*pair.noise/total, noise)
		sum += pair.weight * math.Exp(logDensity(residual, total)) * rest
	}
	return sum
}
