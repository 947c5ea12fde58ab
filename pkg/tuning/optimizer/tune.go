package optimizer

import (
	"errors"
	"maps"
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// minPairs are the fewest closing pairs that give a confidence interval.
	minPairs = 3
	// maxPairs bounds the closing runs of a search that is long, or ended early.
	maxPairs = 6
)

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
	t := tuning{Optimizer: *o, budget: budget, measure: measure, Outcome: Outcome{Best: v1alpha1.Settings{}}}
	t.proposals = budget - 2*min(budget/4, max(minPairs, 2+budget/60), maxPairs)
	err := t.run()
	t.Searched = len(t.Search)
	return t.Outcome, err
}

// tuning is one call of Tune.
type tuning struct {
	Optimizer
	Outcome
	budget  int
	measure func(v1alpha1.Settings) (Run, error)
}

func (t *tuning) run() error {
	if err := t.search(); err != nil {
		return err
	}
	if err := t.chooseCandidate(); err != nil || len(t.Candidate) == 0 {
		return err
	}
	for i := 1; i < 2*t.pairsLeft(); i++ {
		var err error
		// In the order BAAB, drift favours neither.
		if i%4 == 1 || i%4 == 2 {
			err = t.measureInto(&t.Defaults, v1alpha1.Settings{})
		} else {
			err = t.measureInto(&t.Candidate, t.Guess.Settings)
		}
		if err != nil {
			return err
		}
	}
	if t.Guess.confirmed(t.Defaults, t.Candidate) {
		t.Best = t.Guess.Settings
		t.Matter = t.Guess.Matter
		t.Improved = true
	}
	return nil
}

func (t *tuning) search() error {
	for len(t.Search) < t.proposals {
		if t.needsAllPairs() {
			break
		}
		settings, ok := t.Propose(t.Search, nil)
		if !ok {
			break
		}
		if err := t.measureInto(&t.Search, settings); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(t.Search, Run.succeeded) {
		return ErrAllFailed
	}
	return nil
}

// needsAllPairs reports whether the search should end now and leave room for maxPairs, because
// the gain is too small for fewer to confirm. They may take at most a quarter of the budget.
func (t *tuning) needsAllPairs() bool {
	const runs = 2 * maxPairs
	if len(t.Search) != t.budget-runs || runs > t.budget/4 {
		return false
	}
	// A search without a success has ended long before this run.
	m, best := t.choose(t.Search, safeEnough)
	defaults := t.space.defaults()
	gain, _, _ := m.forecast(best, m.references(defaults))
	return !best.equal(defaults) && gain < 2*m.noise()
}

// chooseCandidate sets Guess, and makes its first closing run if there is room for one. If that
// run leads the model to another candidate, it counts as one of the search's, and the closing starts over.
func (t *tuning) chooseCandidate() error {
	t.Guess = t.Recommend(t.Search)
	for len(t.Guess.Settings) > 0 && t.pairsLeft() > 0 {
		if err := t.measureInto(&t.Candidate, t.Guess.Settings); err != nil {
			return err
		}
		runs := slices.Concat(t.Search, t.Candidate)
		roomForTwoPairs := t.budget-len(runs) >= 4
		if !roomForTwoPairs || !t.Guess.refutedBy(t.Candidate[0]) {
			return nil
		}
		next := t.Recommend(runs)
		if maps.Equal(next.Settings, t.Guess.Settings) {
			return nil
		}
		t.Search = runs
		t.Guess = next
		t.Candidate = nil
	}
	return nil
}

// pairsLeft is the number of closing pairs that the search has left room for.
func (t *tuning) pairsLeft() int {
	return min((t.budget-len(t.Search))/2, maxPairs)
}

func (t *tuning) measureInto(runs *[]Run, settings v1alpha1.Settings) error {
	run, err := t.measure(settings)
	if err != nil {
		return err
	}
	run.Settings = settings
	*runs = append(*runs, run)
	return nil
}
