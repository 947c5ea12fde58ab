package optimizer

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// effects returns the effect of each knob that a successful run varied, the largest gain first.
// It leaves out a knob that cannot be changed by itself.
func effects(m model, best point, rng *rand.Rand) []Effect {
	if m.ratio == nil {
		return nil
	}
	// The search's own draws understate losses, since it compresses low values.
	m.value = nil
	for range 1 + extraFits(len(m.uncompressed))/2 {
		m.value = append(m.value, fit(m.space, m.uncompressed, nil, rng)...)
	}
	z := distuv.UnitNormal.Quantile(0.95)
	var effects []Effect
	gains := map[string]float64{}
	for j, k := range m.space {
		without, allowed := m.reset(best, j)
		if !allowed || m.probablyFails(without) {
			continue
		}
		reset := m.references(without)
		level, varied := m.levelToShow(best, j, reset)
		if !varied {
			continue
		}
		gain, deviation, _ := m.forecast(best.with(j, level), reset)
		gains[k.Name] = gain
		ends := []float64{m.ratio(gain - z*deviation), m.ratio(gain + z*deviation)}
		effects = append(effects, Effect{
			Knob: k.Name, Value: k.Levels[level].Value, Ratio: m.ratio(gain), Low: slices.Min(ends), High: slices.Max(ends),
		})
	}
	slices.SortStableFunc(effects, func(a, b Effect) int { return cmp.Compare(gains[b.Knob], gains[a.Knob]) })
	return effects
}

func (m *model) probablyFails(p point) bool {
	return m.alwaysFailed(p) || m.failures.successProbability(p) < 0.5
}

// levelToShow returns the best point's level of knob j or, if that is the default, the most promising one tried.
func (m *model) levelToShow(best point, j int, reset []reference) (level int, varied bool) {
	if best[j] != m.space[j].Default {
		return best[j], true
	}
	highest := math.Inf(-1)
	for _, p := range m.succeeded {
		changed := best.with(j, p[j])
		settled, allowed := m.rules.Settle(changed)
		if changed.equal(best) || !allowed || !changed.equal(settled) || m.probablyFails(changed) {
			continue
		}
		gain, _, _ := m.forecast(changed, reset)
		if gain > highest {
			highest = gain
			level = p[j]
			varied = true
		}
	}
	return level, varied
}
