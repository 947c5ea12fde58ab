package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/internal/results/variant"
)

// earlierSuffix tells a variant of the earlier results from today's variant of the same name.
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
	shareScenario := false
	for _, old := range earlier.Scenarios {
		if _, ok := against.scenario(old.Name); ok {
			shareScenario = true
		} else {
			against.Scenarios = append(against.Scenarios, old.withoutRuns())
		}
	}
	if !shareScenario {
		return nil, errors.New("the earlier result has no scenario in common with this one")
	}
	for i := range against.Scenarios {
		s := &against.Scenarios[i]
		old, ok := earlier.scenario(s.Name)
		if !ok {
			old.Variants = []Variant{{Name: "nothing", Key: variant.Key{{Value: "nothing"}}}}
		}
		if err := s.checkComparable(&old); err != nil {
			return nil, err
		}
		s.compareWithEarlier(&old)
	}
	return against, nil
}

func (s *Scenario) withoutRuns() Scenario {
	empty := Scenario{Name: s.Name, Key: s.Key, Metric: s.Metric, Unit: s.Unit, Better: s.Better}
	for _, v := range s.Variants {
		empty.Variants = append(empty.Variants, Variant{Name: v.Name, Key: v.Key})
	}
	return empty
}

func (s *Scenario) checkComparable(old *Scenario) error {
	if s.Metric == "" || old.Metric == "" {
		// A side without values gives comparisons without a result.
		return nil
	}
	if !s.measuresSameAs(old) {
		return fmt.Errorf("the earlier result measures %s in %q, and this one %s in %q: pick one with --metric",
			old.Metric, old.Unit, s.Metric, s.Unit)
	}
	if s.Better != old.Better {
		return fmt.Errorf("%s is better in the earlier result, and %s in this one: if lower is right, add --minimize",
			old.Better, s.Better)
	}
	return nil
}

// measuresSameAs lets a CSV file without a metric column match any metric, and any unit unless both sides name one.
func (s *Scenario) measuresSameAs(other *Scenario) bool {
	if s.Metric == UnnamedMetric || other.Metric == UnnamedMetric {
		return s.Unit == other.Unit || s.Unit == "" || other.Unit == ""
	}
	return s.Metric == other.Metric && s.Unit == other.Unit
}

func (s *Scenario) compareWithEarlier(old *Scenario) {
	used := map[string]bool{}
	for i := range s.Variants {
		v := &s.Variants[i]
		baseline := old.variantOrBaseline(v.Name)
		used[baseline.Name] = true
		baseline.Name += earlierSuffix
		baseline.earlier = true
		ratio := stats.Unpaired(Values(baseline.Points), Values(v.Points), len(s.Variants))
		v.Comparison = s.newComparison(&baseline, v, ratio)
	}
	// Builds are added and removed all the time, so a variant that has gone does not fail a gate.
	var gone []string
	for _, v := range old.Variants {
		if !used[v.Name] {
			gone = append(gone, s.ShortName(&v))
		}
	}
	if len(gone) > 0 {
		s.baseline().Comparison.warn("only the earlier result has %s", humanize.FirstFew(gone))
	}
}

// variantOrBaseline returns the variant of that name or, if there is none, the baseline.
func (s *Scenario) variantOrBaseline(name string) Variant {
	if i := slices.IndexFunc(s.Variants, func(v Variant) bool { return v.Name == name }); i >= 0 {
		return s.Variants[i]
	}
	return *s.baseline()
}
