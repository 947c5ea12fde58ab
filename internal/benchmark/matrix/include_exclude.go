package matrix

import (
	"fmt"
	"maps"
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// entryValues puts an include or exclude entry in the order of the axes, with nil for each axis that it omits.
func entryValues(entry v1alpha1.Params, axes []*axis) ([]*Value, error) {
	values := make([]*Value, len(axes))
	for _, name := range slices.Sorted(maps.Keys(entry)) {
		i := indexOf(axes, name)
		if i < 0 {
			return nil, fmt.Errorf("%q is not in the matrix", name)
		}
		var err error
		if values[i], err = ParseValue(entry[name].Raw); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return values, nil
}

func includedPoints(entries []v1alpha1.Params, axes []*axis) ([][]*Value, error) {
	var points [][]*Value
	for n, entry := range entries {
		point, err := entryValues(entry, axes)
		if err != nil {
			return nil, fmt.Errorf("include[%d]: %w", n, err)
		}
		for i, a := range axes {
			if point[i] == nil {
				return nil, fmt.Errorf("include[%d] has no value for %s", n, a.name)
			}
			point[i] = a.intern(point[i])
		}
		points = append(points, point)
	}
	return points, nil
}

// exclusions returns a function that reports whether a point is excluded. An entry that can match nothing is an error.
func exclusions(entries []v1alpha1.Params, axes []*axis) (func(point []*Value) bool, error) {
	// A rule has, for each axis that its entry names, the values that it matches.
	type rule []map[*Value]bool
	var rules []rule
	for n, entry := range entries {
		patterns, err := entryValues(entry, axes)
		if err != nil {
			return nil, fmt.Errorf("exclude[%d]: %w", n, err)
		}
		r := make(rule, len(axes))
		for i, pattern := range patterns {
			if pattern == nil {
				continue
			}
			r[i] = map[*Value]bool{}
			for _, value := range axes[i].values {
				if covers(pattern, value) {
					r[i][value] = true
				}
			}
			if len(r[i]) == 0 {
				return nil, fmt.Errorf("exclude[%d]: %s has no value %s", n, axes[i].name, pattern.JSON)
			}
		}
		rules = append(rules, r)
	}
	return func(point []*Value) bool {
		return slices.ContainsFunc(rules, func(r rule) bool {
			for i, matched := range r {
				if matched != nil && !matched[point[i]] {
					return false
				}
			}
			return true
		})
	}, nil
}
