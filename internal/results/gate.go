package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// GateStatus is a gate's answer. Of several answers, the greatest counts.
type GateStatus int

// The answers.
const (
	// GatePassed means that every interval rules out a loss beyond its limit, and every median keeps its own.
	GatePassed GateStatus = iota
	// GateUnclear means that such a loss is neither shown nor ruled out.
	GateUnclear
	// GateBroken means that something that was to be checked could not be.
	GateBroken
	// GateWorse means that a variant is worse by an estimate beyond the limit, or breaks an absolute limit.
	GateWorse
)

// String is the status in a word, for people.
func (s GateStatus) String() string {
	switch s {
	case GatePassed:
		return "passed"
	case GateUnclear:
		return "undecided"
	}
	return "failed"
}

// WithDefaultLimit gates each result that has no failIfWorse of its own at this loss: 0.03 for 3 %.
func (d *Document) WithDefaultLimit(loss float64) *Document {
	gated := *d
	gated.defaultLimit = &loss
	return &gated
}

// Gated reports whether any metric has a limit.
func (d *Document) Gated() bool {
	return d.defaultLimit != nil || slices.ContainsFunc(d.Metrics, hasLimits)
}

// lossLimit is nil if the result is not gated on its change.
func (d *Document) lossLimit(s *Scenario) *float64 { return cmp.Or(s.limits.loss, d.defaultLimit) }

func (d *Document) gates(s *Scenario) bool { return d.lossLimit(s) != nil || len(s.limits.bounds) > 0 }

// check is the gate's answer for one result of one variant.
type check struct {
	status GateStatus
	reason string
	// moreRuns forecasts how many would decide an unclear check. It is 0 if no practical number would.
	moreRuns int
}

func brokenCheck(format string, args ...any) *check {
	return &check{status: GateBroken, reason: fmt.Sprintf(format, args...)}
}

// Gate decides whether every variant keeps every limit, in every result. The reason is a sentence for people.
func (d *Document) Gate() (status GateStatus, reason string) {
	checks := d.checkCoverage()
	for _, row := range d.Rows() {
		if row.check != nil {
			checks = append(checks, row.check)
		}
	}
	fleet := d.Fleet()
	if fleet != nil {
		checks = append(checks, fleet.checks()...)
	}
	if len(checks) == 0 {
		return GateBroken, "there is nothing to compare: the gate needs two variants, or an earlier result"
	}
	status = slices.MaxFunc(checks, func(a, b *check) int { return cmp.Compare(a.status, b.status) }).status
	deciding := lo.Filter(checks, func(c *check, _ int) bool { return c.status == status })
	switch status {
	case GatePassed:
		reason = d.describePass(len(deciding), fleet)
	case GateUnclear:
		reason = listReasons(deciding) + adviseRuns(deciding)
	default:
		reason = listReasons(deciding)
	}
	if unchecked := d.describeUnchecked(); unchecked != "" {
		reason += "; " + unchecked
	}
	return status, humanize.Printable(reason)
}

func listReasons(checks []*check) string {
	return humanize.FirstFew(lo.Uniq(lo.Map(checks, func(c *check, _ int) string { return c.reason })))
}

// adviseRuns gives one figure: the runs that would decide all the checks.
func adviseRuns(unclear []*check) string {
	runs := lo.Map(unclear, func(c *check, _ int) int { return c.moreRuns })
	if slices.Min(runs) == 0 {
		return ""
	}
	return " (try " + humanize.Count(slices.Max(runs), "more run") + " a side)"
}

// describePass says what was checked. fleet may be nil.
func (d *Document) describePass(checks int, fleet *Fleet) string {
	var losses []string
	hasBounds := false
	for _, s := range d.Results() {
		if limit := d.lossLimit(s); limit != nil && s.HasComparisons() {
			losses = append(losses, humanize.Percent(*limit))
		}
		hasBounds = hasBounds || len(s.limits.bounds) > 0
	}
	var kept []string
	if limits := lo.Uniq(losses); len(limits) == 1 {
		kept = append(kept, "is worse by more than "+limits[0])
	} else if len(limits) > 1 {
		kept = append(kept, "is worse by more than the metric's limit ("+strings.Join(limits, ", ")+")")
	}
	switch {
	case fleet != nil && len(kept) == 0:
		return fleet.Summary()
	case fleet != nil:
		return "no variant " + kept[0] + "; " + fleet.Summary()
	case hasBounds:
		kept = append(kept, "breaks an absolute limit")
	}
	reason := "no variant " + strings.Join(kept, " or ")
	if len(d.MoreResults) > 0 {
		reason += ", in " + humanize.Count(checks, "result")
	}
	return reason
}

