package results

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// minLikeNodes is the fewest whose median one odd node cannot move. A node counts as one of them.
	minLikeNodes = 3
	// minNodeRuns is the fewest on which a node passes the comparison with its like nodes.
	minNodeRuns = 3
)

// fleetColumn is a test, and what each node of its Benchmark gave in it.
type fleetColumn struct {
	test    FleetTest
	samples []*nodeSample
}

// newFleetColumn compares each node with its like nodes. resolution is the step of the measurement.
func newFleetColumn(test FleetTest, samples []*nodeSample, resolution float64) *fleetColumn {
	test.blameEnds(samples)
	measured := lo.Filter(samples, func(s *nodeSample, _ int) bool {
		return len(pointsOf(s.runs)) > 0 && !s.hasOnlyUnlikePartners
	})
	for _, like := range lo.PartitionBy(measured, func(s *nodeSample) string { return s.hardware }) {
		if len(like) < minLikeNodes {
			continue
		}
		values := lo.Map(like, func(s *nodeSample, _ int) []float64 { return Values(pointsOf(s.runs)) })
		for i, ratio := range stats.AgainstMedian(values) {
			ratio = ratio.NoFinerThan(resolution)
			like[i].comparison = &Comparison{
				Ratio:  finite(ratio.Estimate),
				Low:    finite(ratio.Low),
				High:   finite(ratio.High),
				ratio:  ratio,
				better: test.Better,
			}
		}
	}
	return &fleetColumn{test: test, samples: samples}
}

func (c *fleetColumn) countComparisons() int {
	return lo.CountBy(c.samples, func(s *nodeSample) bool { return s.comparison != nil })
}

// judge corrects the verdict for so many comparisons: those of all nodes in all tests.
func (t *FleetTest) judge(s *nodeSample, comparisons int) *NodeResult {
	result := &NodeResult{Test: t.Name, Median: medianOf(s.runs)}
	for _, r := range s.runs {
		switch {
		case r.hasValue:
			result.Runs++
		case r.Run.Outcome == v1alpha1.OutcomeFailed:
			result.Failed++
		case r.Run.Outcome == v1alpha1.OutcomeDisturbed:
			result.Disturbed++
		default:
			result.Missing++
		}
	}
	if c := s.comparison; c != nil {
		c.decide(comparisons)
		result.Ratio, result.Low, result.High = c.Ratio, c.Low, c.High
	}
	result.Verdict, result.Reason = t.decide(s, result)

	isBlamed := result.Verdict == NodeFail || result.Verdict == NodeError
	switch {
	case result.Verdict == NodeFail && s.isCleared:
		result.Verdict = NodeUnclear
		result.Reason += ", but it does well with some partners"
	case isBlamed && len(s.sharesBlameWith) > 0:
		result.Reason += ", and the fault may be with its partners, which did no better: " +
			humanize.FirstFew(s.sharesBlameWith)
	}
	return result
}

func (t *FleetTest) decide(s *nodeSample, counts *NodeResult) (NodeVerdict, string) {
	if reason := t.describeFault(s, counts); reason != "" {
		return NodeFail, reason
	}
	if reason := t.describeError(s, counts); reason != "" {
		return NodeError, reason
	}
	if reason := describeUnmeasured(s, counts); reason != "" {
		return NodeUnclear, reason
	}
	doubt := t.describeDoubt(s, counts)
	hasOnlyBounds := len(t.bounds) > 0 && !t.hasOwnMargin
	switch {
	case doubt == "":
		return NodePass, ""
	case hasOnlyBounds && !t.looksWorse(s):
		return NodePass, "only the absolute limits are checked: " + doubt
	}
	return NodeUnclear, doubt
}

// looksWorse reports whether the estimate is beyond the margin, whatever its interval.
func (t *FleetTest) looksWorse(s *nodeSample) bool {
	return s.comparison != nil && s.comparison.exceeds(s.comparison.estimate(), t.Margin)
}

// describeFault is empty unless the node breaks an absolute limit, or is shown to be worse than its like nodes.
func (t *FleetTest) describeFault(s *nodeSample, counts *NodeResult) string {
	if counts.Median == nil {
		return ""
	}
	if breach := t.describeBreach(*counts.Median); breach != "" {
		return "the median is " + breach
	}
	if c := s.comparison; t.looksWorse(s) && c.Verdict == Worse {
		return fmt.Sprintf("worse than its like nodes by more than %s: %s", humanize.Percent(t.Margin), c.Change())
	}
	return ""
}

func (t *FleetTest) describeBreach(value float64) string {
	return describeBreach(t.bounds, value, t.Unit)
}

// describeError is empty if the node's values can be checked and relied on.
func (t *FleetTest) describeError(s *nodeSample, counts *NodeResult) string {
	if slices.ContainsFunc(s.runs, func(r nodeRun) bool { return r.hasOtherImage }) {
		return "its images have other digests than those of the newest run: name the image by digest, or run again"
	}
	tally := Variant{Runs: counts.Runs, Failed: counts.Failed, Missing: counts.Missing}
	for _, r := range s.runs {
		if r.Run.Outcome == v1alpha1.OutcomeFailed {
			tally.lastFailure = r.Run
		}
	}
	if tally.lost() > 0 && tally.unreliable() {
		return fmt.Sprintf("%d of %s failed or gave no value%s",
			tally.lost(), humanize.Count(tally.lost()+tally.Runs, "run"), tally.describeFailure())
	}
	if column := splittingColumn(pointsOf(s.runs)); column != "" {
		return describeSplittingColumn(column)
	}
	if counts.Runs == 0 {
		return ""
	}
	return describeUnitMismatch(t.bounds, t.Metric, t.Unit)
}

// describeUnmeasured is empty if the node has a median that stands for it.
func describeUnmeasured(s *nodeSample, counts *NodeResult) string {
	switch {
	case s.isLeftOut:
		return leftOutMessage
	case counts.Runs > 0:
		return ""
	case counts.Disturbed > 0:
		return "all its runs were disturbed"
	case s.excused > 0:
		return "it has run only with partners that are at fault"
	}
	return "it has no runs"
}

// describeDoubt is empty if the node's interval rules out a loss beyond the margin.
func (t *FleetTest) describeDoubt(s *nodeSample, counts *NodeResult) string {
	c := s.comparison
	switch {
	case counts.Runs < minNodeRuns:
		return fmt.Sprintf("too few runs: a comparison with like nodes needs %d", minNodeRuns)
	case s.hasOnlyUnlikePartners:
		return "it has run only with partners of other hardware"
	case c == nil:
		return fmt.Sprintf("too few like nodes: a comparison needs %d with the same hardware", minLikeNodes)
	case !c.exceeds(c.ratio.Low, t.Margin) && !c.exceeds(c.ratio.High, t.Margin):
		return ""
	}
	doubt := fmt.Sprintf("cannot tell whether it is worse than its like nodes by more than %s: %s",
		humanize.Percent(t.Margin), c.Change())
	if c.ratio.AtResolution {
		doubt += ", because the values have too few digits"
	}
	return doubt
}
