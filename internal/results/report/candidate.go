package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// maxKnobScenarios bounds the page: each knob's chart has every run of its search.
	maxKnobScenarios = 4
	// maxOpenKnobs is the number of charts that are not folded away.
	maxOpenKnobs = 6
)

// candidate is what one scenario's search found.
type candidate struct {
	Title, Metric, Message string
	// State is the badge's text, and Tone its class.
	State, Tone string
	Knobs       []knobRow
	// HasEffects is false if the results have no estimates, as those of older releases do not.
	HasEffects bool
	Changes    axis
	Zero       float64
	Limits     []results.LimitCheck
	// Charts and Folded have the search's runs by each knob. Undrawn is set if there is no room for them.
	Charts, Folded []chart
	Undrawn        bool
}

type knobRow struct {
	Name, Value, Role string
	// The rest is empty without an estimate.
	Change, Range string
	Interval      *interval
}

func candidates(doc *results.Document) []candidate {
	var all []candidate
	for _, s := range doc.Scenarios {
		if s.Tuning == nil {
			continue
		}
		c := newCandidate(s)
		c.Undrawn = len(all) >= maxKnobScenarios
		if !c.Undrawn {
			charts := knobCharts(doc, s)
			c.Charts = lo.Slice(charts, 0, maxOpenKnobs)
			c.Folded = lo.Drop(charts, maxOpenKnobs)
		}
		all = append(all, c)
	}
	return all
}

func newCandidate(s results.Scenario) candidate {
	t := s.Tuning
	c := candidate{
		Title:      cmp.Or(s.Name, "Candidate"),
		Metric:     s.DescribeMetric(),
		Message:    t.Message,
		HasEffects: len(t.Effects) > 0,
		Changes:    estimateAxis(lo.Map(t.Effects, estimateOfEffect)).fitted(quarterWidth),
		Limits:     t.LimitChecks(),
	}
	c.Zero = c.Changes.at(0)
	c.State, c.Tone = stateOf(t)
	for _, name := range knobsInOrder(t) {
		c.Knobs = append(c.Knobs, newKnobRow(t, name, c.Changes))
	}
	return c
}

func stateOf(t *results.Tuning) (state, tone string) {
	switch {
	case t.Improved:
		return "improved", "better"
	case t.Promising:
		return "not proven", "flagged"
	}
	return "not improved", "unclear"
}

func estimateOfEffect(e v1alpha1.KnobEffect, _ int) estimate {
	return estimate{ratio: e.Ratio, low: &e.Low, high: &e.High}
}

// knobsInOrder has the knobs that matter, then the candidate's others, and then those that it leaves alone.
func knobsInOrder(t *results.Tuning) []string {
	estimated := lo.Map(t.Effects, func(e v1alpha1.KnobEffect, _ int) string { return e.Knob })
	changed := lo.Filter(estimated, func(name string, _ int) bool { return lo.HasKey(t.Best, name) })
	return lo.Uniq(slices.Concat(t.Matter, changed, slices.Sorted(maps.Keys(t.Best)), estimated))
}

func newKnobRow(t *results.Tuning, name string, changes axis) knobRow {
	row := knobRow{Name: name, Value: string(t.Best[name]), Role: roleOf(t, name)}
	effect, isEstimated := lo.Find(t.Effects, func(e v1alpha1.KnobEffect) bool { return e.Knob == name })
	if isEstimated {
		row.Value = string(effect.Value)
		row.Change = humanize.Change(effect.Ratio)
		row.Range = humanize.Change(effect.Low) + " to " + humanize.Change(effect.High)
		row.Interval = estimateOfEffect(effect, 0).on(changes)
	}
	return row
}

func roleOf(t *results.Tuning, knob string) string {
	switch {
	case slices.Contains(t.Matter, knob):
		return "matters"
	case lo.HasKey(t.Best, knob):
		return "may help"
	}
	return "left at its default"
}