// check returns nil if the gate asks nothing of this result of this variant.
// In a fleet it checks only the change, since all else is asked of each node.
func (d *Document) check(s *Scenario, v *Variant, isFleet bool) *check {
	c := v.Comparison
	limit := d.lossLimit(s)
	isLone := !s.HasComparisons()
	checksBounds := len(s.limits.bounds) > 0 && (c != nil || isLone) && !isFleet
	checksLoss := limit != nil && c != nil && !c.isNew
	if isLone && s.limits.loss != nil && !isFleet {
		return brokenCheck("there is nothing to compare %s with: failIfWorse needs two variants, "+
			"or an earlier result", s.FullName(v))
	}
	if !checksBounds && !checksLoss {
		return nil
	}
	if breach := s.describeBreach(v); breach != "" && !isFleet {
		return &check{status: GateWorse, reason: breach}
	}
	answer := &check{status: GatePassed}
	if checksLoss {
		answer = d.checkLoss(s, v, *limit)
	}
	if answer.status >= GateBroken {
		return answer
	}
	return cmp.Or(d.checkRuns(s, v), answer)
}

// checkRuns returns nil if the variant's runs can be relied on.
func (d *Document) checkRuns(s *Scenario, v *Variant) *check {
	for _, side := range []*Variant{v, s.baseline()} {
		if side.OtherImage > 0 {
			return brokenCheck("the runs of %s used images with different digests, so a tag has moved or "+
				"the nodes differ: name the image by digest, or run again", s.FullName(side))
		}
		if column := splittingColumn(pooledPoints(side, s.baseline())); column != "" {
			return brokenCheck("%s", describeSplittingColumn(column))
		}
	}
	if v.unreliable() {
		return brokenCheck("%s failed or gave no value%s in %d of %s%s", s.FullName(v), d.inResult(s),
			v.lost(), humanize.Count(v.lost()+v.Runs, "run"), v.describeFailure())
	}
	if mismatch := describeUnitMismatch(s.limits.bounds, s.Metric, s.Unit); mismatch != "" {
		return brokenCheck("%s", mismatch)
	}
	return nil
}

// describeBreach is empty if the variant's median keeps all absolute limits that are in its unit.
func (s *Scenario) describeBreach(v *Variant) string {
	if v.Median == nil {
		return ""
	}
	breach := describeBreach(s.limits.bounds, *v.Median, s.Unit)
	if breach == "" {
		return ""
	}
	return fmt.Sprintf("the median %s of %s is %s", s.ResultID(), s.FullName(v), breach)
}

// checkLoss passes on the printed interval alone. That needs no correction for
// the number of results, since every one of them must rule the loss out.
func (d *Document) checkLoss(s *Scenario, v *Variant, limit float64) *check {
	c := v.Comparison
	isWorse := fmt.Sprintf("%s is worse than %s by more than %s%s: %s",
		s.FullName(v), c.Baseline, humanize.Percent(limit), d.inResult(s), c.Change())
	if c.ratio.FromZero {
		// Any percentage of a baseline of zero is zero.
		limit = 0
	}
	switch {
	case c.isGone:
		return brokenCheck("%s cannot be compared with %s, as it no longer has the result %s",
			s.FullName(v), c.Baseline, s.ResultID())
	case !c.HasResult():
		return brokenCheck("%s cannot be compared with %s, as a side has no result%s",
			s.FullName(v), c.Baseline, v.describeFailure())
	case c.isRenamed:
		return brokenCheck("%s cannot be compared with %s, as it ran another benchmark",
			s.FullName(v), c.Baseline)
	case c.Verdict == Worse && c.exceeds(c.estimate(), limit):
		return &check{status: GateWorse, reason: isWorse}
	case !c.exceeds(c.ratio.Low, limit) && !c.exceeds(c.ratio.High, limit):
		return &check{status: GatePassed}
	}
	unclear := &check{status: GateUnclear, reason: "cannot tell whether " + isWorse, moreRuns: c.runsToDecide(limit)}
	if c.Resolution != nil {
		unclear.reason += ", and a change under " + humanize.Percent(*c.Resolution) + " would not show"
	}
	if c.ratio.AtResolution {
		unclear.reason += ", because the values have too few digits"
	}
	return unclear
}

// inResult names the result, unless there is only one and it has no labels.
func (d *Document) inResult(s *Scenario) string {
	if len(d.MoreResults) == 0 && len(s.Labels) == 0 {
		return ""
	}
	return " in " + s.ResultID()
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
func (c *Comparison) runsToDecide(limit float64) int {
	var more int
	switch {
	case c.exceeds(c.estimate(), limit):
		more = c.MoreRuns
	case c.better == v1alpha1.Lower:
		more, _ = c.ratio.RunsFor(1 + limit)
	default:
		more, _ = c.ratio.RunsFor(1 - limit)
	}
	return more
}
