package optimizer

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// switches has the knobs k0, k1 and so on, which are 0 by default, or 1.
func switches(knobs int) Options {
	var options Options
	for j := range knobs {
		options.Knobs = append(options.Knobs, v1alpha1.Knob{Name: fmt.Sprint("k", j), Values: []v1alpha1.Text{"0", "1"}, Default: "0"})
	}
	return options
}

func TestAValueThatFailedIsTriedBesideOthers(t *testing.T) {
	// k0 gains only together with k1 and k2. Five in eight settings fail, and all others are alike.
	f := func(s v1alpha1.Settings) float64 {
		switch {
		case s["k1"] != s["k2"] || s["k0"] == "1" && s["k1"] == "":
			return math.NaN()
		case s["k0"] == "1":
			return 500
		}
		return 100
	}
	for seed := range int64(3) {
		options := switches(7)
		options.Seed = seed
		outcome, err := newOptimizer(t, 0, options).Tune(26, system(seed, f))
		if err != nil || f(outcome.Best) != 500 {
			t.Errorf("seed %d: got %+v, %v", seed, outcome, err)
		}
	}
}

// trapped gains from k0, but is slow if that is the only change, which is what the model would advise.
func trapped(s v1alpha1.Settings) float64 {
	switch {
	case s["k0"] == "":
		return 100
	case len(s) == 1:
		return 60
	}
	return 200
}

func TestACandidateThatIsSlowIsReplaced(t *testing.T) {
	outcome, err := newOptimizer(t, 0, switches(9)).Tune(20, system(1, trapped))
	if err != nil || trapped(outcome.Best) != 200 || trapped(outcome.Search[len(outcome.Search)-1].Settings) != 60 {
		t.Errorf("got %+v, %v", outcome, err)
	}
	if used := outcome.Searched + len(outcome.Defaults) + len(outcome.Candidate); used > 20 || len(outcome.Defaults) != len(outcome.Candidate) {
		t.Errorf("%d runs, with the closing ones %v and %v", used, outcome.Defaults, outcome.Candidate)
	}
}

func TestTheLastProposalTriesTheCandidate(t *testing.T) {
	options := switches(9)
	options.Proposals = 25
	o := newOptimizer(t, 0, options)
	measure := system(1, trapped)
	var runs []Run
	for range options.Proposals {
		settings, _ := o.Propose(runs, nil)
		run, _ := measure(settings)
		runs = append(runs, run)
	}
	if best := o.Recommend(runs).Settings; trapped(runs[len(runs)-1].Settings) != 60 || trapped(best) != 200 {
		t.Errorf("recommends %v after %v", best, runs)
	}
}

func TestIdleKnobsAreLeftAlone(t *testing.T) {
	for seed := range int64(3) {
		outcome, err := newOptimizer(t, 7, Options{Seed: seed}).Tune(30, system(seed, hill))
		if err != nil || len(outcome.Best) != 1 || len(outcome.Defaults) < 3 {
			t.Errorf("seed %d: got %+v, %v", seed, outcome, err)
		}
	}
}

func TestEffectsAreRatiosOfTheMeasurement(t *testing.T) {
	options := switches(3)
	options.Minimize = true
	factors := map[string]float64{"k0": 1.1, "k1": 0.8, "k2": 1}
	outcome, err := newOptimizer(t, 0, options).Tune(26, system(3, func(s v1alpha1.Settings) float64 {
		value := 1.0
		for name := range s {
			value *= factors[name]
		}
		return value
	}))
	var order []string
	for _, e := range outcome.Guess.Effects {
		order = append(order, e.Knob)
		if math.Abs(e.Ratio-factors[e.Knob]) > 0.04 || e.Low > e.Ratio || e.High < e.Ratio || e.Value != "1" {
			t.Errorf("got %+v, want a ratio of %v", e, factors[e.Knob])
		}
	}
	if err != nil || !slices.Equal(order, []string{"k1", "k2", "k0"}) {
		t.Errorf("got the order %v, %v", order, err)
	}
}

func TestAListOfNumbersHasAnOrder(t *testing.T) {
	o := newOptimizer(t, 0, Options{Knobs: []v1alpha1.Knob{
		{Name: "k0", Values: []v1alpha1.Text{"100", "1", "1000", "10", "10000"}, Default: "1"},
	}})
	var runs []Run
	for value, measured := range map[v1alpha1.Text]float64{"": 100, "10": 150, "1000": 150, "10000": 100} {
		runs = append(runs, Run{Settings: v1alpha1.Settings{"k0": value}, Value: measured})
	}
	slices.SortFunc(runs, func(a, b Run) int { return len(a.Settings["k0"]) - len(b.Settings["k0"]) })
	m := o.fitModel(slices.Repeat(runs, 3), o.random(0))
	if between := m.predict(o.space.point(v1alpha1.Settings{"k0": "100"})); between < m.score(145) {
		t.Errorf("between two values that give 150, it predicts the score %v", between)
	}
}

func TestATightLimitKeepsAGoodCandidate(t *testing.T) {
	for seed := range int64(4) {
		o := newOptimizer(t, 0, Options{Seed: seed, Knobs: []v1alpha1.Knob{
			{Name: "mode", Values: []v1alpha1.Text{"plain", "fast", "reckless"}, Default: "plain"},
		}})
		runs := []Run{
			{Value: 100, Slack: new(0.03)},
			{Settings: v1alpha1.Settings{"mode": "fast"}, Value: 150, Slack: new(0.02)},
			{Settings: v1alpha1.Settings{"mode": "reckless"}, Value: 200, Slack: new(-0.9)},
		}
		if best := o.Recommend(runs).Settings; !cmp.Equal(best, runs[1].Settings) {
			t.Errorf("seed %d: recommends %v", seed, best)
		}
	}
}

func TestAValueThatAlwaysFailsKeepsNoIdleKnob(t *testing.T) {
	for seed := range int64(4) {
		o := newOptimizer(t, 3, Options{Seed: seed, Knobs: []v1alpha1.Knob{
			{Name: "mode", Values: []v1alpha1.Text{"slow", "fast", "broken"}, Default: "slow"},
		}})
		outcome, err := o.Tune(24, func(s v1alpha1.Settings) (Run, error) {
			return Run{Value: map[v1alpha1.Text]float64{"": 10, "fast": 20}[s["mode"]], Failed: s["mode"] == "broken"}, nil
		})
		if err != nil || !cmp.Equal(outcome.Best, v1alpha1.Settings{"mode": "fast"}) {
			t.Errorf("seed %d: got %+v, %v", seed, outcome, err)
		}
	}
}
