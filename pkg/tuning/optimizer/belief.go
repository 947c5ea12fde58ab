package optimizer

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// maxSamples bounds the cost of a proposal. Beyond it, the opening and the latest runs count.
	maxSamples = 200
	// optimism widens the model's doubt when it chooses, since the model is rough.
	optimism = 1.1
	// curiosity is the share of a proposal's promise that may go to testing more knobs.
	curiosity = 0.4
)

// belief is all that the runs have taught.
type belief struct {
	space space
	// score maps a measurement to the model's scale.
	score func(float64) float64
	// value and slack are draws from the posteriors. Without limits there is no slack.
	value, slack []*process
	hazard       hazard
	// succeeded is in the order of the samples.
	succeeded, failed []point
}

// believe needs a successful run.
func (o *Optimizer) believe(runs []Run, rng *rand.Rand) *belief {
	b := &belief{space: o.space, score: o.scale(runs)}
	if len(runs) > maxSamples {
		good := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return !r.succeeded() })
		if extra := len(good) - maxSamples; extra > 0 {
			bad := slices.DeleteFunc(slices.Clone(runs), Run.succeeded)
			runs = slices.Concat(good[:quickSamples], good[quickSamples+extra:], bad)
		}
	}
	var values, slacks []sample
	for _, run := range runs {
		p := o.space.point(run.Settings)
		if !run.succeeded() {
			b.failed = append(b.failed, p)
			continue
		}
		b.succeeded = append(b.succeeded, p)
		values = append(values, sample{place: o.space.place(p), node: run.Node, value: b.score(run.Value)})
		if run.Slack != nil {
			slacks = append(slacks, sample{place: o.space.place(p), node: run.Node, value: math.Asinh(*run.Slack)})
		}
	}
	soften(values)
	b.value = fit(o.space, values, rng)
	if len(slacks) > 0 {
		b.slack = fit(o.space, slacks, rng)
	}
	b.hazard = fitHazard(o.space, b.succeeded, b.failed, rng)
	return b
}

// scale returns the logarithm of a measurement relative to the median, signed
// so that higher is better. Where values reach zero, it is linear near there.
func (o *Optimizer) scale(runs []Run) func(float64) float64 {
	var values, sizes []float64
	for _, run := range runs {
		if run.succeeded() {
			values, sizes = append(values, run.Value), append(sizes, math.Abs(run.Value))
		}
	}
	transform := func(v float64) float64 { return math.Log(max(v, math.SmallestNonzeroFloat64)) }
	if slices.Min(values) <= 0 {
		unit := cmp.Or(median(sizes), slices.Max(sizes), 1)
		transform = func(v float64) float64 { return math.Asinh(v / unit) }
	}
	centre, sign := transform(median(values)), 1.0
	if o.minimize {
		sign = -1
	}
	return func(v float64) float64 { return sign * (transform(v) - centre) }
}

