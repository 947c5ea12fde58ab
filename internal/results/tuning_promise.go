package results

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// This file is about a candidate that its closing runs favour, and do not prove.

// maxTuningPairs is the schema's bound on spec.tuning.pairs.
const maxTuningPairs = 1000

// isPromising reports whether the estimate is a gain that a practical number of further runs could prove.
func isPromising(candidate *Variant, limits []v1alpha1.Limit) bool {
	c := candidate.Comparison
	if c.Verdict != Unclear || c.Runs == 0 || candidate.unreliable() {
		return false
	}
	keepsLimits := lo.EveryBy(limits, func(limit v1alpha1.Limit) bool { return keeps(candidate, limit) })
	return keepsLimits && c.loss(c.ratio.Estimate) < 0 && c.MoreRuns > 0
}

// markPromising adds to the outcome how many more runs are needed, and how to get them.
func (t *Tuning) markPromising(runs []*RunRecord) {
	c := t.Gain
	t.Promising = true
	t.MorePairs = int32(c.MoreRuns)
	t.Message = fmt.Sprintf("the candidate is not shown to be better, though the runs favour it: %s; %s",
		c.DescribePairs(), c.DescribeMorePairs())
	t.adviseOnPairs(runs)
}

// adviseOnPairs adds to the message how to get MorePairs.
func (t *Tuning) adviseOnPairs(runs []*RunRecord) {
	if slices.ContainsFunc(runs, func(r *RunRecord) bool { return r.Outcome == "" }) {
		// More runs are on their way.
		return
	}
	if runs[0].Benchmark == "" {
		// `quietbench tune` has saved these runs, and has no spec.
		return
	}
	// More trials would not do: they continue the search, and that picks a new candidate.
	if pairs := closingBlocks(runs) + t.MorePairs; pairs <= maxTuningPairs {
		t.Message += fmt.Sprintf(": set spec.tuning.pairs to %d", pairs)
	}
}

// closingBlocks counts the candidate's blocks, also those that gave no pair.
func closingBlocks(runs []*RunRecord) (blocks int32) {
	for _, r := range runs {
		if r.Candidate != nil {
			blocks = max(blocks, r.Block+1)
		}
	}
	return blocks
}

// DescribePairs gives the change of a tuner's candidate, and the runs that it rests on.
func (c *Comparison) DescribePairs() string {
	return c.Change() + " in " + humanize.Count(c.Runs, "pair") + " of fresh runs"
}

// DescribeMorePairs says what a promising candidate lacks.
func (c *Comparison) DescribeMorePairs() string {
	pairs := humanize.Count(c.MoreRuns, "more pair")
	if !c.ratio.Bounded() {
		return "an interval needs at least " + pairs
	}
	return "if the gain is real, about " + pairs + " would prove it"
}
