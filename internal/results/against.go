package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/quietbench/quietbench/internal/results/stats"
)

// earlierSuffix tells a variant of an earlier result from its namesake.
const earlierSuffix = " (earlier)"

// Against compares each variant with an earlier result: with the variant of
// the same name, or else with the baseline of the same scenario. A scenario
// that only one side has gives comparisons without a result.
func (d *Document) Against(earlier *Document) (*Document, error) {
	metric := d.Metric
	if metric.Name == earlier.Metric.Name {
		metric.Better = cmp.Or(metric.Better, earlier.Metric.Better)
	}
	earlier = New(earlier.Name, earlier.Runs, metric)
	against := New(d.Name, d.Runs, d.Metric)
	matched := false
	for _, old := range earlier.Scenarios {
		if _, ok := against.scenario(old.Name); ok {
			matched = true
		} else {
			against.Scenarios = append(against.Scenarios, old.withoutRuns())
		}
	}
	if !matched {
		return nil, errors.New("the earlier result has no scenario in common with this one")
	}
	for i := range against.Scenarios {
		s := &against.Scenarios[i]
		old, ok := earlier.scenario(s.Name)
		if !ok {
			old.Variants = []Variant{{Name: "nothing"}}
		}
		if err := s.checkComparable(&old); err != nil {
			return nil, err
		}
		s.compareUnpaired(&old)
	}
	return against, nil
}

func (d *Document) scenario(name string) (Scenario, bool) {
	if i := slices.IndexFunc(d.Scenarios, func(s Scenario) bool { return s.Name == name }); i >= 0 {
		return d.Scenarios[i], true
	}
	return Scenario{}, false
}

func (s *Scenario) withoutRuns() Scenario {
	empty := Scenario{Name: s.Name, Metric: s.Metric, Unit: s.Unit, Better: s.Better}
	for _, v := range s.Variants {
		empty.Variants = append(empty.Variants, Variant{Name: v.Name})
	}
	return empty
}

func (s *Scenario) checkComparable(old *Scenario) error {
	// A plain CSV fits any metric, and any unit unless it names one.
	named := s.Metric != csvMetric && old.Metric != csvMetric
	switch {
	case s.Metric == "" || old.Metric == "":
	case named && s.Metric != old.Metric, s.Unit != old.Unit && (named || s.Unit != "" && old.Unit != ""):
		return fmt.Errorf("the earlier result measures %s in %q, and this one %s in %q: pick one with --metric", old.Metric, old.Unit, s.Metric, s.Unit)
	case s.Better != old.Better:
		return fmt.Errorf("%s is better in the earlier result, and %s in this one: if lower is right, add --minimize", old.Better, s.Better)
	}
	return nil
}

func (s *Scenario) compareUnpaired(old *Scenario) {
	used := map[string]bool{}
	for i := range s.Variants {
		v := &s.Variants[i]
		baseline := old.Variants[max(0, slices.IndexFunc(old.Variants, func(e Variant) bool { return e.Name == v.Name }))]
		used[baseline.Name] = true
		baseline.Name += earlierSuffix
		v.Comparison = s.newComparison(&baseline, v, stats.Unpaired(Values(baseline.Points), Values(v.Points), len(s.Variants)), false)
	}
	// Builds come and go, so this is no reason to fail a gate.
	var gone []string
	for _, v := range old.Variants {
		if !used[v.Name] {
			gone = append(gone, s.Short(v.Name))
		}
	}
	if len(gone) > 0 {
		s.Variants[0].Comparison.warn("only the earlier result has " + someOf(gone))
	}
}
