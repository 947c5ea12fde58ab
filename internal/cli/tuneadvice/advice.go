// Package tuneadvice says what the outcome of `quietbench tune` shows, as text or as JSON.
//
// The closing runs are judged as a cluster's are. The optimizer's own test is weaker, and proves nothing.
package tuneadvice

import (
	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/benchmark/earlier"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

// Advice is the outcome of a tuning, with the comparison of its closing runs.
type Advice struct {
	// Best, Improved and Matter are the optimizer's.
	Best     v1alpha1.Settings `json:"best"`
	Improved bool              `json:"improved"`
	Matter   []string          `json:"matter,omitempty"`
	Trials   int               `json:"trials"`
	// Candidate is the best guess of the search, whatever the closing runs said of it.
	Candidate v1alpha1.Settings `json:"candidate,omitempty"`
	// Gain is nil without closing runs.
	Gain *Gain `json:"gain,omitempty"`
	// Proven is true if the interval shows a gain, and few of the candidate's runs failed.
	Proven bool `json:"proven,omitempty"`
	// Promising and MorePairs are as in a Benchmark's status.
	Promising bool                  `json:"promising,omitempty"`
	MorePairs int                   `json:"morePairs,omitempty"`
	Effects   []v1alpha1.KnobEffect `json:"effects,omitempty"`

	outcome  optimizer.Outcome
	minimize bool
	// closing is nil without closing runs.
	closing *results.Tuning
}

// Gain is the candidate's value divided by that of the defaults. A figure that the runs cannot give is nil.
type Gain struct {
	Ratio   *float64        `json:"ratio"`
	Low     *float64        `json:"low"`
	High    *float64        `json:"high"`
	Verdict results.Verdict `json:"verdict"`
	Pairs   int             `json:"pairs"`
}

// New compares the outcome's closing runs.
func New(outcome optimizer.Outcome, minimize bool) *Advice {

	a := &Advice{
		Best:      outcome.Best,
		Improved:  outcome.Improved,
		Matter:    outcome.Matter,
		Trials:    outcome.Searched + len(outcome.Defaults) + len(outcome.Candidate),
		Candidate: outcome.Guess.Settings,
		Effects:   earlier.Effects(outcome.Guess),
		outcome:   outcome,
		minimize:  minimize,
	}
	if len(outcome.Candidate) == 0 {
		return a
	}
	recorder := earlier.Recorder{Better: lo.Ternary(minimize, v1alpha1.Lower, v1alpha1.Higher)}
	a.closing = recorder.Finished(outcome).Scenarios[0].Tuning
	c := a.closing.Gain
	a.Gain = &Gain{Ratio: c.Ratio, Low: c.Low, High: c.High, Verdict: c.Verdict, Pairs: c.Runs}
	a.Proven = a.closing.Improved
	a.Promising = a.closing.Promising
	a.MorePairs = int(a.closing.MorePairs)
	return a
}
