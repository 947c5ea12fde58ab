package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// minClueChange is the relative change under which a clue is trivial.
	minClueChange = 0.02
	// The notes have so many clues for each of so many variants.
	maxCluesShown     = 8
	maxExplainedShown = 5
)

// clue is something that a variant used more or less of than its baseline, where it is also worse or better.
// It may be the cause, or an effect.
type clue struct {
	Scenario *Scenario
	Variant  *Variant
}

// sides identifies what a comparison compares, in any result.
type sides struct{ scenario, variant, baseline string }

func (c *Comparison) sides() sides {
	return sides{scenario: c.Scenario, variant: c.Variant, baseline: c.Baseline}
}

// clues returns the usage that moved under a verdict of worse or better: for the worst variant first,
// and for each variant the largest change first. They are corrected for the number of usage results.
func (d *Document) clues() []clue {
	explained := d.sidesWithVerdict()
	candidates := d.clueCandidates(explained)
	results := len(lo.UniqBy(candidates, func(c clue) *Scenario { return c.Scenario }))
	for _, c := range candidates {
		c.Variant.Comparison.decide(results)
	}
	clues := lo.Filter(candidates, func(c clue, _ int) bool { return c.hasMoved() })
	slices.SortStableFunc(clues, func(a, b clue) int {
		first, second := a.Variant.Comparison, b.Variant.Comparison
		return cmp.Or(
			cmp.Compare(slices.Index(explained, first.sides()), slices.Index(explained, second.sides())),
			cmp.Compare(second.size(), first.size()),
		)
	})
	return clues
}

// sidesWithVerdict has the worst first.
func (d *Document) sidesWithVerdict() []sides {
	var decided []sides
	for _, row := range d.Rows() {
		if c := row.Variant.Comparison; c != nil && c.Verdict != Unclear {
			decided = append(decided, c.sides())
		}
	}
	return lo.Uniq(decided)
}

// clueCandidates compares the usage of these sides. It leaves out the results that the document shows anyway,
// and those that are negligible on both sides, which would only make the correction harsher.
func (d *Document) clueCandidates(explained []sides) []clue {
	// Against compares runs that are not paired, so their usage differs with the day and the node.
	if len(explained) == 0 || d.earlier != nil {
		return nil
	}
	names := d.metricNames(IsUsage)
	if len(names) == 0 {
		return nil
	}
	usage := New(d.Name, d.Runs, d.metricsWith(names))
	shown := lo.Keyify(lo.Map(d.Results(), func(s *Scenario, _ int) string { return s.Name + "\n" + s.ResultID() }))
	var candidates []clue
	for _, s := range usage.Results() {
		if lo.HasKey(shown, s.Name+"\n"+s.ResultID()) {
			continue
		}
		for _, v := range lo.ToSlicePtr(s.Variants) {
			candidate := clue{Scenario: s, Variant: v}
			c := v.Comparison
			isPaired := c != nil && c.Paired && c.HasResult()
			if isPaired && slices.Contains(explained, c.sides()) && !candidate.isNegligible() {
				candidates = append(candidates, candidate)
			}
		}
	}
	return candidates
}

// medians returns the baseline's and the variant's.
func (c clue) medians() (before, after float64) {
	return lo.FromPtr(c.Scenario.baseline().Median), lo.FromPtr(c.Variant.Median)
}

// trivialAmount is a difference that explains nothing.
func (c clue) trivialAmount() float64 {
	return usageKinds[usageNameOf(c.Scenario.Metric)].trivial
}

func (c clue) isNegligible() bool {
	before, after := c.medians()
	return max(before, after) < c.trivialAmount()
}

func (c clue) hasMoved() bool {
	before, after := c.medians()
	comparison := c.Variant.Comparison
	isTrivial := math.Abs(after-before) < c.trivialAmount() || comparison.size() < minClueChange
	return comparison.Verdict != Unclear && !isTrivial
}

// String names the variant, and says what moved and how far.
func (c clue) String() string {
	comparison := c.Variant.Comparison
	after, _ := c.Scenario.DescribeMedian(*c.Variant)
	return fmt.Sprintf("clue for %s: %s went from %s to %s, %s", c.Scenario.FullName(c.Variant),
		c.Scenario.ResultID(), comparison.DescribeBaselineMedian(), after, comparison.Change())
}

func (d *Document) clueNotes() []string {
	clues := d.clues()
	byVariant := lo.PartitionBy(clues, func(c clue) sides { return c.Variant.Comparison.sides() })
	var notes []string
	for _, ofVariant := range lo.Slice(byVariant, 0, maxExplainedShown) {
		for _, c := range lo.Slice(ofVariant, 0, maxCluesShown) {
			notes = append(notes, c.String())
		}
	}
	if hidden := len(clues) - len(notes); hidden > 0 {
		notes = append(notes, fmt.Sprintf("not shown: %s; --metric %s, for example, compares that for all variants",
			humanize.Count(hidden, "more clue"), v1alpha1.UsageCPUTime))
	}
	return notes
}
