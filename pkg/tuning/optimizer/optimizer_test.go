package optimizer

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// newOptimizer has the knobs k0, k1 and so on, from 0 to 20 with the default 2.
func newOptimizer(t testing.TB, knobs int, options Options) *Optimizer {
	t.Helper()
	for j := range knobs {
		options.Knobs = append(options.Knobs, v1alpha1.Knob{Name: fmt.Sprint("k", j), Min: "0", Max: "20", Default: "2"})
	}
	o, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func valueOf(settings v1alpha1.Settings, name string) float64 {
	if n, err := strconv.ParseFloat(string(settings[name]), 64); err == nil {
		return n
	}
	return 2
}

// hill is highest at k0=14.
func hill(s v1alpha1.Settings) float64 { return 100 - math.Pow(valueOf(s, "k0")-14, 2)/5 }

// system measures with 1 % of noise and a slow run now and then. NaN is a failure.
func system(seed int64, f func(v1alpha1.Settings) float64) func(v1alpha1.Settings) (Run, error) {
	rng := rand.New(rand.NewPCG(uint64(seed), 99))
	return func(settings v1alpha1.Settings) (Run, error) {
		value := f(settings) * (1 + 0.01*rng.NormFloat64())
		if rng.IntN(25) == 0 {
			value *= 0.8
		}
		return Run{Settings: settings, Value: value, Failed: math.IsNaN(value)}, nil
	}
}

func failingWhere(fails func(k0 float64) bool, f func(v1alpha1.Settings) float64) func(v1alpha1.Settings) float64 {
	return func(s v1alpha1.Settings) float64 {
		if fails(valueOf(s, "k0")) {
			return math.NaN()
		}
		return f(s)
	}
}

func TestTuneFindsTheKnob(t *testing.T) {
	slope := func(s v1alpha1.Settings) float64 { return 10 + valueOf(s, "k0") }
	flat := func(v1alpha1.Settings) float64 { return 1 }
	below6 := func(k0 float64) bool { return k0 < 6 }
	above13 := func(k0 float64) bool { return k0 > 13 }
	for name, c := range map[string]struct {
		knobs, budget int
		minimize      bool
		// The best k0 must be from low to high.
		low, high float64
		f         func(v1alpha1.Settings) float64
	}{
		"one knob":    {knobs: 1, budget: 16, low: 12, high: 16, f: hill},
		"forty knobs": {knobs: 40, budget: 40, low: 11, high: 17, f: hill},
		"tiny budget": {knobs: 2, budget: 8, low: 10, high: 20, f: slope},
		"minimized": {
			knobs: 5, budget: 30, minimize: true, low: 12, high: 16,
			f: func(s v1alpha1.Settings) float64 { return 1e-6 / hill(s) },
		},
		"across zero": {
			knobs: 5, budget: 30, low: 12, high: 16,
			f: func(s v1alpha1.Settings) float64 { return hill(s) - 90 },
		},
		"negative": {
			knobs: 5, budget: 30, minimize: true, low: 12, high: 16,
			f: func(s v1alpha1.Settings) float64 { return -hill(s) },
		},
		"zero at best": {
			knobs: 3, budget: 30, minimize: true, low: 15, high: 20,
			f: func(s v1alpha1.Settings) float64 { return max(0, 15-valueOf(s, "k0")) },
		},
		"at the edge":            {knobs: 5, budget: 30, low: 13, high: 13, f: failingWhere(above13, slope)},
		"defaults that fail":     {knobs: 3, budget: 30, low: 12, high: 16, f: failingWhere(below6, hill)},
		"only failures to avoid": {knobs: 3, budget: 30, low: 6, high: 20, f: failingWhere(below6, flat)},
	} {
		t.Run(name, func(t *testing.T) {
			outcome, err := newOptimizer(t, c.knobs, Options{Seed: 1, Minimize: c.minimize}).Tune(c.budget, system(1, c.f))
			if k0 := valueOf(outcome.Best, "k0"); err != nil || !outcome.Improved || k0 < c.low || k0 > c.high {
				t.Errorf("got %+v, %v", outcome, err)
			}
			singledOut := slices.Equal(outcome.Matter, []string{"k0"}) && len(outcome.Best) <= 1+c.knobs/3
			if c.budget > 8 && !singledOut {
				t.Errorf("k0 is not singled out in %+v", outcome)
			}
		})
	}
}

func TestTuneAdmitsThatNothingHelps(t *testing.T) {
	claims := 0
	for seed := range int64(20) {
		budget := int(1 + seed)
		used := 0
		measure := system(seed, func(v1alpha1.Settings) float64 {
			used++
			return 5
		})
		outcome, err := newOptimizer(t, 6, Options{Seed: seed}).Tune(budget, measure)
		if err != nil || used > budget || outcome.Improved != (len(outcome.Best) > 0) {
			t.Fatalf("after %d of %d runs: %+v, %v", used, budget, outcome, err)
		}
		if outcome.Improved {
			claims++
		}
	}
	if claims > 1 {
		t.Errorf("%d of 20 tunings claim a gain", claims)
	}
}

func TestTuneStopsEarly(t *testing.T) {
	outcome, err := newOptimizer(t, 2, Options{}).Tune(200, func(s v1alpha1.Settings) (Run, error) {
		return Run{Value: hill(s)}, nil
	})
	if err != nil || outcome.Searched > 100 || !cmp.Equal(outcome.Best, v1alpha1.Settings{"k0": "14"}) {
		t.Errorf("got %+v, %v", outcome, err)
	}
	outcome, err = newOptimizer(t, 2, Options{}).Tune(200, func(v1alpha1.Settings) (Run, error) {
		return Run{Failed: true}, nil
	})
	if !errors.Is(err, ErrAllFailed) || outcome.Searched > 50 {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestFreshRunsMustSupportTheGain(t *testing.T) {
	var used int
	outcome, err := newOptimizer(t, 3, Options{}).Tune(24, system(1, func(s v1alpha1.Settings) float64 {
		used++
		if used > 20 {
			return 100
		}
		return hill(s)
	}))
	if err != nil || outcome.Improved || len(outcome.Candidate) == 0 {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestSettingsThatOftenFailAreNoGain(t *testing.T) {
	c := Candidate{gain: 0.4, deviation: 0.02, chance: 1, noise: 0.02, score: math.Log}
	good := Run{Value: 150}
	failed := Run{Failed: true}
	defaults := slices.Repeat([]Run{{Value: 100}}, 4)
	rare := c.confirmed(defaults, []Run{good, good, failed, good})
	often := c.confirmed(defaults, []Run{good, failed, failed, good})
	if !rare || often {
		t.Errorf("with one failure in four, confirmed is %v; with two, %v", rare, often)
	}
}

// search keeps three runs going, as a cluster would.
func search(t *testing.T, o *Optimizer, trials int, measure func(i int, settings v1alpha1.Settings) Run) []Run {
	t.Helper()
	var runs []Run
	var pending []v1alpha1.Settings
	for len(runs) < trials {
		for len(pending) < 3 {
			next, ok := o.Propose(runs, pending)
			again, _ := o.Propose(runs, pending)
			isPending := slices.ContainsFunc(pending, func(s v1alpha1.Settings) bool { return cmp.Equal(s, next) })
			if !ok || !cmp.Equal(next, again) || isPending {
				t.Fatalf("proposed %v, then %v, beside %v", next, again, pending)
			}
			pending = append(pending, next)
		}
		run := measure(len(runs), pending[0])
		run.Settings = pending[0]
		pending = pending[1:]
		runs = append(runs, run)
	}
	return runs
}

func TestNodesDoNotPassForGains(t *testing.T) {
	o := newOptimizer(t, 3, Options{})
	measure := system(1, hill)
	runs := search(t, o, 26, func(i int, s v1alpha1.Settings) Run {
		run, _ := measure(s)
		run.Node = "slow"
		// The fast node happens to get most of the runs with a high k1.
		if (valueOf(s, "k1") > 10) != (i%5 == 4) {
			run.Node = "fast"
			run.Value *= 1.5
		}
		return run
	})
	if best := o.Recommend(runs).Settings; best["k1"] != "" || math.Abs(valueOf(best, "k0")-14) > 2 {
		t.Errorf("recommends %v", best)
	}
}

func TestLimitsAreKept(t *testing.T) {
	for seed, limit := range []float64{1.5, 6.5, 11.5} {
		o := newOptimizer(t, 2, Options{Seed: int64(seed)})
		runs := search(t, o, 18, func(_ int, s v1alpha1.Settings) Run {
			return Run{Value: 1 + valueOf(s, "k0"), Slack: new((limit - valueOf(s, "k0")) / limit)}
		})
		if best := o.Recommend(runs).Settings; valueOf(best, "k0") != limit-0.5 {
			t.Errorf("under %v it recommends %v", limit, best)
		}
	}
}

func TestKnobsWithoutDefaults(t *testing.T) {
	o := newOptimizer(t, 0, Options{Knobs: []v1alpha1.Knob{
		{Name: "size", Min: "1e6", Max: "1e9", Scale: v1alpha1.ScaleLog},
		{Name: "harmful", Values: []v1alpha1.Text{"a", "b"}},
		{Name: "idle", Min: "0.1", Max: "0.9"},
	}})
	outcome, err := o.Tune(30, system(1, func(s v1alpha1.Settings) float64 {
		return math.Log(valueOf(s, "size")) - 0.4*float64(len(s["harmful"]))
	}))
	if size, _ := strconv.Atoi(string(outcome.Best["size"])); err != nil || size < 5e8 || outcome.Best["harmful"] != "" {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

// BenchmarkPropose has 200 finished trials and 20 knobs, of which 5 matter. Its target is 1 s.
func BenchmarkPropose(b *testing.B) {
	o := newOptimizer(b, 20, Options{})
	measure := system(1, failingWhere(func(k0 float64) bool { return k0 == 20 }, func(s v1alpha1.Settings) float64 {
		return hill(s) + valueOf(s, "k1") - valueOf(s, "k2") + valueOf(s, "k3")*valueOf(s, "k4")/20
	}))
	runs := make([]Run, 200)
	rng := o.random(0)
	for i := range runs {
		runs[i], _ = measure(o.space.settings(o.space.random(rng)))
	}
	for b.Loop() {
		o.Propose(runs, nil)
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/proposal")
}
