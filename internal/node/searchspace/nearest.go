package searchspace

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Nearest returns the index of the level that has this value. For an amount between two
// levels, it returns the nearer one. It reports false for a value beyond them all, or not in the list.
func (k Knob) Nearest(value v1alpha1.Text) (level int, found bool) {
	if i := slices.IndexFunc(k.Levels, func(l Level) bool { return l.Value == value }); i >= 0 {
		return i, true
	}
	wanted, isAmount := k.notation.baseOf(value)
	if !isAmount || !k.Ordered && !k.Numeric {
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
			return i, below >= 0 || amount.Equal(wanted)
		}
	}
	return 0, false
}
