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
	// Effects has an entry for each knob that was varied, the largest gain first.
	// It is empty if a measurement was not above zero, since ratios then mean nothing.
	Effects []Effect

	// The rest is the model's forecast, on the scale of score.
	score func(float64) float64
	// gain is over the defaults, and deviation is its standard deviation.
	gain, deviation float64
	// chance is the probability that the gain is real.
	chance float64
	// noise is the standard deviation of a run.
	noise float64
}

// Effect is the model's estimate of what one knob does, with the others as the candidate has them.
// It rests on the search's runs, and is no paired comparison.
type Effect struct {
	Knob string
	// Value is the candidate's. For a knob that the candidate leaves alone, it is the most promising one that was tried.
	Value v1alpha1.Text
	// Ratio is the measurement with Value over that with the knob's default.
	// The model gives the range from Low to High a probability of 90 %.
	Ratio, Low, High float64
}

// Recommend returns the settings that the model expects most of. That is not
// the luckiest run, and often no run at all: knobs that do not matter are left alone.
func (o *Optimizer) Recommend(runs []Run) Candidate {
	if !slices.ContainsFunc(runs, Run.succeeded) {
		return Candidate{Settings: v1alpha1.Settings{}}
	}
	rng := o.random(-1)
	m := o.fitModel(runs, rng)
	// This answer matters most, so it gets more draws where they are cheap.
	if len(runs) <= 2*burnInSamples {
		for range 2 {
			m.value = append(m.value, o.fitModel(runs, rng).value...)
		}
	}
	ranked := m.ranked()
	utility := m.utility(ranked[0])
	best, _ := m.hillClimb(ranked[:min(2, len(ranked))], utility, rng)
	for range 3 {
		best, _ = m.hillClimb([]point{best}, utility, rng)
	}
	best = m.simplify(best, utility)

	c := Candidate{
		Settings: o.space.settings(best),
		Matter:   m.knobsThatMatter(best, utility),
		Effects:  m.effects(best),
		noise:    m.noise(),
		score:    m.score,
	}
	c.gain, c.deviation, c.chance = m.forecast(best, m.references(o.space.defaults()))
	return c
}

// knobsThatMatter names the knobs whose reset would probably lose, or be unsafe. The costliest comes first.
func (m *model) knobsThatMatter(best point, utility func(point) float64) []string {
	var names []string
	utilityWithout := map[string]float64{}
	for j, k := range m.space {
		reset := best.with(j, k.Default)
		utilityWithout[k.Name] = utility(reset)
		_, _, chance := m.forecast(best, m.references(reset))
		if chance > 0.8 || utilityWithout[k.Name] < utility(best)-penaltyThreshold {
			names = append(names, k.Name)
		}
	}
	slices.SortStableFunc(names, func(x, y string) int { return cmp.Compare(utilityWithout[x], utilityWithout[y]) })
	return names
}

// forecast returns a point's gain over the references, its standard deviation, and the probability that there is one.
func (m *model) forecast(p point, over []reference) (gain, deviation, chance float64) {
	x := m.space.coordinates(p)
	var square float64
	for i, draw := range m.value {
		mean, deviation := draw.gain(x, over[i])
		gain += mean
		square += mean*mean + deviation*deviation
		chance += distuv.UnitNormal.CDF((mean - draw.noise/4) / deviation)
	}
	n := float64(len(m.value))
	return gain / n, math.Sqrt(max(0, square/n-gain*gain/n/n)), chance / n
}

// utility returns the function by which a recommendation is chosen: a cautious gain over
// the incumbent, less a penalty where runs are not known to succeed and to keep the limits.
func (m *model) utility(incumbent point) func(point) float64 {
	const confidence = 0.9
	references := m.references(incumbent)
	return func(p point) float64 {
		gain, deviation, _ := m.forecast(p, references)
		risk := max(0, confidence-m.failures.safeProbability(p, m.succeeded)) + max(0, confidence-m.withinLimits(p))
		if m.alwaysFailed(p) {
			risk++
		}
		return gain - deviation/2 - penalty*risk
	}
}

// simplify puts knobs back to their defaults, the cheapest first, while that costs next to nothing.
func (m *model) simplify(p point, utility func(point) float64) point {
	defaults := m.references(m.space.defaults())
	gainOf := func(p point) float64 {
		gain, _, _ := m.forecast(p, defaults)
		return gain
	}
	for {
		gain := gainOf(p)
		minUtility := utility(p) - penaltyThreshold
		maxLoss := max(0.005*math.Abs(gain), 0.02*m.noise())
		if m.alwaysFailed(m.space.defaults()) {
			// The gain is then that runs work at all, and a loss within the noise does not matter.
			maxLoss = max(maxLoss, m.noise()/2)
		}
		var next point
		for j, k := range m.space {
			if p[j] == k.Default {
				continue
			}
			q := p.with(j, k.Default)
			// A knob that may not matter at all must gain more to stay.
			loss := (gain - gainOf(q)) * math.Sqrt(m.relevance(j))
			if loss <= maxLoss+1e-12 && utility(q) > minUtility {
				next = q
				maxLoss = loss
			}
		}
		if next == nil {
			return p
		}
		p = next
	}
}
