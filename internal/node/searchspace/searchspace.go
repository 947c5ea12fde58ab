// Package searchspace turns the description of a knob into the values to try, and
// decides whether a value is allowed. It is pure.
package searchspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// MaxKnobs bounds one search.
	MaxKnobs = 40
	// maxLevels bounds the values tried of a long range: no benchmark resolves steps below 1 % of it.
	maxLevels = 129
	maxValues = 256
)

// Level is one value to try.
type Level struct {
	// Value is empty for a default that is not stated.
	Value v1alpha1.Text
	// Position runs from 0 to 1 along the knob's scale or list. It is NoPosition
	// for a default that is not stated, or not in the range.
	Position float64
}

// NoPosition is the position of a level that is not on the knob's scale or list.
const NoPosition = -1

// Knob is a validated knob.
type Knob struct {
	Name string
	// Ordered is true for a range, where near values are likely to act alike.
	Ordered bool
	// Levels are in the order of their positions.
	Levels []Level
	// Default is the index of the level that leaves the knob alone.
	Default int
}

// Parse validates the knobs of one search.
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
			err = errors.New("the name is missing")
		case slices.ContainsFunc(specs[:i], func(k v1alpha1.Knob) bool { return k.Name == spec.Name }):
			err = errors.New("the knob is listed twice")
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
	r, err := parseRange(spec)
	if err != nil {
		return false
	}
	n, err := parseNumber(value)
	if err != nil {
		return false
	}
	// The kernel would read 010 as octal and 1e3 as 1.
	plain := n.String() == string(value)
	return plain && r.contains(n)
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
		k.Default = 0
		k.Levels = slices.Insert(k.Levels, 0, Level{Value: spec.Default, Position: NoPosition})
	}
	return k, nil
}

func listLevels(spec v1alpha1.Knob) ([]Level, error) {
	if spec.Min != "" || spec.Max != "" || spec.Step != "" || spec.Scale != "" {
		return nil, errors.New("values cannot be combined with min, max, step or scale")
	}
	if len(spec.Values) > maxValues {
		return nil, fmt.Errorf("more than %d values are listed", maxValues)
	}
	levels := make([]Level, len(spec.Values))
	for i, value := range spec.Values {
		if value == "" || slices.Contains(spec.Values[:i], value) {
			return nil, fmt.Errorf("the value %q is empty or listed twice", value)
		}
		levels[i] = Level{Value: value, Position: float64(i) / float64(max(1, len(levels)-1))}
	}
	return levels, nil
}

// rangeLevels returns the levels of a range, and its default, spelled as the levels are.
func rangeLevels(spec v1alpha1.Knob) (levels []Level, plainDefault v1alpha1.Text, err error) {
	r, err := parseRange(spec)
	if err != nil {
		return nil, "", err
	}
	numbers := r.candidates()
	if spec.Default != "" {
		n, err := parseNumber(spec.Default)
		if err != nil {
			return nil, "", fmt.Errorf("default: %w", err)
		}
		plainDefault = v1alpha1.Text(n.String())
		if r.contains(n) {
			numbers = append(numbers, n)
		}
	}
	slices.SortFunc(numbers, decimal.Decimal.Cmp)
	for _, n := range slices.CompactFunc(numbers, decimal.Decimal.Equal) {
		levels = append(levels, Level{Value: v1alpha1.Text(n.String()), Position: r.position(n)})
	}
	return levels, plainDefault, nil
}
