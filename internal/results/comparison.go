package results

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quietbench/quietbench/internal/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Verdict says on which side of 1 a ratio's interval lies.
type Verdict string

// The verdicts.
const (
	Better  Verdict = "better"
	Worse   Verdict = "worse"
	Unclear Verdict = "unclear"
)

// Comparison is a variant's value divided by its baseline's.
type Comparison struct {
	Scenario string `json:"scenario,omitempty"`
	Variant  string `json:"variant"`
	Baseline string `json:"baseline"`
	// Ratio is nil if a side has no value. Low and High are nil if the runs are too few.
	Ratio   *float64 `json:"ratio"`
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	Verdict Verdict  `json:"verdict"`
	// Runs counts the pairs or, if Paired is false, the smaller side's runs.
	Runs   int  `json:"runs"`
	Paired bool `json:"paired"`
	// Resolution is the smallest relative change that the runs could have shown.
	Resolution *float64 `json:"resolution,omitempty"`
	// MoreRuns forecasts how many more runs a side would settle an unclear verdict.
	// It is 0 if no practical number would.
	MoreRuns int `json:"moreRuns,omitempty"`
	// Warnings say what was left out, and what else differs between the sides.
	Warnings []string `json:"warnings,omitempty"`

	ratio  stats.Ratio
	better v1alpha1.Direction
}

// Comparisons lists those of all scenarios.
func (d *Document) Comparisons() []*Comparison {
	all := []*Comparison{}
	for _, s := range d.Scenarios {
		for _, v := range s.Variants {
			if v.Comparison != nil {
				all = append(all, v.Comparison)
			}
		}
	}
	return all
}

// pairing is what two runs must share to be paired.
type pairing struct {
	hold  string
	block int32
}

// noBlock is the block of a CSV row that names none.
const noBlock = -1

func byPairing(points []Point) map[pairing][]float64 {
	values := map[pairing][]float64{}
	for _, p := range points {
		if p.Run.Block != noBlock {
			key := pairing{p.Run.Hold.ID, p.Run.Block}
			values[key] = append(values[key], p.Value)
		}
	}
	return values
}

func (s *Scenario) comparePaired(baseline, v *Variant) *Comparison {
	contenders := len(s.Variants) - 1
	ours, theirs := byPairing(v.Points), byPairing(baseline.Points)
	var pairs []stats.Pair
	used := 0
	for key, values := range ours {
		if others, ok := theirs[key]; ok {
			pairs = append(pairs, stats.Pair{Baseline: stats.Median(others).Median, Value: stats.Median(values).Median})
			used += len(values) + len(others)
		}
	}
	if len(pairs) == 0 {
		ratio := stats.Unpaired(Values(baseline.Points), Values(v.Points), contenders)
		if len(ours)+len(theirs) == 0 || ratio.N == 0 {
			return s.newComparison(baseline, v, ratio, false)
		}
		// The difference may be that of the blocks' nodes.
		c := s.newComparison(baseline, v, stats.Paired(nil, contenders), true)
		c.Ratio = finite(ratio.Estimate)
		c.warn("no block has runs of both sides, so there is no interval")
		return c
	}
	c := s.newComparison(baseline, v, stats.Paired(pairs, contenders), true)
	if unpaired := v.Runs + baseline.Runs - used; unpaired > 0 {
		c.warn("left out as unpaired: " + Count(unpaired, "run") + " with no run of the other side in the same block")
	}
	if used > 2*len(pairs) {
		c.warn("a block has several runs of one side, and their median is used")
	}
	return c
}

