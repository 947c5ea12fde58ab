package searchspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func parseList(spec v1alpha1.Knob) (Knob, error) {
	if spec.Min != "" || spec.Max != "" || spec.Step != "" || spec.Scale != "" {
		return Knob{}, errors.New("values cannot be combined with min, max, step or scale")
	}
	if len(spec.Values) > maxValues {
		return Knob{}, fmt.Errorf("more than %d values are listed", maxValues)
	}
	spec, notation, err := bareList(spec)
	if err != nil {
		return Knob{}, err
	}
	for i, value := range spec.Values {
		if value == "" || slices.Contains(spec.Values[:i], value) {
			return Knob{}, fmt.Errorf("the value %q is empty or listed twice", value)
		}
	}
	k := Knob{notation: notation, dimension: notation.unit.dimension}
	values := spec.Values
	if sorted, dimension, ok := notation.sortByAmount(values); ok {
		k.Numeric = true
		k.dimension = dimension
		values = sorted
		// A default that is not listed takes its place among the values, if it has one.
		if sorted, dimension, ok := notation.sortByAmount(append(values, spec.Default)); ok {
			k.dimension = dimension
			values = sorted
		}
	}
	for i, value := range values {
		k.Levels = append(k.Levels, Level{Value: value, Position: float64(i) / float64(max(1, len(values)-1))})
	}
	k.setDefault(spec.Default)
	return k, nil
}

// sortByAmount is false unless the values are distinct amounts that can be compared with each other.
func (n notation) sortByAmount(values []v1alpha1.Text) ([]v1alpha1.Text, dimension, bool) {
	bases := map[v1alpha1.Text]decimal.Decimal{}
	seen := map[dimension]bool{n.unit.dimension: n.unit.dimension != dimensionless}
	for _, value := range values {
		a, err := parseAmount(value)
		if err != nil {
			return nil, dimensionless, false
		}
		bases[value], _ = n.baseOf(value)
		// Zero and the usual -1 mean the same in any unit.
		if a.hasUnit() || a.number.IsPositive() && n.unit.dimension == dimensionless {
			seen[a.unit.dimension] = true
		}
	}
	sorted := slices.SortedFunc(slices.Values(values), func(a, b v1alpha1.Text) int { return bases[a].Cmp(bases[b]) })
	for i := 1; i < len(sorted); i++ {
		// Such as the versions 1.1 and 1.10.
		if bases[sorted[i-1]].Equal(bases[sorted[i]]) {
			return nil, dimensionless, false
		}
	}
	switch {
	case seen[timeDimension]:
		return sorted, timeDimension, !seen[sizeDimension] && !seen[dimensionless]
	case seen[sizeDimension]:
		return sorted, sizeDimension, true
	}
	return sorted, dimensionless, true
}

// sameAs returns a test for the same amount in any spelling.
func (n notation) sameAs(value v1alpha1.Text) func(v1alpha1.Text) bool {
	wanted, isAmount := n.baseOf(value)
	return func(other v1alpha1.Text) bool {
		base, ok := n.baseOf(other)
		return isAmount && ok && base.Equal(wanted)
	}
}