// soften flattens the scale below the median, and fits it less closely there, so
// that a cliff does not drown the small differences among the good runs.
func soften(samples []sample) {
	best := slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.value, b.value) })
	knee := max(0.15, best.value/2)
	for i, s := range samples {
		if s.value < 0 {
			samples[i].value = knee * math.Asinh(s.value/knee)
			samples[i].doubt = -0.15 * samples[i].value
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// average is the mean of a figure over the draws.
func average(draws []*process, figure func(int, *process) float64) (mean float64) {
	for i, p := range draws {
		mean += figure(i, p) / float64(len(draws))
	}
	return mean
}

func (b *belief) noise() float64 {
	return average(b.value, func(_ int, p *process) float64 { return p.noise })
}

// negligible is an expected improvement that is not worth a run.
func (b *belief) negligible() float64 { return max(0.1*b.noise(), 1e-4) }

// relevance is the probability that a knob matters.
func (b *belief) relevance(j int) float64 {
	share := func(draws []*process) float64 {
		return average(draws, func(_ int, p *process) float64 {
			return float64(count(p.terms, func(t term) bool { return t.knob == j }))
		})
	}
	return max(share(b.value), share(b.slack))
}

// withinLimits is the probability that a point keeps the limits.
func (b *belief) withinLimits(p point) float64 {
	place := b.space.place(p)
	return 1 - average(b.slack, func(_ int, draw *process) float64 {
		mean, deviation := draw.predict(place)
		return distuv.UnitNormal.CDF(-mean / math.Hypot(deviation, draw.noise/2))
	})
}

// ranked returns the successful points, best first. Those that break a limit come last.
func (b *belief) ranked() []point {
	type entry struct {
		point
		value float64
	}
	entries := make([]entry, len(b.succeeded))
	for i, p := range b.succeeded {
		place := b.space.place(p)
		entries[i] = entry{p, average(b.value, func(_ int, draw *process) float64 {
			mean, _ := draw.predict(place)
			return mean
		}) - forbidding*max(0, 0.5-b.withinLimits(p))}
	}
	slices.SortStableFunc(entries, func(x, y entry) int { return cmp.Compare(y.value, x.value) })
	points := make([]point, len(entries))
	for i, e := range entries {
		points[i] = e.point
	}
	return points
}

// forbidding is a penalty that outweighs any gain.
const forbidding = 1e4

func (b *belief) anchors(p point) []anchor {
	anchors := make([]anchor, len(b.value))
	for i, draw := range b.value {
		anchors[i] = draw.anchor(b.space.place(p))
	}
	return anchors
}

// mostPromising returns the point with the highest expected improvement, or nil
// if all are busy. It changes the belief: busy points are taken to turn out as predicted.
func (b *belief) mostPromising(busy []point, rng *rand.Rand) (point, float64) {
	for _, p := range busy {
		for _, draw := range b.value {
			mean, _ := draw.predict(b.space.place(p))
			draw.add(sample{place: b.space.place(p), value: mean}, false)
		}
		if b.hazard.survival(p) > 0.5 {
			b.succeeded = append(b.succeeded, p)
		}
	}
	ranked := b.ranked()
	anchors := b.anchors(ranked[0])
	feasible := b.withinLimits(ranked[0]) >= 0.5
	promise := func(p point) float64 {
		if slices.ContainsFunc(busy, p.equal) {
			return -1
		}
		chance := b.hazard.survival(p) * b.withinLimits(p)
		if slices.ContainsFunc(b.failed, p.equal) {
			chance /= 100
		}
		if !feasible || chance == 0 {
			return chance
		}
		place := b.space.place(p)
		return chance * average(b.value, func(i int, draw *process) float64 {
			mean, deviation := draw.gain(place, anchors[i])
			deviation *= optimism
			z := mean / deviation
			return mean*distuv.UnitNormal.CDF(z) + deviation*distuv.UnitNormal.Prob(z)
		})
	}
	// Knobs that seem not to matter take random values, which tests them for free.
	shuffled := b.space.random(rng)
	for j := range shuffled {
		if rng.Float64() < b.relevance(j) {
			shuffled[j] = ranked[0][j]
		}
	}
	best, gain := b.climb([]point{shuffled, ranked[min(1, len(ranked)-1)], b.space.random(rng)}, promise, rng)
	// Knobs that always move together cannot be told apart, so those that cost little are drawn again.
	for j := range b.space {
		if q := best.with(j, b.space.levelAt(j, rng.Float64())); promise(q) > (1-curiosity)*gain {
			best = q
		}
	}
	if gain < 0 {
		return nil, 0
	}
	return best, gain
}

func (b *belief) alwaysFailed(p point) bool {
	return slices.ContainsFunc(b.failed, p.equal) && !slices.ContainsFunc(b.succeeded, p.equal)
}

// retreat is for defaults that fail, which casts doubt on each knob's. It returns the best point
// with a knob put back that probably may be, or nil. Without such a run, the advice would have to keep that knob.
func (b *belief) retreat(taken []point) point {
	defaults := b.space.defaults()
	if !b.alwaysFailed(defaults) {
		return nil
	}
	best := b.ranked()[0]
	for j := range b.space {
		p := best.with(j, defaults[j])
		if !slices.ContainsFunc(taken, p.equal) && b.relevance(j) < 0.5 && b.hazard.survival(p) > 0.3 && b.hazard.proven(p, b.succeeded) < 0.9 {
			return p
		}
	}
	return nil
}

// climb looks for the highest point by changing a knob or two at a time, mostly those that matter.
func (b *belief) climb(starts []point, height func(point) float64, rng *rand.Rand) (best point, top float64) {
	var lots []int
	for j := range b.space {
		lots = append(lots, slices.Repeat([]int{j}, 1+int(8*b.relevance(j)))...)
	}
	top = math.Inf(-1)
	for _, p := range starts {
		here := height(p)
		for range 70 + 2*len(b.space) {
			q := p
			for range 1 + rng.IntN(4)/3 {
				j := lots[rng.IntN(len(lots))]
				q = q.with(j, b.space.move(q, j, rng))
			}
			if q.equal(p) {
				continue
			}
			if there := height(q); there > here {
				p, here = q, there
			}
		}
		if here > top {
			best, top = p, here
		}
	}
	return best, top
}
