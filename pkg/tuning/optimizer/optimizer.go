// Package optimizer finds good settings in few noisy runs, and admits it when
// nothing helps.
//
// It is pure: every answer is a function of the knobs, the seed and the runs so
// far, so a search resumes wherever its runs were recorded. After the defaults
// and a few spread-out points, it tries the settings with the highest expected
// improvement under a Gaussian process that samples which knobs matter and
// which runs were slow by accident. Failed runs have a model of their own.
package optimizer

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// spreadPoints are tried after the defaults, before there is a model.
	spreadPoints = 8
	// hopelessRuns end a search in which every run has failed.
	hopelessRuns = 12
)

// Options say what to search for.
type Options struct {
	Knobs []v1alpha1.Knob
	Seed  int64
	// Minimize is true if lower values are better.
	Minimize bool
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
	space    space
	seed     uint64
	minimize bool
}

// New checks the knobs.
func New(options Options) (*Optimizer, error) {
	knobs, err := searchspace.Parse(options.Knobs)
	if err != nil {
		return nil, err
	}
	return &Optimizer{space: knobs, seed: uint64(options.Seed), minimize: options.Minimize}, nil
}

// Propose returns the settings to try next, which differ from those of the
// pending runs. It returns false if another run would not help now.
func (o *Optimizer) Propose(runs []Run, pending []v1alpha1.Settings) (v1alpha1.Settings, bool) {
	tried := make([]point, len(runs))
	for i, run := range runs {
		tried[i] = o.space.point(run.Settings)
	}
	busy := make([]point, len(pending))
	for i, settings := range pending {
		busy[i] = o.space.point(settings)
	}
	turn := len(runs) + len(pending)
	rng := o.random(turn)
	successes := count(runs, Run.succeeded)
	if successes == 0 && len(runs) >= hopelessRuns {
		return nil, false
	}
	if turn <= spreadPoints || successes < 2 {
		if p, ok := o.opening(slices.Concat(tried, busy), rng); ok {
			return o.space.settings(p), true
		}
		if successes == 0 {
			return nil, false
		}
	}
	b := o.believe(runs, rng)
	if turn > 2*spreadPoints && turn%2 == 0 {
		if p := b.retreat(slices.Concat(tried, busy)); p != nil {
			return o.space.settings(p), true
		}
	}
	p, gain := b.mostPromising(busy, rng)
	if p == nil || len(runs) >= o.space.patience() && gain < b.negligible() {
		return nil, false
	}
	return o.space.settings(p), true
}

// opening returns a point that is not taken: the defaults, then a Latin hypercube, then any.
func (o *Optimizer) opening(taken []point, rng *rand.Rand) (point, bool) {
	points := append([]point{o.space.defaults()}, o.space.hypercube(spreadPoints, o.random(0))...)
	for range 100 {
		points = append(points, o.space.random(rng))
	}
	for _, p := range points {
		if !slices.ContainsFunc(taken, p.equal) {
			return p, true
		}
	}
	return nil, false
}

func (o *Optimizer) random(turn int) *rand.Rand {
	return rand.New(rand.NewPCG(o.seed, uint64(turn)))
}

func (r Run) succeeded() bool { return !r.Failed && !math.IsNaN(r.Value) && !math.IsInf(r.Value, 0) }

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
