// Package optimizer finds good settings in few noisy runs, and reports when
// nothing helps.
//
// It is pure: every answer is a function of the knobs, the seed and the runs so
// far, so a search resumes wherever its runs were recorded. After the defaults
// and a few spread-out points, it tries the settings with the highest expected
// improvement under a Gaussian process that samples which knobs matter and
// which runs are outliers. Failed runs have a model of their own. No proposal
// breaks a constraint.
package optimizer

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// initialPoints are tried after the defaults, before there is a model.
	initialPoints = 8
	// maxInitialFailures ends them early: where many runs fail, most such points would be wasted.
	maxInitialFailures = 3
	// maxRunsWithoutSuccess ends a search in which every run has failed.
	maxRunsWithoutSuccess = 12
)

// Options say what to search for.
type Options struct {
	Knobs []v1alpha1.Knob
	Seed  int64
	// Minimize is true if lower values are better.
	Minimize bool
	// Constraints are CEL expressions over the knobs. Settings that make one false are never proposed.
	Constraints []string
	// Earlier are the runs of an earlier search, perhaps of another system. They guide the
	// search as far as its own runs agree with them. The Settings of each name every knob
	// that had a value, at its default too, since the defaults may have been others.
	Earlier []Run
	// Proposals is the most runs that the search may make, or 0 if that is not known.
	// The last may then try what Recommend would return, so that it is no untested guess.
	Proposals int
}

// Run is one finished trial.
type Run struct {
	// Settings has the knobs that were not left at their defaults.
	Settings v1alpha1.Settings
	// Value is the measurement, unless the run Failed.
	Value  float64
	Failed bool
	// Node is where it ran. What nodes differ by is not credited to the settings.
	Node string
	// Slack is how far the run stayed within its tightest limit, as a share of
	// that limit: negative if it broke it. It is nil if there are no limits.
	Slack *float64
}

// Optimizer searches one space. It has no state, and is safe for concurrent use.
type Optimizer struct {
	space     space
	seed      uint64
	minimize  bool
	rules     *searchspace.Rules
	proposals int
	// earlier and earlierFailed are the runs of an earlier search.
	earlier       []earlierRun
	earlierFailed []point
}

// New validates the knobs and the constraints.
func New(options Options) (*Optimizer, error) {
	knobs, err := searchspace.Parse(options.Knobs)
	if err != nil {
		return nil, err
	}
	rules, err := searchspace.NewRules(knobs, options.Constraints)
	if err != nil {
		return nil, err
	}
	o := &Optimizer{
		space: knobs, rules: rules, seed: uint64(options.Seed), minimize: options.Minimize, proposals: options.Proposals,
	}
	o.earlier, o.earlierFailed = o.space.placeEarlier(options.Earlier)
	return o, nil
}

// Propose returns the settings to try next, which differ from those of the
// pending runs. It returns false if another run would not help now.
func (o *Optimizer) Propose(runs []Run, pending []v1alpha1.Settings) (v1alpha1.Settings, bool) {
	p := o.propose(runs, pending)
	if p == nil {
		return nil, false
	}
	return o.space.settings(p), true
}

func (o *Optimizer) propose(runs []Run, pendingSettings []v1alpha1.Settings) point {
	successes := count(runs, Run.succeeded)
	if successes == 0 && len(runs) >= maxRunsWithoutSuccess {
		return nil
	}
	var tried, pending []point
	for _, run := range runs {
		tried = append(tried, o.space.point(run.Settings))
	}
	for _, settings := range pendingSettings {
		pending = append(pending, o.space.point(settings))
	}
	taken := slices.Concat(tried, pending)
	index := len(taken)
	rng := o.random(index)
	if successes == 0 {
		// Without a success there is no model to ask.
		return o.initialPoint(taken, rng)
	}
	if o.isCheck(index, runs) {
		if p := o.uncheckedCandidate(runs, pending); p != nil {
			return p
		}
	}
	failures := len(runs) - successes + len(o.earlierFailed)
	spreadOut := index <= initialPoints && failures < maxInitialFailures
	if spreadOut && len(o.earlier) > 0 {
		spreadOut = !o.fitModel(runs, rng).followsEarlier()
	}
	if spreadOut {
		if p := o.initialPoint(taken, rng); p != nil {
			return p
		}
	}
	return o.explore(runs, taken, pending, rng)
}

// explore returns the point with the highest expected improvement, or nil if that is negligible.
func (o *Optimizer) explore(runs []Run, taken, pending []point, rng *rand.Rand) point {
	index := len(taken)
	m := o.fitModel(runs, rng)
	if index > 2*initialPoints && index%2 == 0 {
		if p := m.bestWithOneKnobReset(taken); p != nil {
			return p
		}
	}
	p, improvement := m.maximizeExpectedImprovement(pending, rng)
	converged := len(runs) >= o.space.minRuns() && improvement < m.negligibleImprovement()
	if converged {
		return nil
	}
	return p
}

// initialPoint returns a point that is not taken: the defaults, then a Latin hypercube, then any. It may return nil.
func (o *Optimizer) initialPoint(taken []point, rng *rand.Rand) point {
	const randomPoints = 100
	points := append([]point{o.space.defaults()}, o.space.hypercube(initialPoints, o.random(0))...)
	for range randomPoints {
		points = append(points, o.space.random(rng))
	}
	steps := o.random(0)
	for _, target := range points {
		p := approach(o.rules, points[0], target, steps)
		if !slices.ContainsFunc(taken, p.equal) {
			return p
		}
	}
	return nil
}

// random returns the generator for the proposal with this index.
func (o *Optimizer) random(index int) *rand.Rand {
	return rand.New(rand.NewPCG(o.seed, uint64(index)))
}

func (r Run) succeeded() bool { return !r.Failed && !math.IsNaN(r.Value) && !math.IsInf(r.Value, 0) }

func (r Run) brokeLimit() bool { return r.Slack != nil && *r.Slack < 0 }

func count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}
