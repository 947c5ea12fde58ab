package searchspace

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// maxConstraints is the sum of the schema's bounds for a SearchSpace and for a Benchmark.
	maxConstraints = 32
	// attemptsToFindSettings bounds the look for settings that the rules allow.
	attemptsToFindSettings = 4000
)

// Rules say which knobs apply, and which combinations may be tried. They are safe for concurrent use.
type Rules struct {
	knobs []Knob
	// conditions come after those of all the knobs that they read.
	conditions  []condition
	constraints []*expression
}

// condition is a knob's when.
type condition struct {
	knob int
	when *expression
}

// NewRules compiles the constraints and the knobs' conditions. It also checks that
// they allow the defaults, and something else.
func NewRules(knobs []Knob, constraints []string) (*Rules, error) {
	if len(constraints) > maxConstraints {
		return nil, fmt.Errorf("a search takes at most %d constraints, not %d", maxConstraints, len(constraints))
	}
	r := &Rules{knobs: knobs}
	var errs []error
	conditions := make([]*expression, len(knobs))
	for j, k := range knobs {
		if k.When == "" {
			continue
		}
		var err error
		if conditions[j], err = compile(k.When, knobs, cel.BoolType); err != nil {
			errs = append(errs, fmt.Errorf("knob %q: when %s: %w", k.Name, quote(k.When), err))
		}
	}
	for _, text := range constraints {
		constraint, err := compile(text, knobs, cel.BoolType)
		if err != nil {
			errs = append(errs, fmt.Errorf("constraint %s: %w", quote(text), err))
		}
		r.constraints = append(r.constraints, constraint)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	for j := range knobs {
		if err := r.addCondition(j, conditions, nil); err != nil {
			return nil, err
		}
	}
	if err := r.check(); err != nil {
		return nil, err
	}
	return r, nil
}

// quote shows an expression on one line, without escaping the quotes in it.
func quote(expression string) string {
	return fmt.Sprintf("%#.200q", strings.Join(strings.Fields(expression), " "))
}

// addCondition adds that of knob j, after those that it depends on. readers are the knobs that wait for it.
func (r *Rules) addCondition(j int, conditions []*expression, readers []string) error {
	added := slices.ContainsFunc(r.conditions, func(c condition) bool { return c.knob == j })
	if conditions[j] == nil || added {
		return nil
	}
	name := r.knobs[j].Name
	if start := slices.Index(readers, name); start >= 0 {
		return fmt.Errorf("the knobs' conditions form a cycle: %s reads %s", strings.Join(readers[start:], " reads "), name)
	}
	for _, read := range conditions[j].knobs {
		if err := r.addCondition(read, conditions, append(readers, name)); err != nil {
			return err
		}
	}
	r.conditions = append(r.conditions, condition{knob: j, when: conditions[j]})
	return nil
}

// Settle takes the index of a level for each knob. It returns the levels with each knob that does not apply at
// its default, and whether those keep all constraints. If all knobs apply, settled is the argument itself.
func (r *Rules) Settle(levels []int) (settled []int, allowed bool) {
	settled = levels
	for _, c := range r.conditions {
		defaultLevel := r.knobs[c.knob].Default
		if settled[c.knob] == defaultLevel {
			continue
		}
		if applies, _ := c.when.evaluate(settled, nil); applies != types.True {
			settled = slices.Clone(settled)
			settled[c.knob] = defaultLevel
		}
	}
	for _, constraint := range r.constraints {
		if holds, _ := r.holds(constraint, settled); !holds {
			return settled, false
		}
	}
	return settled, true
}

// holds is false for a constraint that cannot be evaluated. One that depends on
// an unknown value holds only while its knobs are all as the baseline has them.
func (r *Rules) holds(constraint *expression, levels []int) (bool, error) {
	value, err := constraint.evaluate(levels, nil)
	if errors.Is(err, errUnknown) {
		isSet := func(j int) bool { return levels[j] != r.knobs[j].Default }
		return !slices.ContainsFunc(constraint.knobs, isSet), nil
	}
	return value == types.True, err
}

func (r *Rules) check() error {
	if len(r.constraints) == 0 && len(r.conditions) == 0 {
		return nil
	}
	defaults := defaultLevels(r.knobs)
	for _, constraint := range r.constraints {
		holds, err := r.holds(constraint, defaults)
		if err != nil {
			return fmt.Errorf("constraint %s: with the defaults, %w", quote(constraint.text), err)
		}
		if !holds {
			return fmt.Errorf("constraint %s: the defaults break it, and the baseline must run with them: "+
				"change the constraint or the defaults", quote(constraint.text))
		}
	}
	if !r.allowsAnyChange(defaults) {
		return fmt.Errorf("the constraints and conditions leave nothing to try: of %d random settings, "+
			"they allow none but the defaults", attemptsToFindSettings)
	}
	return nil
}

// allowsAnyChange tries changes of few knobs and of many.
func (r *Rules) allowsAnyChange(defaults []int) bool {
	rng := rand.New(rand.NewPCG(0, 0))
	for attempt := range attemptsToFindSettings {
		levels := slices.Clone(defaults)
		changes := min(len(levels), []int{1, 2, 3, MaxKnobs}[attempt%4])
		for _, j := range rng.Perm(len(levels))[:changes] {
			levels[j] = rng.IntN(len(r.knobs[j].Levels))
		}
		if settled, allowed := r.Settle(levels); allowed && !slices.Equal(settled, defaults) {
			return true
		}
	}
	return false
}

// Extremes returns allowed settings with each knob as near to its first level, and to its last, as the rules
// let it be. A knob is left at its default only if they allow nothing else.
func (r *Rules) Extremes() (first, last v1alpha1.Settings) {
	return r.extreme(slices.All), r.extreme(slices.Backward)
}

func (r *Rules) extreme(inOrder func([]Level) iter.Seq2[int, Level]) v1alpha1.Settings {
	settings := v1alpha1.Settings{}
	levels := defaultLevels(r.knobs)
	// A knob with a condition comes after those that it reads.
	var order []int
	for j, k := range r.knobs {
		if k.When == "" {
			order = append(order, j)
		}
	}
	for _, c := range r.conditions {
		order = append(order, c.knob)
	}
	for _, j := range order {
		k := r.knobs[j]
		for i, level := range inOrder(k.Levels) {
			changed := slices.Clone(levels)
			changed[j] = i
			settled, allowed := r.Settle(changed)
			if allowed && i != k.Default && slices.Equal(settled, changed) {
				levels = changed
				settings[k.Name] = level.Value
				break
			}
		}
	}
	return settings
}

func defaultLevels(knobs []Knob) []int {
	levels := make([]int, len(knobs))
	for j, k := range knobs {
		levels[j] = k.Default
	}
	return levels
}
