package earlier

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// FromResults takes the search of the one tuned scenario that has the given values, as in streams=4.
// It includes the closing runs of the candidate and of the baseline.
func FromResults(doc *results.Document, scenario string) (_ *v1alpha1.EarlierSearch, warnings []string, err error) {
	s, err := pickScenario(doc, scenario)
	if err != nil {
		return nil, nil, err
	}
	records := lo.Filter(doc.Runs, func(r results.RunRecord, _ int) bool { return r.Scenario == s.Name && counts(r) })
	defaults, unknown := defaultsOf(records)
	if len(unknown) > 0 {
		warnings = append(warnings, "the earlier search does not record the defaults of "+describe(unknown)+
			", so they are taken to be today's")
	}
	if len(records) > maxRuns {
		warnings = append(warnings, fmt.Sprintf("only the last %d of its %d runs are used", maxRuns, len(records)))
		records = records[len(records)-maxRuns:]
	}
	values := valuesByRun(s)
	search := &v1alpha1.EarlierSearch{Better: s.Better}
	if s.Metric != results.UnnamedMetric {
		search.Metric = s.ResultID()
	}
	for _, r := range records {
		run := v1alpha1.EarlierRun{Knobs: lo.Assign(defaults, r.Knobs), Node: r.NodeNames()}
		if value, measured := values[r.ID()]; measured {
			run.Value = &value
		}
		search.Runs = append(search.Runs, run)
	}
	if !slices.ContainsFunc(search.Runs, func(r v1alpha1.EarlierRun) bool { return r.Value != nil }) {
		return nil, nil, errors.New("no run of its search gave a number")
	}
	return search, warnings, nil
}

func pickScenario(doc *results.Document, values string) (*results.Scenario, error) {
	tuned := lo.Filter(doc.Scenarios, func(s results.Scenario, _ int) bool { return s.Tuning != nil })
	if len(tuned) == 0 {
		return nil, errors.New("it has no search: save one with `run --save`, `tune --save` or `results -o json`")
	}
	wanted := variant.Parse(values)
	matches := lo.Filter(tuned, func(s results.Scenario, _ int) bool { return s.Key.Includes(wanted) })
	if len(matches) == 1 {
		return &matches[0], nil
	}
	if tuned[0].Name == "" {
		return nil, errors.New("its search has no scenarios: leave out --start-scenario")
	}
	names := lo.Map(tuned, func(s results.Scenario, _ int) string { return s.Name })
	return nil, fmt.Errorf("pick one of its scenarios with --start-scenario: %.1000s",
		humanize.Printable(strings.Join(names, "; ")))
}

// counts reports whether a run has ended undisturbed, and its knobs are known. Those of other profiles are not.
func counts(r results.RunRecord) bool {
	ended := r.Outcome == v1alpha1.OutcomeSucceeded || r.Outcome == v1alpha1.OutcomeFailed
	isTuners := r.Purpose == v1alpha1.PurposeSearch || r.Purpose == v1alpha1.PurposeConfirm
	isBaseline := r.Purpose == v1alpha1.PurposeMeasure && r.Variant == r.Baseline
	return ended && !r.Superseded && (isTuners || isBaseline)
}

func valuesByRun(s *results.Scenario) map[results.RunID]float64 {
	points := slices.Clone(s.Search)
	for _, v := range s.Variants {
		points = append(points, v.Points...)
	}
	return lo.SliceToMap(points, func(p results.Point) (results.RunID, float64) { return p.Run.ID(), p.Value })
}

// defaultsOf returns the value of each knob in the runs that left it alone, and names the knobs for which the
// results cannot tell. A knob without a default is in neither. A value of the baseline's profile comes first.
func defaultsOf(records []results.RunRecord) (defaults v1alpha1.Settings, unknown []string) {
	defaults = v1alpha1.Settings{}
	changed := sets.New[string]()
	for _, r := range records {
		maps.Copy(defaults, r.KnobDefaults)
		changed.Insert(lo.Keys(r.Knobs)...)
	}
	for _, r := range records {
		for name, value := range r.Settings {
			if changed.Has(name) && !lo.HasKey(r.Knobs, name) {
				defaults[name] = value
			}
		}
	}
	unknown = sets.List(changed.Delete(lo.Keys(defaults)...))
	return lo.OmitByValues(defaults, []v1alpha1.Text{""}), unknown
}
