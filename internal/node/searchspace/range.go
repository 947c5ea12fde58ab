package searchspace

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// numberRange is the grid low + k × step. Decimals keep 0.1 + 0.2 at 0.3, and 64-bit sysctls exact.
type numberRange struct {
	low, high, step decimal.Decimal
	log             bool
}

func parseRange(spec v1alpha1.Knob) (Knob, error) {
	spec, notation, err := bareRange(spec)
	if err != nil {
		return Knob{}, err
	}
	r, err := newRange(spec)
	if err != nil {
		return Knob{}, err
	}
	spell := func(n decimal.Decimal) v1alpha1.Text { return v1alpha1.Text(n.String() + notation.suffix) }
	numbers := r.candidates()
	if n, err := parseNumber(spec.Default); err == nil {
		spec.Default = spell(n)
		if r.contains(n) {
			numbers = append(numbers, n)
		}
	}
	slices.SortFunc(numbers, decimal.Decimal.Cmp)
	k := Knob{Ordered: true, notation: notation, dimension: notation.unit.dimension}
	for _, n := range slices.CompactFunc(numbers, decimal.Decimal.Equal) {
		k.Levels = append(k.Levels, Level{Value: spell(n), Position: r.position(n)})
	}
	k.setDefault(spec.Default)
	return k, nil
}

// newRange takes a knob with bare numbers.
func newRange(spec v1alpha1.Knob) (numberRange, error) {
	if spec.Min == "" || spec.Max == "" {
		return numberRange{}, errors.New("a knob needs values, or min and max")
	}
	low, lowErr := parseNumber(spec.Min)
	high, highErr := parseNumber(spec.Max)
	step, stepErr := parseStep(spec, low, high)
	if err := errors.Join(lowErr, highErr, stepErr); err != nil {
		return numberRange{}, err
	}
	r := numberRange{low: low, high: high, step: step, log: spec.Scale == v1alpha1.ScaleLog}
	switch {
	case low.InexactFloat64() >= high.InexactFloat64():
		return r, errors.New("min must be below max")
	case !step.IsPositive():
		return r, errors.New("step must be above 0")
	case !r.log && spec.Scale != "" && spec.Scale != v1alpha1.ScaleLinear:
		return r, fmt.Errorf("the scale is Linear or Log, not %q", spec.Scale)
	case r.log && !low.IsPositive():
		return r, errors.New("a Log scale needs min above 0")
	}
	return r, nil
}

// parseStep returns the knob's step. That is 1 by default, unless min, max or the default has
// a decimal point, even as in "1.0". Then it is a hundredth of the last digit of min and max.
func parseStep(spec v1alpha1.Knob, low, high decimal.Decimal) (decimal.Decimal, error) {
	if spec.Step != "" {
		return parseNumber(spec.Step)
	}
	exponent := min(low.Exponent(), high.Exponent(), 0)
	defaultValue, err := parseNumber(spec.Default)
	defaultHasPoint := err == nil && defaultValue.Exponent() < 0
	if exponent < 0 || defaultHasPoint {
		return decimal.New(1, exponent-2), nil
	}
	return decimal.New(1, 0), nil
}

// parseNumber reads a value of a range whose units have been converted.
func parseNumber(text v1alpha1.Text) (decimal.Decimal, error) {
	a, err := parseAmount(text)
	return a.number, err
}

func (r numberRange) contains(n decimal.Decimal) bool { return r.low.Cmp(n) <= 0 && n.Cmp(r.high) <= 0 }

// scaled returns n, or its logarithm on a Log scale.
func (r numberRange) scaled(n decimal.Decimal) float64 {
	if r.log {
		return math.Log(n.InexactFloat64())
	}
	return n.InexactFloat64()
}

func (r numberRange) scaledWidth() float64 { return r.scaled(r.high) - r.scaled(r.low) }

// position returns where n lies on the scale, from 0 at low to 1 at high.
func (r numberRange) position(n decimal.Decimal) float64 {
	return (r.scaled(n) - r.scaled(r.low)) / max(r.scaledWidth(), math.SmallestNonzeroFloat64)
}

// candidates returns the whole grid if it is short, and otherwise round numbers
// on it, evenly spaced along the scale. They are unsorted, and may repeat.
func (r numberRange) candidates() []decimal.Decimal {
	last, _ := r.high.Sub(r.low).QuoRem(r.step, 0)
	gridPoint := func(k decimal.Decimal) decimal.Decimal {
		k = decimal.Max(decimal.Zero, decimal.Min(k, last))
		return r.low.Add(r.step.Mul(k))
	}
	long := last.GreaterThanOrEqual(decimal.NewFromInt(maxLevels))
	numbers := []decimal.Decimal{r.low, gridPoint(last)}
	for i := int64(1); i < maxLevels-1; i++ {
		k := decimal.NewFromInt(i)
		if long {
			near := r.roundNumberAt(float64(i) / (maxLevels - 1))
			k = near.Sub(r.low).DivRound(r.step, 0)
		}
		numbers = append(numbers, gridPoint(k))
	}
	return numbers
}

// roundNumberAt returns a number near a position, with no more digits than tell it from its neighbours.
func (r numberRange) roundNumberAt(position float64) decimal.Decimal {
	n := r.scaled(r.low) + position*r.scaledWidth()
	gap := r.scaledWidth() / maxLevels
	if r.log {
		n = math.Exp(n)
		gap *= n
	}
	places := -int32(math.Floor(math.Log10(max(gap, 1e-40))))
	return decimal.NewFromFloat(n).Round(places)
}
