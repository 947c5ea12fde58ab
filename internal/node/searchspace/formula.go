package searchspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Formula computes a number from a run's metrics and knobs. It is safe for concurrent use.
type Formula struct {
	// Metrics are the names that it reads, sorted.
	Metrics []string

	knobs      []Knob
	expression *expression
}

// NewFormula compiles a formula, and checks that the defaults do not keep it from giving a number.
func NewFormula(knobs []Knob, text string) (*Formula, error) {
	e, err := compile(text, knobs, cel.DoubleType)
	if err != nil {
		return nil, fmt.Errorf("formula %s: %w", quote(text), err)
	}
	f := &Formula{knobs: knobs, expression: e}
	for _, r := range e.references {
		if r.metric != "" {
			f.Metrics = append(f.Metrics, r.metric)
		}
	}
	slices.Sort(f.Metrics)
	if len(f.Metrics) == 0 {
		return nil, fmt.Errorf("formula %s: it reads no metric, such as metrics.throughput", quote(text))
	}
	// No two of these are equal or round, so a divisor of zero comes from the knobs.
	examples := map[string]float64{}
	for i, name := range f.Metrics {
		examples[name] = 1.2345678 + float64(i*i)
	}
	if _, err := f.Evaluate(nil, examples); errors.Is(err, errUnknown) || errors.Is(err, errDivision) {
		return nil, fmt.Errorf("the baseline would have no number: %w", err)
	}
	return f, nil
}

// Reads reports whether the formula depends on the knob with this index.
func (f *Formula) Reads(knob int) bool { return slices.Contains(f.expression.knobs, knob) }

// Evaluate takes the knobs that were not left at their defaults, and a value for each of Metrics.
func (f *Formula) Evaluate(settings v1alpha1.Settings, metrics map[string]float64) (float64, error) {
	levels := defaultLevels(f.knobs)
	for _, j := range f.expression.knobs {
		value, isSet := settings[f.knobs[j].Name]
		if !isSet {
			continue
		}
		level, found := f.knobs[j].Find(value)
		if !found {
			return 0, fmt.Errorf("%q is not one of the values of %s", value, f.knobs[j].Name)
		}
		levels[j] = level
	}
	result, err := f.expression.evaluate(levels, metrics)
	if err != nil {
		return 0, fmt.Errorf("formula %s: %w", quote(f.expression.text), err)
	}
	number, _ := result.(types.Double)
	return float64(number), nil
}
