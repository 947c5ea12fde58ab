package optimizer

import (
	"errors"
	"math"
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxPairs bounds the closing runs of a search that ended early.
const maxPairs = 6

// ErrAllFailed is the error of a search in which no run succeeded.
var ErrAllFailed = errors.New("every run failed")

// Outcome is the end of a whole tuning.
type Outcome struct {
	// Best is empty, and Matter too, unless Improved.
	Best     v1alpha1.Settings
	Matter   []string
	Improved bool
	// Searched counts the runs before the closing ones.
	Searched int
	// Defaults and Candidate are the closing runs.
	Defaults, Candidate []Run
	// Guess is the best guess of the search, whatever the closing runs said of it.
	Guess Candidate
	// Search has the runs before the closing ones.
	Search []Run
}

// Tune does one run after another, at most budget of them. The last few measure
// the candidate and the defaults afresh. An error from measure ends it.
func (o *Optimizer) Tune(budget int, measure func(v1alpha1.Settings) (Run, error)) (Outcome, error) {
	outcome := Outcome{Best: v1alpha1.Settings{}}
	measureInto := func(runs *[]Run, settings v1alpha1.Settings) error {
		run, err := measure(settings)
		run.Settings = settings
		*runs = append(*runs, run)
		return err
	}
	reservedPairs := min(budget/4, 2+budget/60, maxPairs)
	var runs []Run
	for len(runs) < budget-2*reservedPairs {
		settings, ok := o.Propose(runs, nil)
		if !ok {
			break
		}
		if err := measureInto(&runs, settings); err != nil {
			return outcome, err
		}
	}
	outcome.Search = runs
	outcome.Searched = len(runs)
	if !slices.ContainsFunc(runs, Run.succeeded) {
		return outcome, ErrAllFailed
	}
	candidate := o.Recommend(runs)
	outcome.Guess = candidate
	if len(candidate.Settings) == 0 {
		return outcome, nil
	}
	pairs := min((budget-len(runs))/2, maxPairs)
	for i := range 2 * pairs {
		var err error
		// In the order ABBA, drift favours neither.
		if i%4 == 1 || i%4 == 2 {
			err = measureInto(&outcome.Candidate, candidate.Settings)
		} else {
			err = measureInto(&outcome.Defaults, v1alpha1.Settings{})
		}
		if err != nil {
			return outcome, err
		}
	}
	if candidate.confirmed(outcome.Defaults, outcome.Candidate) {
		outcome.Best = candidate.Settings
		outcome.Matter = candidate.Matter
		outcome.Improved = true
	}
	return outcome, nil
}

const (
	// minOdds is how many times as likely as none a gain must be.
	minOdds = 6
	// maxPrior caps the search's own probability of a gain, since it picked its candidate for looking good.
	maxPrior = 0.98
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
	prior := min(c.chance, maxPrior)
	gain := max(c.gain, c.noise)
	deviation := math.Hypot(c.deviation, gain/3)
	var withGain, withoutGain float64
	for _, component := range noiseMixture {
		noise := component.factor * c.noise
		withGain += component.weight * likelihood(gains, gain, deviation*deviation, 2*noise*noise)
		withoutGain += component.weight * likelihood(gains, 0, 0, 2*noise*noise)
	}
	return withGain*prior > minOdds*withoutGain*(1-prior)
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
