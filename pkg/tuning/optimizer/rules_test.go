package optimizer

import (
	"slices"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// allRuns has the settings of every run of a tuning, and its guess.
func allRuns(outcome Outcome) []Run {
	return slices.Concat(outcome.Search, outcome.Candidate, []Run{{Settings: outcome.Guess.Settings}})
}

func TestNoRunBreaksAConstraint(t *testing.T) {
	sum := func(s v1alpha1.Settings) float64 { return 10 + valueOf(s, "k0") + valueOf(s, "k1") }
	for constraint, holds := range map[string]func(k0, k1 float64) bool{
		"knobs.k0 + knobs.k1 <= 24": func(k0, k1 float64) bool { return k0+k1 <= 24 },
		// Few random settings keep this one, and no change of one knob does.
		"knobs.k0 == knobs.k1": func(k0, k1 float64) bool { return k0 == k1 },
	} {
		t.Run(constraint, func(t *testing.T) {
			outcome, err := newOptimizer(t, 3, Options{Constraints: []string{constraint}}).Tune(26, system(1, sum))
			if err != nil || !outcome.Improved || sum(outcome.Best) < 33 {
				t.Errorf("got %+v, %v", outcome, err)
			}
			for _, run := range allRuns(outcome) {
				if !holds(valueOf(run.Settings, "k0"), valueOf(run.Settings, "k1")) {
					t.Errorf("%v breaks it", run.Settings)
				}
			}
		})
	}
}

func TestASumIsSharedOut(t *testing.T) {
	options := Options{Constraints: []string{"knobs.a + knobs.b + knobs.c == 100"}, Knobs: []v1alpha1.Knob{
		{Name: "a", Min: "0", Max: "100", Default: "2"},
		{Name: "b", Min: "0", Max: "100", Default: "49"},
		{Name: "c", Min: "0", Max: "100", Default: "49"},
	}}
	outcome, err := newOptimizer(t, 0, options).Tune(26, system(1, func(s v1alpha1.Settings) float64 {
		return 100 + valueOf(s, "a")
	}))
	if err != nil || valueOf(outcome.Best, "a") < 90 {
		t.Errorf("got %v, %v", outcome.Best, err)
	}
}

func TestAKnobIsSetOnlyWhereItApplies(t *testing.T) {
	o := newOptimizer(t, 0, Options{Knobs: []v1alpha1.Knob{
		{Name: "engine", Values: []v1alpha1.Text{"sync", "async"}, Default: "sync"},
		{Name: "depth", Min: "1", Max: "20", Default: "2", When: `knobs.engine == "async"`},
		{Name: "threads", Min: "1", Max: "20", Default: "2", When: `knobs.engine == "sync"`},
	}})
	outcome, err := o.Tune(26, system(1, func(s v1alpha1.Settings) float64 {
		return 20 + valueOf(s, "depth") + valueOf(s, "threads")/4
	}))
	if err != nil || valueOf(outcome.Best, "depth") < 18 {
		t.Errorf("got %+v, %v", outcome, err)
	}
	for _, run := range allRuns(outcome) {
		idle := map[v1alpha1.Text]string{"": "depth", "async": "threads"}[run.Settings["engine"]]
		if run.Settings[idle] != "" {
			t.Errorf("%s is set in %v", idle, run.Settings)
		}
	}
	if slices.ContainsFunc(outcome.Guess.Effects, func(e Effect) bool { return e.Knob == "threads" }) {
		t.Errorf("threads does not apply to the candidate, but has an effect in %v", outcome.Guess.Effects)
	}
}
