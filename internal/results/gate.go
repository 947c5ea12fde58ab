package results

import (
	"fmt"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// GateStatus is a gate's answer. Of several, the greatest counts.
type GateStatus int

// The answers.
const (
	// GatePassed means that every interval rules out a loss beyond the limit.
	GatePassed GateStatus = iota
	// GateUnclear means that such a loss is neither shown nor ruled out.
	GateUnclear
	// GateBroken means that a side has no number.
	GateBroken
	// GateWorse means that a variant is surely worse, by an estimate beyond the limit.
	GateWorse
)

// Gate decides whether any variant is worse than its baseline by more than the
// limit, which is 0.03 for 3 %. The reason is a sentence for people.
func (d *Document) Gate(limit float64) (status GateStatus, reason string) {
	comparisons := d.Comparisons()
	if len(comparisons) == 0 {
		return GateBroken, "there is nothing to compare: the gate needs two variants, or an earlier result"
	}
	var reasons [GateWorse + 1][]string
	for _, c := range comparisons {
		s, why := c.gate(limit)
		status, reasons[s] = max(status, s), append(reasons[s], why)
	}
	if status == GatePassed {
		return status, "no variant is worse by more than " + formatPercent(limit)
	}
	return status, Printable(someOf(reasons[status]))
}

func (c *Comparison) gate(limit float64) (GateStatus, string) {
	// A loss of exactly the limit passes, whatever rounding does to it.
	beyond := func(ratio float64) bool { return c.loss(ratio) > limit+1e-9 }
	switch {
	case c.Ratio == nil:
		return GateBroken, fmt.Sprintf("%s cannot be compared with %s, as a side has no result", c.Variant, c.Baseline)
	case c.Verdict == Worse && beyond(*c.Ratio):
		return GateWorse, fmt.Sprintf("%s is worse than %s by more than %s: %s", c.Variant, c.Baseline, formatPercent(limit), c.Change())
	case !beyond(c.ratio.Low) && !beyond(c.ratio.High):
		return GatePassed, ""
	}
	why := fmt.Sprintf("cannot tell whether %s is worse than %s by more than %s: %s", c.Variant, c.Baseline, formatPercent(limit), c.Change())
	if c.Resolution != nil {
		why += ", and a change under " + formatPercent(*c.Resolution) + " would not show"
	}
	// More runs either rule the loss out, or show that there is one.
	target := 1 - limit
	if c.better == v1alpha1.Lower {
		target = 1 + limit
	}
	if beyond(*c.Ratio) {
		target = 1
	}
	if more, ok := c.ratio.RunsFor(target); ok {
		why += " (try " + Count(more, "more run") + " a side)"
	}
	return GateUnclear, why
}