func (s *Scenario) newComparison(baseline, v *Variant, ratio stats.Ratio, paired bool) *Comparison {
	c := &Comparison{
		Scenario: s.Name, Variant: v.Name, Baseline: baseline.Name, Verdict: Unclear, Runs: ratio.N, Paired: paired,
		Ratio: finite(ratio.Estimate), Low: finite(ratio.Low), High: finite(ratio.High), Resolution: finite(ratio.Resolution()),
		ratio: ratio, better: s.Better,
	}
	switch {
	case !ratio.Differs():
		c.MoreRuns, _ = ratio.RunsFor(1)
	case c.loss(ratio.Estimate) > 0:
		c.Verdict = Worse
	default:
		c.Verdict = Better
	}
	if !paired && ratio.N > 0 {
		c.warn("the runs are not paired, so differences between nodes or days are part of the result")
	}
	if ratio.Linear {
		c.warn("some values are zero or negative, so the change is the difference relative to the baseline's mean size")
	}
	if ratio.Constant {
		c.warn("the runs show no spread: a change below the last digit of the values would not show")
	}
	c.warnLeftOut("the variant", v)
	c.warnLeftOut("the baseline", baseline)
	c.Warnings = append(c.Warnings, differences(baseline.Points, v.Points)...)
	return c
}

func (c *Comparison) warn(warning string) { c.Warnings = append(c.Warnings, warning) }

func (c *Comparison) warnLeftOut(side string, v *Variant) {
	if v.Failed > 0 {
		c.warn(fmt.Sprintf("%s of %s failed", Count(v.Failed, "run"), side))
	}
	if v.Missing > 0 {
		c.warn(fmt.Sprintf("the value is missing in %s of %s", Count(v.Missing, "run"), side))
	}
}

// loss is how much worse than the baseline a ratio is: 0.03 for 3 %.
func (c *Comparison) loss(ratio float64) float64 {
	if c.better == v1alpha1.Lower {
		return ratio - 1
	}
	return 1 - ratio
}

// Change writes the ratio and its interval, as in "-3.1% (-4.0% to -2.2%)".
func (c *Comparison) Change() string {
	switch {
	case c.Ratio == nil:
		return "no result"
	case c.Low == nil || c.High == nil:
		return FormatChange(*c.Ratio) + " (no interval)"
	}
	return fmt.Sprintf("%s (%s to %s)", FormatChange(*c.Ratio), FormatChange(*c.Low), FormatChange(*c.High))
}

// Doubt says what an unclear verdict can and cannot tell.
func (c *Comparison) Doubt() string {
	switch {
	case c.Verdict != Unclear || c.Ratio == nil:
		return ""
	case c.Resolution == nil:
		return "too few runs: needs at least " + Count(c.MoreRuns, "more run") + " a side"
	case *c.Resolution == 0:
		return "the values are the same"
	}
	doubt := "a change under " + formatPercent(*c.Resolution) + " would not show"
	if c.MoreRuns > 0 {
		doubt += "; about " + Count(c.MoreRuns, "more run") + " a side would settle it"
	}
	return doubt
}

// earlierSuffix tells a variant of an earlier result from its namesake.
const earlierSuffix = " (earlier)"

// Against compares each variant with an earlier result: with the variant of
// the same name, or else with the baseline of the same scenario.
func (d *Document) Against(earlier *Document) (*Document, error) {
	earlier = New(earlier.Name, earlier.Runs, d.Metric)
	against := New(d.Name, d.Runs, d.Metric)
	matched := false
	for i := range against.Scenarios {
		s := &against.Scenarios[i]
		old := Scenario{Variants: []Variant{{Name: "nothing"}}}
		if j := slices.IndexFunc(earlier.Scenarios, func(e Scenario) bool { return e.Name == s.Name }); j >= 0 {
			old, matched = earlier.Scenarios[j], true
		}
		// A plain CSV names no metric, and so fits any.
		if named := s.Metric != "" && old.Metric != "" && s.Metric != csvMetric && old.Metric != csvMetric; named && (old.Metric != s.Metric || old.Unit != s.Unit) {
			return nil, fmt.Errorf("the earlier result measures %s in %q, and this one %s in %q: pick one with --metric", old.Metric, old.Unit, s.Metric, s.Unit)
		}
		for j := range s.Variants {
			v := &s.Variants[j]
			baseline := old.Variants[max(0, slices.IndexFunc(old.Variants, func(e Variant) bool { return e.Name == v.Name }))]
			baseline.Name += earlierSuffix
			v.Comparison = s.newComparison(&baseline, v, stats.Unpaired(Values(baseline.Points), Values(v.Points), len(s.Variants)), false)
		}
	}
	if !matched {
		return nil, errors.New("the earlier result has no scenario in common with this one")
	}
	return against, nil
}
