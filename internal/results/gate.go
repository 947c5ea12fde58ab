package results

import (
	"cmp"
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
	// GateBroken means that a side has no number, or that a variant often gave none.
	GateBroken
	// GateWorse means that a variant is surely worse, by an estimate beyond the limit.
	GateWorse
)

// Gate decides whether any variant is worse than its baseline by more than the
// limit, which is 0.03 for 3 %. The reason is a sentence for people.
func (d *Document) Gate(limit float64) (status GateStatus, reason string) {
	if len(d.Comparisons()) == 0 {
		return GateBroken, "there is nothing to compare: the gate needs two variants, or an earlier result"
	}
	var reasons [GateWorse + 1][]string
	for _, s := range d.Scenarios {
		for _, v := range s.Variants {
			if v.Comparison != nil {
				answer, why := v.gate(limit)
				status, reasons[answer] = max(status, answer), append(reasons[answer], why)
			}
		}
	}
	if status == GatePassed {
		return status, "no variant is worse by more than " + formatPercent(limit)
	}
	return status, Printable(someOf(reasons[status]))
}

func (v *Variant) gate(limit float64) (GateStatus, string) {
	c, name := v.Comparison, v.Name
	if c.Scenario != "" && !hasParts(name, c.Scenario) {
		name += " at " + c.Scenario
	}
	worse := fmt.Sprintf("%s is worse than %s by more than %s: %s", name, c.Baseline, formatPercent(limit), c.Change())
	if c.ratio.FromZero {
		// Any share of zero is zero.
		limit = 0
	}
	// A loss of exactly the limit passes, whatever rounding does to it.
	beyond := func(ratio float64) bool { return c.loss(ratio) > limit+1e-9 }
	estimate := *cmp.Or(c.Ratio, &c.ratio.Estimate)
	switch {
	case !c.HasResult():
		return GateBroken, fmt.Sprintf("%s cannot be compared with %s, as a side has no result", name, c.Baseline)
	case c.Verdict == Worse && beyond(estimate):
		return GateWorse, worse
	case v.unreliable():
		return GateBroken, fmt.Sprintf("%s failed or gave no value in %d of %s", name, v.lost(), Count(v.lost()+v.Runs, "run"))
	case !beyond(c.ratio.Low) && !beyond(c.ratio.High):
		return GatePassed, ""
	}
	why := "cannot tell whether " + worse
	if c.Resolution != nil {
		why += ", and a change under " + formatPercent(*c.Resolution) + " would not show"
	}
	// More runs either rule the loss out, or show that there is one.
	target := 1 - limit
	if c.better == v1alpha1.Lower {
		target = 1 + limit
	}
	if beyond(estimate) {
		target = 1
	}
	if more, ok := c.ratio.RunsFor(target); ok {
		why += " (try " + Count(more, "more run") + " a side)"
	}
	return GateUnclear, why
}
