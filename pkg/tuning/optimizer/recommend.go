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
	// Matter names the knobs of Settings that surely help, the one that gains most first. The others may.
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
	// level is the score that a run should have.
	level float64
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
// the luckiest run, and often no run at all: a knob is changed only if the runs support it.
func (o *Optimizer) Recommend(runs []Run) Candidate {
	if !slices.ContainsFunc(runs, Run.succeeded) {
		return Candidate{Settings: v1alpha1.Settings{}}
	}
	m, best := o.choose(runs, safeEnough)
	c := Candidate{
		Settings: o.space.settings(best),
		Matter:   m.knobsThatMatter(best),
		Effects:  effects(*m, best, o.random(-2)),
		noise:    m.noise(),
		score:    m.score,
		level:    m.predict(best),
	}
	c.gain, c.deviation, c.chance = m.forecast(best, m.references(o.space.defaults()))
	if len(o.earlier) > 0 {
		// That chance rests on the earlier runs too, which are no evidence about this system.
		c.chance = min(c.chance, 0.5)
	}
	return c
}

// These are probabilities that a run succeeds, and that it keeps the limits.
const (
	// safeEnough is asked of a candidate.
	safeEnough = 0.9
	// worthATry is asked of settings that are only to be tried.
	worthATry = 0.4
)

// choose returns the candidate, and the model that chose it. It puts a knob back to its default
// only if runs are then safe with the given probability. It needs a successful run.
func (o *Optimizer) choose(runs []Run, confidence float64) (m *model, best point) {
	rng := o.random(-1)
	m = o.fitModel(runs, rng)
	for range extraFits(len(m.samples) + len(m.earlier)) {
		m.value = append(m.value, fit(o.space, m.samples, m.earlier, rng)...)
	}
	ranked := m.ranked()
	utility := m.utility(ranked[0], safeEnough)
	best, _ = m.hillClimb(ranked[:min(2, len(ranked))], utility, rng)
	for range 8 {
		best, _ = m.hillClimb([]point{best}, utility, rng)
	}
	utility = m.utility(ranked[0], confidence)
	return m, m.preferChecked(m.simplify(best, utility), utility)
}

// extraFits gives the candidate, which matters more than any proposal, more draws where they are cheap.
func extraFits(samples int) int {
	switch {
	case samples <= burnInSamples/2:
		return 8
	case samples <= burnInSamples:
		return 5
	case samples <= 2*burnInSamples:
		return 2
	}
	return 0
}

// knobsThatMatter names the knobs whose reset would probably lose, the costliest
// first. After them come those without which runs would probably be unsafe.
func (m *model) knobsThatMatter(best point) []string {
	const likely = 0.8
	utility := m.utility(best, 1-likely)
	var gaining, needed []string
	losses := map[string]float64{}
	for j, k := range m.space {
		reset, allowed := m.reset(best, j)
		loss, _, chance := m.forecast(best, m.references(reset))
		losses[k.Name] = loss
		switch {
		case chance > likely:
			gaining = append(gaining, k.Name)
		case !allowed || utility(reset) < utility(best)-penaltyThreshold:
			needed = append(needed, k.Name)
		}
	}
	slices.SortStableFunc(gaining, func(x, y string) int { return cmp.Compare(losses[y], losses[x]) })
	return append(gaining, needed...)
}

// forecast returns a point's gain over the references, its standard deviation, and the probability that there is one.
func (m *model) forecast(p point, over []reference) (gain, deviation, chance float64) {
	x := m.space.coordinates(p)
	var square float64
	for i, draw := range m.value {
		mean, deviation := draw.gain(x, over[i])
		gain += mean
		square += mean*mean + deviation*deviation
		chance += distuv.UnitNormal.CDF((mean - draw.noise/10) / deviation)
	}
	n := float64(len(m.value))
	return gain / n, math.Sqrt(max(0, square/n-gain*gain/n/n)), chance / n
}

// utility returns the function by which a recommendation is chosen: a cautious gain over
// the incumbent, less a penalty where runs are not safe with the given probability.
func (m *model) utility(incumbent point, confidence float64) func(point) float64 {
	references := m.references(incumbent)
	return func(p point) float64 {
		gain, deviation, _ := m.forecast(p, references)
		limitConfidence := confidence
		if m.keptLimits(p) {
			// Otherwise a limit that is close even for the defaults would rule out every candidate.
			limitConfidence = min(confidence, 0.6)
		}
		risk := max(0, confidence-m.failures.safeProbability(p)) + max(0, limitConfidence-m.withinLimits(p))
		if m.alwaysFailed(p) {
			risk++
		}
		return gain - deviation/4 - m.unexplainedLoss(p) - penalty*risk
	}
}
