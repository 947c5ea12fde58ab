package optimizer

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	replaySeeds = 20
	// randomSeeds are many, since random search costs next to nothing.
	randomSeeds = 500
)

// regrets returns each table's mean regret over the seeds, for the settings that advise gives.
func regrets(tables []*table, seeds int, advise func(*replay) v1alpha1.Settings) []float64 {
	return lo.Map(tables, func(t *table, _ int) float64 {
		bySeed := make([]float64, seeds)
		var group errgroup.Group
		group.SetLimit(runtime.NumCPU())
		for i := range bySeed {
			group.Go(func() error {
				r := newReplay(t, int64(i+1))
				bySeed[i] = r.regret(advise(r))
				return nil
			})
		}
		lo.Must0(group.Wait())
		return stat.Mean(bySeed, nil)
	})
}

func (r *replay) tune(budget int) Outcome {
	return lo.Must(lo.Must(New(r.options)).Tune(budget, r.measure))
}

// searchAtRandom tries the defaults and then random values, and returns the settings of the best run.
func (r *replay) searchAtRandom(budget int) v1alpha1.Settings {
	o := lo.Must(New(r.options))
	rng := o.random(-1)
	best := lo.Must(r.measure(nil))
	for range budget - 1 {
		run := lo.Must(r.measure(o.space.settings(o.space.random(rng))))
		if !run.Failed && (run.Value < best.Value) == r.minimize {
			best = run
		}
	}
	return best.Settings
}

// BenchmarkRealSystems tunes the tables that were measured on real systems, beside random search.
func BenchmarkRealSystems(b *testing.B) {
	tables := readTables(b)
	for name, c := range map[string]struct {
		budget               int
		maxRegret, maxBehind float64
	}{
		"30 runs": {budget: 30, maxRegret: 0.21, maxBehind: 2},
		"60 runs": {budget: 60, maxRegret: 0.14, maxBehind: 0.15},
	} {
		b.Run(name, func(b *testing.B) {
			tuned := regrets(tables, replaySeeds, func(r *replay) v1alpha1.Settings { return r.tune(c.budget).Best })
			random := regrets(tables, randomSeeds, func(r *replay) v1alpha1.Settings { return r.searchAtRandom(c.budget) })
			for i, t := range tables {
				b.ReportMetric(tuned[i], t.name)
				if tuned[i] > random[i]+c.maxBehind {
					b.Errorf("%s: the regret is %.3f, and that of random search %.3f", t.name, tuned[i], random[i])
				}
			}
			b.ReportMetric(stat.Mean(random, nil), "random-regret")
			reportRegret(b, "regret", tuned, c.maxRegret)
		})
	}
}

// BenchmarkEarlierSearch starts from a search of 30 runs of the same table, with other defaults and other noise.
func BenchmarkEarlierSearch(b *testing.B) {
	tables := readTables(b)
	var searches sync.Map // a table's name and a seed to []Run
	earlierSearch := func(r *replay) []Run {
		key := fmt.Sprint(r.name, " ", r.options.Seed)
		if runs, done := searches.Load(key); done {
			return runs.([]Run)
		}
		before := newReplay(r.table, r.options.Seed+1000)
		outcome := before.tune(30)
		runs := slices.Concat(outcome.Search, outcome.Defaults, outcome.Candidate)
		for i := range runs {
			runs[i].Settings = before.complete(runs[i].Settings)
		}
		searches.Store(key, runs)
		return runs
	}
	startFrom := func(budget int, change func([]Run, *rand.Rand)) func(*replay) v1alpha1.Settings {
		return func(r *replay) v1alpha1.Settings {
			r.options.Earlier = slices.Clone(earlierSearch(r))
			change(r.options.Earlier, rand.New(rand.NewPCG(uint64(r.options.Seed), 0)))
			return r.tune(budget).Best
		}
	}
	asItWas := func([]Run, *rand.Rand) {}
	shuffled := func(runs []Run, rng *rand.Rand) {
		rng.Shuffle(len(runs), func(i, j int) { runs[i].Settings, runs[j].Settings = runs[j].Settings, runs[i].Settings })
	}
	fromNothing := stat.Mean(regrets(tables, replaySeeds, func(r *replay) v1alpha1.Settings { return r.tune(30).Best }), nil)
	b.ReportMetric(fromNothing, "regret-30-from-nothing")
	reportRegret(b, "regret-15-from-earlier", regrets(tables, replaySeeds, startFrom(15, asItWas)), fromNothing)
	reportRegret(b, "regret-30-from-shuffled", regrets(tables, replaySeeds, startFrom(30, shuffled)), fromNothing+0.05)
}

func reportRegret(b *testing.B, name string, byTable []float64, limit float64) {
	regret := stat.Mean(byTable, nil)
	b.ReportMetric(regret, name)
	if regret > limit {
		b.Errorf("%s is %.3f, and should be at most %.3f; by table %.3f", name, regret, limit, byTable)
	}
}
