package results

import (
	"fmt"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// AsChange returns the comparison as a Benchmark's status holds it.
func (c *Comparison) AsChange() v1alpha1.Change {
	change := v1alpha1.Change{
		Scenario: c.Scenario, Metric: c.Metric, Ratio: c.Ratio, Low: c.Low, High: c.High, Verdict: string(c.Verdict),
	}
	if len(c.Labels) > 0 {
		change.Labels = c.Labels
	}
	return change
}

// ChangeOf judges a ratio of this result whose interval needs no further correction.
func (s *Scenario) ChangeOf(ratio stats.Ratio) v1alpha1.Change {
	c := &Comparison{Scenario: s.Name, Metric: s.Metric, Labels: s.Labels, ratio: ratio, better: s.Better}
	if !ratio.Linear {
		c.Ratio, c.Low, c.High = finite(ratio.Estimate), finite(ratio.Low), finite(ratio.High)
	}
	c.decide(1)
	return c.AsChange()
}

// ChangeID names the result that has changed, as in time{benchmark=Encode}.
func ChangeID(change v1alpha1.Change) string {
	return MetricID(v1alpha1.Metric{Name: change.Metric, Labels: change.Labels})
}

// DescribeResult is ChangeID with the scenario.
func DescribeResult(change v1alpha1.Change) string {
	if change.Scenario == "" {
		return ChangeID(change)
	}
	return ChangeID(change) + " at " + change.Scenario
}

// DescribeChange writes the ratio and its interval, as Comparison.Change does.
func DescribeChange(change v1alpha1.Change) string {
	if change.Ratio == nil {
		return "no percentage, as some values are not above zero"
	}
	return describeRatio(*change.Ratio, change.Low, change.High)
}

// describeRatio writes a change and its interval, whose ends may be nil.
func describeRatio(ratio float64, low, high *float64) string {
	if low == nil || high == nil {
		return humanize.Change(ratio) + " (no interval)"
	}
	return fmt.Sprintf("%s (%s to %s)", humanize.Change(ratio), humanize.Change(*low), humanize.Change(*high))
}
