// Package searchspace turns the description of a knob into the values to try, and
// judges whether a value is allowed. It is pure.
package searchspace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// MaxKnobs bounds one search.
	MaxKnobs = 40
	// maxLevels thins a long range: no benchmark tells 1 % of a range from its neighbour.
	maxLevels = 129
	maxValues = 256
)

// Level is one value to try.
type Level struct {
	// Value is empty for a default that is not stated.
	Value v1alpha1.Text
	// Position runs from 0 to 1 along the knob's scale or list. It is Nowhere
	// for a default that is not stated, or not in the range.
	Position float64
}

// Nowhere is the position of a level that is near to no other.
const Nowhere = -1

// Knob is a checked knob.
type Knob struct {
	Name string
	// Ordered is true for a range, where near values are likely to act alike.
	Ordered bool
	// Levels are in the order of their positions.
	Levels []Level
	// Default is the level that leaves the knob alone.
	Default int
}

// Parse checks the knobs of one search.
func Parse(specs []v1alpha1.Knob) ([]Knob, error) {
	if len(specs) == 0 || len(specs) > MaxKnobs {
		return nil, fmt.Errorf("a search takes 1 to %d knobs, not %d", MaxKnobs, len(specs))
	}
	knobs := make([]Knob, len(specs))
	var errs []error
	for i, spec := range specs {
		var err error
		switch {
		case spec.Name == "":
			err = errors.New("it needs a name")
		case slices.ContainsFunc(specs[:i], func(k v1alpha1.Knob) bool { return k.Name == spec.Name }):
			err = errors.New("it is listed twice")
		default:
			knobs[i], err = parse(spec)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("knob %q: %w", spec.Name, err))
		}
	}
	return knobs, errors.Join(errs...)
}

// Allows reports whether the value is one of the knob's, or a plain number in its range.
func Allows(spec v1alpha1.Knob, value v1alpha1.Text) bool {
	if len(spec.Values) > 0 {
		return slices.Contains(spec.Values, value)
	}
	r, rangeErr := parseRange(spec)
	n, err := number(value)
	// The kernel would read 010 as octal and 1e3 as 1.
	return rangeErr == nil && err == nil && n.String() == string(value) && r.contains(n)
}

func parse(spec v1alpha1.Knob) (Knob, error) {
	k := Knob{Name: spec.Name, Ordered: len(spec.Values) == 0}
	var err error
	if k.Ordered {
		k.Levels, spec.Default, err = rangeLevels(spec)
	} else {
		k.Levels, err = listLevels(spec)
	}
	if err != nil {
		return Knob{}, err
	}
	k.Default = slices.IndexFunc(k.Levels, func(l Level) bool { return l.Value == spec.Default })
	if k.Default < 0 {
		k.Default, k.Levels = 0, slices.Insert(k.Levels, 0, Level{spec.Default, Nowhere})
	}
	return k, nil
}

func listLevels(spec v1alpha1.Knob) ([]Level, error) {
	if spec.Min != "" || spec.Max != "" || spec.Step != "" || spec.Scale != "" {
		return nil, errors.New("values leave no room for min, max, step or scale")
	}
	if len(spec.Values) > maxValues {
		return nil, fmt.Errorf("it has more than %d values", maxValues)
	}
	levels := make([]Level, len(spec.Values))
	for i, value := range spec.Values {
		if value == "" || slices.Contains(spec.Values[:i], value) {
			return nil, fmt.Errorf("the value %q is empty or listed twice", value)
		}
		levels[i] = Level{value, float64(i) / float64(max(1, len(levels)-1))}
	}
	return levels, nil
}

// rangeLevels also returns the default, spelled as the levels are.
func rangeLevels(spec v1alpha1.Knob) (levels []Level, plainDefault v1alpha1.Text, err error) {
	r, err := parseRange(spec)
	if err != nil {
		return nil, "", err
	}
	numbers := r.spread()
	if spec.Default != "" {
		n, err := number(spec.Default)
		if err != nil {
			return nil, "", fmt.Errorf("default: %w", err)
		}
		if plainDefault = v1alpha1.Text(n.String()); r.contains(n) {
			numbers = append(numbers, n)
		}
	}
	slices.SortFunc(numbers, decimal.Decimal.Cmp)
	for _, n := range slices.CompactFunc(numbers, decimal.Decimal.Equal) {
		levels = append(levels, Level{v1alpha1.Text(n.String()), r.position(n)})
	}
	return levels, plainDefault, nil
}

