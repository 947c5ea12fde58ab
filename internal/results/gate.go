package results

import (
	"fmt"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// GateStatus is a gate's answer. Of several answers, the greatest counts.
type GateStatus int

// The answers.
const (
	// GatePassed means that every interval rules out a loss beyond the limit.
	GatePassed GateStatus = iota
	// GateUnclear means that such a loss is neither shown nor ruled out.
	GateUnclear
	// GateBroken means that a side has no number, or that a variant often gave none.
	GateBroken
	// GateWorse means that a variant's verdict is worse, and its estimated loss is beyond the limit.
	GateWorse
)

// Gate decides whether any variant is worse than its baseline by more than the
// limit, which is 0.03 for 3 %. The reason is a sentence for people.
func (d *Document) Gate(limit float64) (status GateStatus, reason string) {
	if len(d.Comparisons()) == 0 {
		return GateBroken, "there is nothing to compare: the gate needs two variants, or an earlier result"
	}
	reasons := map[GateStatus][]string{}
	for _, s := range d.Scenarios {
		for _, v := range s.Variants {
			if v.Comparison == nil {
				continue
			}
			answer, why := s.gate(&v, limit)
			status = max(status, answer)
			reasons[answer] = append(reasons[answer], why)
		}
	}
	if status == GatePassed {
		return status, "no variant is worse by more than " + humanize.Percent(limit)
	}
	return status, humanize.Printable(humanize.FirstFew(reasons[status]))
}

func (s *Scenario) gate(v *Variant, limit float64) (GateStatus, string) {
	c := v.Comparison
	name := v.Name
	if !v.Key.Includes(s.Key) {
		name += " at " + s.Name
	}
	isWorse := fmt.Sprintf("%s is worse than %s by more than %s: %s",
		name, c.Baseline, humanize.Percent(limit), c.Change())
	if c.ratio.FromZero {
		// Any percentage of a baseline of zero is zero.
		limit = 0
	}
	switch {
	case !c.HasResult():
		return GateBroken, fmt.Sprintf("%s cannot be compared with %s, as a side has no result", name, c.Baseline)
	case c.Verdict == Worse && c.exceeds(c.estimate(), limit):
		return GateWorse, isWorse
	case v.unreliable():
		allRuns := humanize.Count(v.lost()+v.Runs, "run")
		return GateBroken, fmt.Sprintf("%s failed or gave no value in %d of %s", name, v.lost(), allRuns)
	case !c.exceeds(c.ratio.Low, limit) && !c.exceeds(c.ratio.High, limit):
		return GatePassed, ""
	}
	why := "cannot tell whether " + isWorse
	if c.Resolution != nil {
		why += ", and a change under " + humanize.Percent(*c.Resolution) + " would not show"
	}
	if more, ok := c.runsToDecide(limit); ok {
		why += " (try " + humanize.Count(more, "more run") + " a side)"
	}
	return GateUnclear, why
}

// estimate is the ratio that is shown or, for a change from zero, a stand-in on the right side of 1.
func (c *Comparison) estimate() float64 {
	if c.Ratio != nil {
		return *c.Ratio
	}
	return c.ratio.Estimate
}

// exceeds reports whether a ratio is a loss beyond the limit. A loss of exactly the limit is not.
func (c *Comparison) exceeds(ratio, limit float64) bool {
	const roundoff = 1e-9
	return c.loss(ratio) > limit+roundoff
}

// runsToDecide forecasts how many more runs would either show a loss or rule out one beyond the limit.
func (c *Comparison) runsToDecide(limit float64) (more int, ok bool) {
	switch {
	case c.exceeds(c.estimate(), limit):
		return c.ratio.RunsFor(1)
	case c.better == v1alpha1.Lower:
		return c.ratio.RunsFor(1 + limit)
	}
	return c.ratio.RunsFor(1 - limit)
}
