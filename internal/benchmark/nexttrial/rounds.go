package nexttrial

import (
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Blocks are added in rounds. The stopping rule looks at a variant only when all the blocks that were decided for
// it have finished, so it does not matter which of them finishes first. Trials record what was decided.

// blocks returns those that have begun, and up to so many of the others. laterTrials counts the trials of the rest.
func (s *series) blocks(ahead int) (blocks []*block, laterTrials int) {
	if s.searching() {
		return s.search.open, 0
	}
	s.readDecidedBlocks()
	blocks = s.firstBlocks(ahead)
	if s.addRound(blocks) {
		blocks = s.firstBlocks(ahead)
	}
	laterTrials = (s.decided - len(blocks)) * (1 + s.Plan.UnmeasuredPerBlock())
	for _, contender := range s.scenario.Variants[1:] {
		laterTrials += max(0, s.decidedFor(contender)-len(blocks))
	}
	return blocks, laterTrials
}

func (s *series) firstBlocks(ahead int) []*block {
	var blocks []*block
	for number := range min(s.decided, len(s.trialsByBlock)+ahead) {
		blocks = append(blocks, newBlock(s, number))
	}
	return blocks
}

// readDecidedBlocks sets how many blocks the series and each contender have been given so far.
func (s *series) readDecidedBlocks() {
	rule := s.rule
	s.decided = rule.Min
	if len(s.trialsByBlock) > 0 {
		s.decidedByVariant = map[string]int{}
	}
	for number, trials := range s.trialsByBlock {
		for _, trial := range trials {
			blocks := max(number+1, min(int(trial.Spec.Blocks), rule.Max))
			s.decidedByVariant[trial.Spec.Variant] = max(s.decidedByVariant[trial.Spec.Variant], blocks)
			s.decided = max(s.decided, blocks)
		}
	}
}

// decidedFor is the number of blocks in which a variant runs. The baseline runs in all.
func (s *series) decidedFor(variant *matrix.Variant) int {
	if variant == s.scenario.Variants[0] {
		return s.decided
	}
	return max(s.rule.Min, s.decidedByVariant[variant.Name])
}

// addRound gives more blocks to the variants whose own have finished, unless they are settled.
// It reports whether it gave any.
func (s *series) addRound(blocks []*block) bool {
	finished := slices.IndexFunc(blocks, (*block).unfinished)
	if finished < 0 {
		finished = len(blocks)
	}
	due := slices.DeleteFunc(slices.Clone(s.scenario.Variants), func(v *matrix.Variant) bool {
		return s.decidedFor(v) > finished || s.decidedFor(v) >= max(s.decided, s.rule.Max)
	})
	if len(due) == 0 {
		return false
	}
	more := s.rule.MoreBlocks(recordsOf(slices.Concat(s.trialsByBlock...)), s.question())
	added := false
	forecast := 0
	for _, variant := range due {
		blocks, hasValues := more[variant.Name]
		if hasValues && blocks == 0 {
			continue
		}
		// A variant that was added later, or that has not yet run in this round, first catches up with the others.
		if s.decidedFor(variant) < s.decided {
			s.decidedByVariant[variant.Name] = s.decided
			added = true
		}
		forecast = max(forecast, blocks)
	}
	if added || finished < s.decided || forecast == 0 {
		return added
	}
	size := s.roundSize(forecast)
	s.decided += size
	for _, variant := range due {
		if blocks, hasValues := more[variant.Name]; blocks > 0 || !hasValues {
			s.decidedByVariant[variant.Name] = s.decided
		}
	}
	return size > 0
}

// roundSize is how many blocks to start together. Past the nodes that there are, they would only lose looks.
func (s *series) roundSize(forecast int) int {
	remaining := s.rule.Max - s.decided
	// A low forecast must not lead to many small rounds, and a high one from very few runs may be far off.
	size := lo.Clamp(forecast, s.decided/3, 2*s.decided)
	if forecast >= remaining {
		// The forecast may be well above the maximum.
		size = remaining
	}
	size = min(size, remaining, s.blocksAtOnce())
	for size > 0 && !s.budgetAllows(s.decided+size) {
		size--
	}
	return size
}

// blocksAtOnce is this series' share of the nodes. It does not depend on which of them are being released just now.
func (s *series) blocksAtOnce() int {
	if s.spec().EveryNode {
		return 1
	}
	groups := 0
	for _, pool := range s.Pools {
		groups += len(pool) / max(1, int(s.spec().Placement.Nodes))
	}
	groups = min(max(groups, s.FreeGroups), s.parallelism())
	return max(1, groups/len(s.Plan.Scenarios))
}

// question counts the results of all scenarios, so that the rule corrects for no fewer than the printed verdict.
func (s *series) question() results.Question {
	if s.ownQuestion != nil {
		return *s.ownQuestion
	}
	in := s.Input
	if in.cachedQuestion == nil {
		question := in.Plan.Question()
		if len(in.Plan.Scenarios) > 1 {
			question.KnownResults = question.CountResults(recordsOf(in.Trials))
		}
		in.cachedQuestion = &question
	}
	return *in.cachedQuestion
}

func recordsOf(trials []*v1alpha1.Trial) []results.RunRecord {
	runs := results.Records(trials)
	for i := range runs {
		// These Trials are current, though one may still have the label from an edit that has been undone.
		runs[i].Superseded = false
	}
	return runs
}
