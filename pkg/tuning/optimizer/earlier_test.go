package optimizer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// earlierRuns are 30 random runs with five knobs, whose values lie between this space's.
func earlierRuns(f func(v1alpha1.Settings) float64) []Run {
	rng := rand.New(rand.NewPCG(1, 1))
	measure := system(2, f)
	runs := make([]Run, 30)
	for i := range runs {
		settings := v1alpha1.Settings{"gone": "1"}
		for j := range 5 {
			settings[fmt.Sprint("k", j)] = v1alpha1.Text(fmt.Sprint(rng.IntN(20), ".1"))
		}
		runs[i], _ = measure(settings)
	}
	return runs
}

func TestAnEarlierSearchGuidesAsFarAsItAgrees(t *testing.T) {
	times := func(factor float64) func(v1alpha1.Settings) float64 {
		return func(s v1alpha1.Settings) float64 { return factor * hill(s) }
	}
	for name, c := range map[string]struct {
		earlier func(v1alpha1.Settings) float64
		budget  int
	}{
		// Four runs of search find nothing by themselves.
		"the same system":  {earlier: hill, budget: 8},
		"a faster machine": {earlier: times(3), budget: 8},
		"the opposite":     {earlier: func(s v1alpha1.Settings) float64 { return 1e4 / hill(s) }, budget: 24},
		"another knob":     {earlier: func(s v1alpha1.Settings) float64 { return 10 + valueOf(s, "k1") }, budget: 24},
		"failures that are gone": {
			earlier: failingWhere(func(k0 float64) bool { return k0 > 8 }, hill), budget: 24,
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcome, err := newOptimizer(t, 5, Options{Earlier: earlierRuns(c.earlier)}).Tune(c.budget, system(1, hill))
			if err != nil || math.Abs(valueOf(outcome.Best, "k0")-14) > 3 {
				t.Errorf("got %+v, %v", outcome, err)
			}
		})
	}
}

func TestAnEarlierGainIsNoEvidence(t *testing.T) {
	o := newOptimizer(t, 5, Options{Earlier: earlierRuns(hill)})
	candidate := o.Recommend([]Run{{Value: hill(nil)}})
	if len(candidate.Settings) == 0 || candidate.chance > 0.5 {
		t.Errorf("got %+v", candidate)
	}
}
