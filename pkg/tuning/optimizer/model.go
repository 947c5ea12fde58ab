package optimizer

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/quietbench/quietbench/internal/node/searchspace"
)

const (
	// maxSamples bounds the cost of a proposal.
	maxSamples = 200
	// penalty is the cost of a risk, and outweighs any gain.
	penalty = 1e4
	// penaltyThreshold is a loss of utility so large that only a penalty causes it.
	penaltyThreshold = 1
)

// model is the posterior, given the runs so far.
type model struct {
	space space
	rules *searchspace.Rules
	// score maps a measurement to the model's scale.
	score func(float64) float64
	// ratio turns a gain on that scale into a ratio of measurements. It is nil if they reach zero.
	ratio func(gain float64) float64
	// value and slack are draws from the posteriors. Without limits there is no slack.
	value, slack []*process
	failures     failureModel
	// spread is the standard deviation of the runs.
	spread float64
	// succeeded is in the order of the samples.
	succeeded, failed []point
	// brokeLimit has the successful points that broke a limit.
	brokeLimit []point
	// samples has the successful runs, and uncompressed has them before compressLowValues.
	samples, uncompressed []sample
	// earlier has those of an earlier search, in the order of earlierPoints.
	earlier       []sample
	earlierPoints []point
}

// thin keeps the failed runs, and at most maxSamples successful ones: the first few and the latest.
func thin(runs []Run) []Run {
	var succeeded, failed []Run
	for _, run := range runs {
		if run.succeeded() {
			succeeded = append(succeeded, run)
		} else {
			failed = append(failed, run)
		}
	}
	extra := len(succeeded) - maxSamples
	if extra <= 0 {
		return runs
	}
	return slices.Concat(succeeded[:burnInSamples], succeeded[burnInSamples+extra:], failed)
}

// fitModel needs at least one successful run.
func (o *Optimizer) fitModel(runs []Run, rng *rand.Rand) *model {
	m := &model{space: o.space, rules: o.rules}
	m.score, m.ratio = o.scale(runs)
	var values, slacks []sample
	for _, run := range thin(runs) {
		p := o.space.point(run.Settings)
		if !run.succeeded() {
			m.failed = append(m.failed, p)
			continue
		}
		m.succeeded = append(m.succeeded, p)
		x := o.space.coordinates(p)
		values = append(values, sample{coordinates: x, node: run.Node, value: m.score(run.Value)})
		if run.brokeLimit() {
			m.brokeLimit = append(m.brokeLimit, p)
		}
		if run.Slack != nil {
			slacks = append(slacks, sample{coordinates: x, node: run.Node, value: math.Asinh(*run.Slack)})
		}
	}
	m.samples = values
	m.uncompressed = slices.Clone(values)
	m.earlier = o.earlierSamples(values, m.score)
	for _, run := range o.earlier {
		m.earlierPoints = append(m.earlierPoints, run.point)
	}
	knee := max(0.15, slices.MaxFunc(slices.Concat(values, m.earlier), compareValues).value/2)
	compressLowValues(values, knee)
	compressLowValues(m.earlier, knee)
	m.spread = spreadOf(values)
	m.value = fit(o.space, values, m.earlier, rng)
	if len(slacks) > 0 {
		m.slack = fit(o.space, slacks, nil, rng)
	}
	m.failures = o.fitFailures(m.succeeded, m.failed, rng)
	return m
}

// scale returns the score function: the logarithm of a measurement relative to the median,
// signed so that higher is better. Where values reach zero, it is linear near there.
func (o *Optimizer) scale(runs []Run) (score, ratio func(float64) float64) {
	var values, sizes []float64
	for _, run := range runs {
		if run.succeeded() {
			values = append(values, run.Value)
			sizes = append(sizes, math.Abs(run.Value))
		}
	}
	transform := func(v float64) float64 { return math.Log(max(v, math.SmallestNonzeroFloat64)) }
	sign := 1.0
	if o.minimize {
		sign = -1
	}
	ratio = func(gain float64) float64 { return math.Exp(sign * gain) }
	earlierReachZero := slices.ContainsFunc(o.earlier, func(run earlierRun) bool { return run.Value <= 0 })
	if slices.Min(values) <= 0 || earlierReachZero {
		ratio = nil
		typical := median(sizes)
		unit := cmp.Or(typical, slices.Max(sizes), 1)
		transform = func(v float64) float64 { return math.Asinh(v / unit) }
	}
	centre := transform(median(values))
	return func(v float64) float64 { return sign * (transform(v) - centre) }, ratio
}

