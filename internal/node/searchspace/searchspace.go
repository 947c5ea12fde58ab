// Package searchspace turns the description of a knob into the values to try, and decides
// whether a value, or a combination of values, is allowed. It is pure.
package searchspace

import (
	"errors"
	"fmt"
	"slices"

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
	// Numeric is true for a list of numbers, sizes or times. Its levels are sorted by amount.
	Numeric bool
	// Levels are in the order of their positions.
	Levels []Level
	// Default is the index of the level that leaves the knob alone.
	Default int
	// When is the condition under which the knob applies. It is empty if the knob always does.
	When string

	notation  notation
	dimension dimension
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
// Both are spelled as levels are.
func Allows(spec v1alpha1.Knob, value v1alpha1.Text) bool {
	if len(spec.Values) > 0 {
		spec, _, err := bareList(spec)
		return err == nil && slices.Contains(spec.Values, value)
	}
	spec, notation, err := bareRange(spec)
	if err != nil {
		return false
	}
	r, err := newRange(spec)
	if err != nil {
		return false
	}
	n, err := parseNumber(value)
	if err != nil {
		return false
	}
	// The kernel would read 010 as octal and 1e3 as 1.
	plain := n.String()+notation.suffix == string(value)
	return plain && r.contains(n)
}

func parse(spec v1alpha1.Knob) (Knob, error) {
	parseLevels := parseList
	if len(spec.Values) == 0 {
		parseLevels = parseRange
	}
	k, err := parseLevels(spec)
	k.Name = spec.Name
	k.When = spec.When
	return k, err
}

// Find returns the index of the level that has this value. A number may be spelled in any way.
func (k Knob) Find(value v1alpha1.Text) (level int, found bool) {
	level = slices.IndexFunc(k.Levels, func(l Level) bool { return l.Value == value })
	if level < 0 && k.isNumber() {
		isSame := k.notation.sameAs(value)
		level = slices.IndexFunc(k.Levels, func(l Level) bool { return isSame(l.Value) })
	}
	return level, level >= 0
}

// Defaults returns the default of each knob, spelled as its levels are. It is empty text where none is stated.
func Defaults(knobs []Knob) v1alpha1.Settings {
	defaults := v1alpha1.Settings{}
	for _, k := range knobs {
		defaults[k.Name] = k.Levels[k.Default].Value
	}
	return defaults
}

// setDefault adds a level for a default that is none of the others.
func (k *Knob) setDefault(value v1alpha1.Text) {
	k.Default = slices.IndexFunc(k.Levels, func(l Level) bool { return l.Value == value })
	if k.Default < 0 {
		k.Default = 0
		k.Levels = slices.Insert(k.Levels, 0, Level{Value: value, Position: NoPosition})
	}
}
