package results

import (
	"fmt"
	"slices"

	"github.com/quietbench/quietbench/internal/results/stats"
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
	// Ratio is nil if a side has no value, or the baseline is zero and the variant
	// is not. Low and High are also nil if the runs are too few.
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

// HasResult reports whether both sides gave values to compare.
func (c *Comparison) HasResult() bool { return c.Ratio != nil || c.ratio.FromZero }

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
	hold, blockName string
	block           int32
}

func (r *Run) pairing() pairing { return pairing{r.Hold.ID, r.BlockName, r.Block} }

// noBlock is the block of a CSV row that names none.
const noBlock = -1

func byPairing(points []Point) map[pairing][]float64 {
	values := map[pairing][]float64{}
	for _, p := range points {
		if p.Run.Block != noBlock {
			key := p.Run.pairing()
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
		if !ratio.FromZero {
			c.Ratio = finite(ratio.Estimate)
		}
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
	if ratio.FromZero {
		c.Ratio, c.Low, c.High, c.Resolution = nil, nil, nil, nil
		c.warn("the baseline is zero, so the change is no percentage and the verdict is that of the difference")
	} else if ratio.Linear {
		c.warn("some values are zero or negative, so the change is the difference relative to the baseline's mean size")
	}
	if ratio.Constant {
		c.warn("the runs show no spread: a change below the last digit of the values would not show")
	}
	c.warnUnlike(slices.Concat(baseline.metrics, v.metrics))
	c.warnLeftOut("the variant", v)
	c.warnLeftOut("the baseline", baseline)
	c.Warnings = append(c.Warnings, differences(baseline.Points, v.Points)...)
	return c
}

func (c *Comparison) warn(warning string) { c.Warnings = append(c.Warnings, warning) }

// warnUnlike only warns of labels that differ, as they may be what is compared: two commands, or two block sizes.
func (c *Comparison) warnUnlike(metrics []v1alpha1.Metric) {
	if i := slices.IndexFunc(metrics, func(m v1alpha1.Metric) bool { return m.Better != c.better }); i >= 0 {
		c.warn(fmt.Sprintf("%s is taken to be better, though some runs say %s", c.better, metrics[i].Better))
	}
	// A plain CSV's values fit any metric.
	if ids := slices.DeleteFunc(Distinct(metrics, MetricID), func(id string) bool { return id == csvMetric }); len(ids) > 1 {
		c.warn("the runs measure different things (" + someOf(ids) + "): --metric picks one")
	}
}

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
	case c.ratio.FromZero && c.ratio.Estimate < 1:
		return "down from zero"
	case c.ratio.FromZero:
		return "up from zero"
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
	case c.Verdict != Unclear || !c.HasResult():
		return ""
	case c.ratio.FromZero && c.ratio.Bounded():
		return "the difference from zero is within the noise"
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