// compressLowValues flattens the scale below the median, and fits it less closely there,
// so that a few very bad runs do not hide the small differences among the good runs.
func compressLowValues(samples []sample, knee float64) {
	for i, s := range samples {
		if s.value < 0 {
			samples[i].value = knee * math.Asinh(s.value/knee)
			samples[i].extraNoise = -0.15 * samples[i].value
		}
	}
}

func compareValues(a, b sample) int { return cmp.Compare(a.value, b.value) }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// average is the mean of a figure over the draws.
func average(draws []*process, figure func(int, *process) float64) (mean float64) {
	for i, p := range draws {
		mean += figure(i, p) / float64(len(draws))
	}
	return mean
}

// noise is the standard deviation of a run.
func (m *model) noise() float64 {
	return average(m.value, func(_ int, p *process) float64 { return p.noise })
}

// relevance is the probability that a knob matters.
func (m *model) relevance(j int) float64 {
	share := func(draws []*process) float64 {
		return average(draws, func(_ int, p *process) float64 {
			return float64(count(p.terms, func(t term) bool { return t.knob == j }))
		})
	}
	return max(share(m.value), share(m.slack))
}

// withinLimits is the probability that a point keeps the limits.
func (m *model) withinLimits(p point) float64 {
	x := m.space.coordinates(p)
	return 1 - average(m.slack, func(_ int, draw *process) float64 {
		mean, deviation := draw.predict(x)
		return distuv.UnitNormal.CDF(-mean / math.Hypot(deviation, draw.noise/2))
	})
}

// predict is the value at a point, on an average node.
func (m *model) predict(p point) float64 {
	x := m.space.coordinates(p)
	return average(m.value, func(_ int, draw *process) float64 {
		mean, _ := draw.predict(x)
		return mean
	})
}

// ranked returns the successful points, best first. Those that break a limit come last.
func (m *model) ranked() []point {
	type entry struct {
		point
		value float64
	}
	entries := make([]entry, len(m.succeeded))
	for i, p := range m.succeeded {
		entries[i] = entry{point: p, value: m.predict(p) - penalty*max(0, 0.5-m.withinLimits(p))}
	}
	slices.SortStableFunc(entries, func(x, y entry) int { return cmp.Compare(y.value, x.value) })
	points := make([]point, len(entries))
	for i, e := range entries {
		// The rules may have changed since the run.
		points[i] = e.point
		if settled, allowed := m.rules.Settle(e.point); !allowed || !e.equal(settled) {
			points[i] = m.space.defaults()
		}
	}
	return points
}

// references returns the point as a reference for each draw.
func (m *model) references(p point) []reference {
	references := make([]reference, len(m.value))
	for i, draw := range m.value {
		references[i] = draw.reference(m.space.coordinates(p))
	}
	return references
}

// reset returns p with knob j at its default, and with it the knobs that then do not apply.
func (m *model) reset(p point, j int) (q point, allowed bool) {
	return m.rules.Settle(p.with(j, m.space[j].Default))
}

// keptLimits reports whether p was run, and never broke a limit.
func (m *model) keptLimits(p point) bool {
	return slices.ContainsFunc(m.succeeded, p.equal) && !slices.ContainsFunc(m.brokeLimit, p.equal)
}

func (m *model) alwaysFailed(p point) bool {
	return slices.ContainsFunc(m.failed, p.equal) && !slices.ContainsFunc(m.succeeded, p.equal)
}
