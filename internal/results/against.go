package results

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/variant"
)

// earlierSuffix tells a variant of the earlier results from today's variant of the same name.
const earlierSuffix = " (earlier)"

// Against compares each variant with an earlier result: with the variant of the same name,
// or else with the baseline of the same scenario. A scenario or a result that only one
// side has gives comparisons without a result, which are marked as new or as gone.
func (d *Document) Against(earlier *Document) (*Document, error) {
	metrics := slices.Clone(d.Metrics)
	if metrics[0].Name == earlier.Metric.Name {
		metrics[0].Better = cmp.Or(metrics[0].Better, earlier.Metric.Better)
	}
	old := lo.GroupBy(New(earlier.Name, earlier.Runs, metrics).Results(), scenarioName)
	against := New(d.Name, d.Runs, d.Metrics)
	against.earlier = earlier
	today := lo.GroupBy(against.Results(), scenarioName)
	if !slices.ContainsFunc(against.Scenarios, func(s Scenario) bool { return old[s.Name] != nil }) {
		return nil, errors.New("the earlier result has no scenario in common with this one")
	}

	var gone []Scenario
	for _, name := range slices.Sorted(maps.Keys(lo.Assign(old, today))) {
		unmatched, err := compareResults(today[name], old[name])
		if err != nil {
			return nil, err
		}
		gone = append(gone, unmatched...)
	}
	for _, s := range gone {
		if s.isHeadline {
			against.Scenarios = append(against.Scenarios, s)
		} else {
			against.MoreResults = append(against.MoreResults, s)
		}
	}
	against.correctVerdicts()
	return against, nil
}

func scenarioName(s *Scenario) string { return s.Name }

// compareResults compares the results of one scenario, of which either list may be empty.
// It returns a Scenario without runs for each earlier result that has gone.
func compareResults(today, old []*Scenario) (gone []Scenario, err error) {
	if len(today) > 0 && len(old) > 0 {
		if err := today[0].checkComparable(old[0]); err != nil {
			return nil, err
		}
	}
	counterparts := matchResults(today, old)
	for _, s := range today {
		counterpart := counterparts[s]
		if counterpart == nil {
			s.markAsNew()
			continue
		}
		if err := s.checkComparable(counterpart); err != nil {
			return nil, err
		}
		s.compareWithEarlier(counterpart)
	}
	for _, s := range lo.Without(old, lo.Values(counterparts)...) {
		gone = append(gone, s.asGone(today))
	}
	return gone, nil
}

// matchResults finds the earlier result of the same name and labels for each of today's. Labels may
// differ where a metric has one result on each side. The headlines match if either has no name.
func matchResults(today, old []*Scenario) map[*Scenario]*Scenario {
	metricName := func(s *Scenario) string { return s.Metric }
	todayByName, oldByName := lo.GroupBy(today, metricName), lo.GroupBy(old, metricName)
	oldByID := lo.KeyBy(old, (*Scenario).ResultID)
	isUnnamed := func(s *Scenario) bool { return s.Metric == "" || s.Metric == UnnamedMetric }
	counterparts := map[*Scenario]*Scenario{}
	for _, s := range today {
		switch {
		case oldByID[s.ResultID()] != nil:
			counterparts[s] = oldByID[s.ResultID()]
		case len(todayByName[s.Metric]) == 1 && len(oldByName[s.Metric]) == 1:
			counterparts[s] = oldByName[s.Metric][0]
		case s.isHeadline && len(old) > 0 && (isUnnamed(s) || isUnnamed(old[0])):
			counterparts[s] = old[0]
		}
	}
	return counterparts
}

// markAsNew compares a result that the earlier side lacks with nothing. A variant that gave no value is not new.
func (s *Scenario) markAsNew() {
	s.compareWithEarlier(&Scenario{Variants: []Variant{{Name: "nothing", Key: variant.Key{{Value: "nothing"}}}}})
	for _, v := range s.Variants {
		v.Comparison.isNew = v.Runs > 0 || v.lacksResult()
	}
}

// asGone returns an earlier result as today's would show it: with today's variants, if there are any, and no runs.
func (s *Scenario) asGone(today []*Scenario) Scenario {
	gone := *s
	gone.Variants, gone.Nodes, gone.Search, gone.Tuning = nil, nil, nil, nil
	gone.isHeadline = s.isHeadline && len(today) == 0
	for _, v := range lo.FirstOr(today, s).Variants {
		gone.Variants = append(gone.Variants, Variant{Name: v.Name, Key: v.Key})
	}
	gone.compareWithEarlier(s)
	for _, v := range gone.Variants {
		v.Comparison.isGone = true
	}
	return gone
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
		ratio := s.unpairedRatio(&baseline, v, len(s.Variants))
		v.Comparison = s.newComparison(&baseline, v, ratio)
	}
	// Builds are added and removed all the time, so a variant that has gone does not fail a gate.
	var gone []string
	for _, v := range old.Variants {
		if !used[v.Name] {
			gone = append(gone, s.ShortName(&v))
		}
	}
	if len(gone) > 0 && s.isHeadline {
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
