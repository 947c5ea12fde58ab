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
	text := fmt.Sprintf("%s, %s is better", s.ResultID(), s.Better)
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

// FullName is a variant's name with its scenario's, which a user's CSV file keeps apart.
func (s *Scenario) FullName(v *Variant) string {
	name := cmp.Or(v.Name, "default")
	if !v.Key.Includes(s.Key) {
		name += " at " + s.Name
	}
	return name
}

// describeFailure returns the cause of the newest failed run to append to a sentence, or "".
func (v *Variant) describeFailure() string {
	if v.lastFailure == nil {
		return ""
	}
	cause := strings.Join(lo.Compact([]string{v.lastFailure.Reason, v.lastFailure.Message}), ": ")
	if cause == "" {
		return ""
	}
	return fmt.Sprintf(" (%.200s)", cause)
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
func (d *Document) Uncertainties(s *Scenario) []string {
	return s.notes(func(c *Comparison) []string { return []string{d.Uncertainty(c)} })
}

// NotesOnRows lists the warnings of all rows, and the doubts about those that are shown.
// Each text comes once, after the results that it applies to.
func (d *Document) NotesOnRows(shown, all []Row) []string {
	var notes []note
	add := func(row Row, texts ...string) {
		for _, text := range texts {
			subject := row.Scenario.ResultID() + " of " + row.Scenario.FullName(row.Variant)
			notes = append(notes, note{subject: subject, text: text})
		}
	}
	for _, row := range shown {
		if c := row.Variant.Comparison; c != nil && (c.Low == nil || c.ratio.Differs()) {
			add(row, d.Uncertainty(c))
		}
	}
	compared := lo.Filter(all, func(row Row, _ int) bool {
		c := row.Variant.Comparison
		return c != nil && !c.isNew && !c.isGone
	})
	warningsOf := func(row Row, _ int) []string { return row.Variant.Comparison.Warnings }
	onEveryRow := lo.Intersect(lo.Map(compared, warningsOf)...)
	for i, row := range compared {
		add(row, lo.Without(warningsOf(row, i), onEveryRow...)...)
	}
	return append(joinNotes(notes), onEveryRow...)
}

type note struct{ subject, text string }

// joinNotes gives each text once, after the subjects that it applies to. It leaves out the empty text.
func joinNotes(all []note) []string {
	var notes []string
	for _, same := range lo.PartitionBy(all, func(n note) string { return n.text }) {
		if same[0].text != "" {
			subjects := Distinct(same, func(n note) string { return n.subject })
			notes = append(notes, humanize.FirstFew(subjects)+": "+same[0].text)
		}
	}
	return notes
}

func (s *Scenario) notes(textsOf func(*Comparison) []string) []string {
	var all []note
	for _, v := range s.Variants {
		if v.Comparison == nil {
			continue
		}
		for _, text := range textsOf(v.Comparison) {
			all = append(all, note{subject: s.ShortName(&v), text: text})
		}
	}
	return joinNotes(all)
}

// DescribePair says what is compared with what, without the scenario's values.
func (c *Comparison) DescribePair() string { return c.shortVariant + " against " + c.shortBaseline }

// DescribeBaselineMedian writes the baseline's median, or "-".
func (c *Comparison) DescribeBaselineMedian() string { return c.baselineMedian }

// DescribeVerdict is the verdict or, for a result that only one side has, "new" or "gone".
func (c *Comparison) DescribeVerdict() string {
	switch {
	case c.isNew:
		return "new"
	case c.isGone:
		return "gone"
	}
	return string(c.Verdict)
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
	}
	return describeRatio(*c.Ratio, c.Low, c.High)
}

// Uncertainty says what an unclear verdict can and cannot tell. It is empty for any other verdict.
// Under a gate it gives no number of runs, because the gate gives its own.
func (d *Document) Uncertainty(c *Comparison) string {
	moreRuns := humanize.Count(c.MoreRuns, "more run")
	switch {
	case c.isNew:
		return "the baseline does not have this result, so it is not compared"
	case c.isGone:
		return "only the baseline has this result"
	case c.Verdict != Unclear || !c.HasResult():
		return ""
	case c.Resolution == nil && !c.ratio.Bounded() && d.Gated():
		return "too few runs"
	case c.ratio.FromZero && c.ratio.Bounded():
		return "the difference from zero is within the noise"
	case c.Resolution == nil:
		return "too few runs: needs at least " + moreRuns + " a side"
	case *c.Resolution == 0:
		return "the values are the same"
	}
	text := "a change under " + humanize.Percent(*c.Resolution) + " would not show"
	if c.ratio.Differs() {
		text = fmt.Sprintf("among %d results, such a change can be chance", c.results)
	}
	if c.MoreRuns > 0 && !d.Gated() {
		text += "; about " + moreRuns + " a side would settle it"
	}
	return text
}
