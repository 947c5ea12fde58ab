package optimizer

import (
	"errors"
	"math"
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxPairs bounds the closing runs of a search that ended early.
const maxPairs = 6

// ErrAllFailed says that a search has nothing to go on.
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
}

// Tune does one run after another, at most budget of them. The last few measure
// the candidate and the defaults afresh. An error from measure ends it.
func (o *Optimizer) Tune(budget int, measure func(v1alpha1.Settings) (Run, error)) (Outcome, error) {
	outcome := Outcome{Best: v1alpha1.Settings{}}
	do := func(settings v1alpha1.Settings, into *[]Run) error {
		run, err := measure(settings)
		run.Settings = settings
		*into = append(*into, run)
		return err
	}
	var runs []Run
	for closing := 2 * min(budget/4, 2+budget/60, maxPairs); len(runs) < budget-closing; {
		settings, ok := o.Propose(runs, nil)
		if !ok {
			break
		}
		if err := do(settings, &runs); err != nil {
			return outcome, err
		}
	}
	outcome.Searched = len(runs)
	if !slices.ContainsFunc(runs, Run.succeeded) {
		return outcome, ErrAllFailed
	}
	candidate := o.Recommend(runs)
	if len(candidate.Settings) == 0 {
		return outcome, nil
	}
	// In the order ABBA, drift favours neither.
	for i := range 2 * min((budget-len(runs))/2, maxPairs) {
		settings, into := v1alpha1.Settings{}, &outcome.Defaults
		if i%4 == 1 || i%4 == 2 {
			settings, into = candidate.Settings, &outcome.Candidate
		}
		if err := do(settings, into); err != nil {
			return outcome, err
		}
	}
	if candidate.confirmed(outcome.Defaults, outcome.Candidate) {
		outcome.Best, outcome.Matter, outcome.Improved = candidate.Settings, candidate.Matter, true
	}
	return outcome, nil
}

// confirmed weighs the closing runs. They must favour a gain by themselves, and
// with what the search showed, make it 6 times as likely as none.
func (c Candidate) confirmed(defaults, tuned []Run) bool {
	var gains []float64
	for i := range tuned {
		if tuned[i].succeeded() && defaults[i].succeeded() {
			gains = append(gains, c.score(tuned[i].Value)-c.score(defaults[i].Value))
		}
	}
	working := count(tuned, Run.succeeded)
	if 2*(len(tuned)-working) >= working {
		return false
	}
	if !slices.ContainsFunc(defaults, Run.succeeded) {
		return working > 1
	}
	if len(gains) == 0 || slices.Max(gains) <= 0 {
		return false
	}
	// The search picked its candidate for looking good, so its word counts only so far.
	chance := min(c.chance, 0.98)
	gain := max(c.gain, c.noise)
	doubt := math.Hypot(c.deviation, gain/3)
	var some, none float64
	for _, guess := range []struct{ factor, weight float64 }{{0.5, 0.15}, {1, 0.6}, {2, 0.22}, {5, 0.03}} {
		noise := guess.factor * c.noise
		some += guess.weight * likelihood(gains, gain, doubt*doubt, 2*noise*noise)
		none += guess.weight * likelihood(gains, 0, 0, 2*noise*noise)
	}
	return some*chance > 6*none*(1-chance)
}

// likelihood is the density of paired gains if the true gain has the given mean
// and variance. Each pair is either noisy, or spoilt by an accident.
func likelihood(gains []float64, mean, variance, noise float64) float64 {
	if len(gains) == 0 {
		return 1
	}
	var sum float64
	for _, pair := range []struct{ weight, noise float64 }{{1 - 2*accidentRate, noise}, {2 * accidentRate, max(0.05, 16*noise)}} {
		surprise, total := gains[0]-mean, variance+pair.noise
		sum += pair.weight * math.Exp(logDensity(surprise, total)) *
			likelihood(gains[1:], mean+surprise*variance/total, variance*pair.noise/total, noise)
	}
	return sum
}