// numberRange is the grid low + k × step. Decimals keep 0.1 + 0.2 at 0.3, and 64-bit sysctls exact.
type numberRange struct {
	low, high, step decimal.Decimal
	log             bool
}

func parseRange(spec v1alpha1.Knob) (numberRange, error) {
	if spec.Min == "" || spec.Max == "" {
		return numberRange{}, errors.New("it needs values, or min and max")
	}
	low, lowErr := number(spec.Min)
	high, highErr := number(spec.Max)
	r := numberRange{low: low, high: high, step: decimal.New(1, 0), log: spec.Scale == v1alpha1.ScaleLog}
	var stepErr error
	if spec.Step != "" {
		r.step, stepErr = number(spec.Step)
	} else if usual, _ := number(cmp.Or(spec.Default, "0")); min(low.Exponent(), high.Exponent(), usual.Exponent()) < 0 {
		// A decimal point, even as in "1.0", asks for the numbers in between.
		r.step = decimal.New(1, min(low.Exponent(), high.Exponent(), 0)-2)
	}
	switch err := errors.Join(lowErr, highErr, stepErr); {
	case err != nil:
		return r, err
	case low.InexactFloat64() >= high.InexactFloat64():
		return r, errors.New("min must be below max")
	case !r.step.IsPositive():
		return r, errors.New("step must be above 0")
	case !r.log && spec.Scale != "" && spec.Scale != v1alpha1.ScaleLinear:
		return r, fmt.Errorf("the scale is Linear or Log, not %q", spec.Scale)
	case r.log && !low.IsPositive():
		return r, errors.New("a Log scale needs min above 0")
	}
	return r, nil
}

func number(text v1alpha1.Text) (decimal.Decimal, error) {
	n, err := decimal.NewFromString(string(text))
	if err != nil || len(text) > 40 || n.Exponent() < -40 || n.Exponent() > 40 {
		return decimal.Zero, fmt.Errorf("%.50q is not a decimal number of at most 40 digits", text)
	}
	return n, nil
}

func (r numberRange) contains(n decimal.Decimal) bool { return r.low.Cmp(n) <= 0 && n.Cmp(r.high) <= 0 }

func (r numberRange) scaled(n decimal.Decimal) float64 {
	if r.log {
		return math.Log(n.InexactFloat64())
	}
	return n.InexactFloat64()
}

func (r numberRange) position(n decimal.Decimal) float64 {
	return (r.scaled(n) - r.scaled(r.low)) / max(r.scaled(r.high)-r.scaled(r.low), math.SmallestNonzeroFloat64)
}

// spread returns the whole grid if it is short, and otherwise round numbers on it, even along the scale.
func (r numberRange) spread() []decimal.Decimal {
	last, _ := r.high.Sub(r.low).QuoRem(r.step, 0)
	at := func(k decimal.Decimal) decimal.Decimal {
		return r.low.Add(r.step.Mul(decimal.Max(decimal.Zero, decimal.Min(k, last))))
	}
	numbers := []decimal.Decimal{r.low, at(last)}
	for i := int64(1); i < maxLevels-1; i++ {
		k := decimal.NewFromInt(i)
		if last.GreaterThanOrEqual(decimal.NewFromInt(maxLevels)) {
			k = r.round(float64(i)/(maxLevels-1)).Sub(r.low).DivRound(r.step, 0)
		}
		numbers = append(numbers, at(k))
	}
	return numbers
}

// round returns a number near a position, with no more digits than tell it from its neighbours.
func (r numberRange) round(position float64) decimal.Decimal {
	width := r.scaled(r.high) - r.scaled(r.low)
	n, gap := r.scaled(r.low)+position*width, width/maxLevels
	if r.log {
		n = math.Exp(n)
		gap *= n
	}
	return decimal.NewFromFloat(n).Round(-int32(math.Floor(math.Log10(max(gap, 1e-40)))))
}
