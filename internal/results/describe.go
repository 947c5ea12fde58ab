package results

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

// This file has the phrases that the table, the Markdown and the HTML report share.

// DescribeMetric says what the scenario's values are.
func (s *Scenario) DescribeMetric() string {
	if s.Metric == "" {
		return "no results"
	}
	text := fmt.Sprintf("%s, %s is better", s.Metric, s.Better)
	if points := s.baseline().Points; len(points) > 0 && points[0].Run.Parser == parse.None {
		text += " (how long the run took, as no tool's log was read)"
	}
	return text
}

// ShortName is a variant's name without the values that the whole scenario shares.
func (s *Scenario) ShortName(v *Variant) string {
	name := cmp.Or(v.Key.Minus(s.Key).String(), v.Key.String(), "default")
	if v.earlier {
		name += earlierSuffix
	}
	return name
}

// DescribeMedian writes a variant's median and its interval. Either is "-" if there is none.
func (s *Scenario) DescribeMedian(v Variant) (median, interval string) {
	if v.Median == nil {
		return "-", "-"
	}
	median = humanize.Value(*v.Median, s.Unit)
	if v.Low == nil || v.High == nil {
		return median, "-"
	}
	low, high := humanize.Value(*v.Low, s.Unit), humanize.Value(*v.High, s.Unit)
	// A unit that both ends share is written once.
	if digits, unit, ok := strings.Cut(low, " "); ok && strings.HasSuffix(high, " "+unit) {
		low = digits
	}
	return median, low + " to " + high
}

// Warnings lists the warnings of the scenario's comparisons.
func (s *Scenario) Warnings() []string {
	return s.notes(func(c *Comparison) []string { return c.Warnings })
}

// Uncertainties lists what each of the scenario's unclear verdicts can and cannot tell.
func (s *Scenario) Uncertainties() []string {
	return s.notes(func(c *Comparison) []string { return []string{c.Uncertainty()} })
}

// notes gives each text once, after the names of the variants that it applies to.
func (s *Scenario) notes(textsOf func(*Comparison) []string) []string {
	type note struct{ variant, text string }
	var all []note
	for _, v := range s.Variants {
		if v.Comparison == nil {
			continue
		}
		for _, text := range textsOf(v.Comparison) {
			if text != "" {
				all = append(all, note{variant: s.ShortName(&v), text: text})
			}
		}
	}
	var notes []string
	for _, same := range lo.PartitionBy(all, func(n note) string { return n.text }) {
		variants := Distinct(same, func(n note) string { return n.variant })
		notes = append(notes, humanize.FirstFew(variants)+": "+same[0].text)
	}
	return notes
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
		return humanize.Change(*c.Ratio) + " (no interval)"
	}
	return fmt.Sprintf("%s (%s to %s)", humanize.Change(*c.Ratio), humanize.Change(*c.Low), humanize.Change(*c.High))
}

// Uncertainty says what an unclear verdict can and cannot tell. It is empty for any other verdict.
func (c *Comparison) Uncertainty() string {
	moreRuns := humanize.Count(c.MoreRuns, "more run")
	switch {
	case c.Verdict != Unclear || !c.HasResult():
		return ""
	case c.ratio.FromZero && c.ratio.Bounded():
		return "the difference from zero is within the noise"
	case c.Resolution == nil:
		return "too few runs: needs at least " + moreRuns + " a side"
	case *c.Resolution == 0:
		return "the values are the same"
	}
	text := "a change under " + humanize.Percent(*c.Resolution) + " would not show"
	if c.MoreRuns > 0 {
		text += "; about " + moreRuns + " a side would settle it"
	}
	return text
}
