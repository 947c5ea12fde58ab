package optimizer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// effects returns the effect of each knob that a successful run varied, the largest gain first.
func (m *model) effects(best point) []Effect {
	if m.ratio == nil {
		return nil
	}
	z := distuv.UnitNormal.Quantile(0.95)
	var effects []Effect
	gains := map[string]float64{}
	for j, k := range m.space {
		reset := m.references(best.with(j, k.Default))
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

// levelToShow returns the best point's level of knob j or, if that is the default, the most promising one tried.
func (m *model) levelToShow(best point, j int, reset []reference) (level int, varied bool) {
	if best[j] != m.space[j].Default {
		return best[j], true
	}
	highest := math.Inf(-1)
	for _, p := range m.succeeded {
		if p[j] == best[j] {
			continue
		}
		gain, _, _ := m.forecast(best.with(j, p[j]), reset)
		if gain > highest {
			highest = gain
			level = p[j]
			varied = true
		}
	}
	return level, varied
}
