package optimizer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Candidate is the best guess of a search. It is a gain only once fresh runs say so.
type Candidate struct {
	// Settings is empty if nothing seems better than the defaults.
	Settings v1alpha1.Settings
	// Matter names the knobs of Settings that surely help, the one that gains most first. The others probably do.
	Matter []string

	// The model's forecast, on the scale of score: the gain over the defaults,
	// its standard deviation, the probability that it is real, and the noise of a run.
	gain, deviation, chance, noise float64
	score                          func(float64) float64
}

// Recommend returns the settings that the model expects most of. That is not
// the luckiest run, and often no run at all: knobs that do not matter are left alone.
func (o *Optimizer) Recommend(runs []Run) Candidate {
	if !slices.ContainsFunc(runs, Run.succeeded) {
		return Candidate{Settings: v1alpha1.Settings{}}
	}
	rng := o.random(-1)
	b := o.believe(runs, rng)
	for range 2 {
		if len(runs) <= 2*quickSamples { // This answer counts most, so it gets more draws.
			b.value = append(b.value, o.believe(runs, rng).value...)
		}
	}
	ranked := b.ranked()
	worth := b.worth(ranked[0])
	best, _ := b.climb(ranked[:min(2, len(ranked))], worth, rng)
	for range 3 {
		best, _ = b.climb([]point{best}, worth, rng)
	}
	best = b.simplify(best, worth)

	c := Candidate{Settings: o.space.settings(best), noise: b.noise(), score: b.score}
	c.gain, c.deviation, c.chance = b.forecast(best, b.anchors(o.space.defaults()))
	without := map[string]float64{}
	for j, k := range o.space {
		reset := best.with(j, k.Default)
		_, _, chance := b.forecast(best, b.anchors(reset))
		if without[k.Name] = worth(reset); chance > 0.8 || without[k.Name] < worth(best)-1 {
			c.Matter = append(c.Matter, k.Name)
		}
	}
	slices.SortStableFunc(c.Matter, func(x, y string) int { return cmp.Compare(without[x], without[y]) })
	return c
}

// forecast is the gain of a point over the anchors, its standard deviation, and the probability that there is one.
func (b *belief) forecast(p point, over []anchor) (gain, deviation, chance float64) {
	place := b.space.place(p)
	var square float64
	for i, draw := range b.value {
		mean, deviation := draw.gain(place, over[i])
		gain += mean
		square += mean*mean + deviation*deviation
		chance += distuv.UnitNormal.CDF((mean - draw.noise/4) / deviation)
	}
	n := float64(len(b.value))
	return gain / n, math.Sqrt(max(0, square/n-gain*gain/n/n)), chance / n
}

// worth judges a point as advice: a cautious gain over the best run, and only where runs are known to succeed.
func (b *belief) worth(incumbent point) func(point) float64 {
	anchors := b.anchors(incumbent)
	return func(p point) float64 {
		gain, deviation, _ := b.forecast(p, anchors)
		risk := max(0, 0.9-b.hazard.proven(p, b.succeeded)) + max(0, 0.9-b.withinLimits(p))
		if b.alwaysFailed(p) {
			risk++
		}
		return gain - deviation/2 - forbidding*risk
	}
}

// simplify puts knobs back to their defaults, the cheapest first, while that costs next to nothing.
func (b *belief) simplify(p point, worth func(point) float64) point {
	defaults := b.anchors(b.space.defaults())
	gainOf := func(p point) float64 {
		gain, _, _ := b.forecast(p, defaults)
		return gain
	}
	for {
		gain, safe := gainOf(p), worth(p)-1
		var next point
		lowest := max(0.005*math.Abs(gain), 0.02*b.noise())
		if b.alwaysFailed(b.space.defaults()) {
			// The gain is then that runs work at all, beside which a part of the noise is nothing.
			lowest = max(lowest, b.noise()/2)
		}
		for j, k := range b.space {
			if p[j] == k.Default {
				continue
			}
			q := p.with(j, k.Default)
			// A knob that may not matter at all must promise more to stay.
			if loss := (gain - gainOf(q)) * math.Sqrt(b.relevance(j)); loss <= lowest+1e-12 && worth(q) > safe {
				next, lowest = q, loss
			}
		}
		if next == nil {
			return p
		}
		p = next
	}
}
