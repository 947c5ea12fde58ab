package searchspace

import (
	"github.com/shopspring/decimal"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// NearestLevels places settings of another space: it returns the index of the nearest level for each knob.
// It reports false if a knob has no level like its value. A knob without a value is at its default.
func NearestLevels(knobs []Knob, settings v1alpha1.Settings) (levels []int, found bool) {
	levels = defaultLevels(knobs)
	for j, k := range knobs {
		if settings[k.Name] == "" {
			continue
		}
		levels[j], found = k.nearest(settings[k.Name])
		if !found {
			return nil, false
		}
	}
	return levels, true
}

// nearest is like Find, but for an amount between two levels it returns the nearer one.
func (k Knob) nearest(value v1alpha1.Text) (level int, found bool) {
	level, found = k.Find(value)
	if found {
		return level, true
	}
	wanted, isAmount := k.notation.baseOf(value)
	if !isAmount || !k.isNumber() {
		return 0, false
	}
	below := -1
	var belowAmount decimal.Decimal
	for i, l := range k.Levels {
		amount, _ := k.notation.baseOf(l.Value)
		switch {
		case l.Position == NoPosition:
		case amount.LessThan(wanted):
			below = i
			belowAmount = amount
		case below >= 0 && wanted.Sub(belowAmount).LessThan(amount.Sub(wanted)):
			return below, true
		default:
			return i, below >= 0
		}
	}
	return 0, false
}
