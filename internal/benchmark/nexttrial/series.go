package nexttrial

import (
	"cmp"
	"slices"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// series is the blocks of one scenario. An everyNode Benchmark has a series for each scenario on each node.
type series struct {
	*Input
	pinnedNodes
	scenario *matrix.Scenario
	// trialsByBlock is indexed by the block's number.
	trialsByBlock [][]*v1alpha1.Trial
	// measured has the variants that have given a number, and failed those that have failed at least once.
	measured, failed map[string]bool
	// search is nil without tuning.
	search *search
}

// seriesOf sorts the Trials into their series.
func seriesOf(in *Input) []*series {
	groups := []pinnedNodes{{}}
	if in.spec().EveryNode {
		groups = in.groupsOfEveryNode()
	}
	type key struct{ scenario, node string }
	var all []*series
	byKey := map[key]*series{}
	for _, scenario := range in.Plan.Scenarios {
		for _, pinned := range groups {
			s := &series{Input: in, pinnedNodes: pinned, scenario: scenario}
			all = append(all, s)
			byKey[key{scenario: scenario.Name, node: pinned.node}] = s
		}
	}
	for _, trial := range addSearches(all, in.Trials) {
		// A node that has left the pool has no series: it keeps its results and gets no more trials.
		if s := byKey[key{scenario: trial.Spec.Scenario, node: trial.Spec.Node}]; s != nil && trial.Spec.Block >= 0 {
			s.add(trial)
		}
	}
	return all
}

func (s *series) add(trial *v1alpha1.Trial) {
	if s.trialsByBlock == nil {
		s.measured = map[string]bool{}
		s.failed = map[string]bool{}
	}
	block := int(trial.Spec.Block)
	for len(s.trialsByBlock) <= block {
		s.trialsByBlock = append(s.trialsByBlock, nil)
	}
	s.trialsByBlock[block] = append(s.trialsByBlock[block], trial)
	if gaveNumber(trial) {
		s.measured[trial.Spec.Variant] = true
	} else if trial.Status.Outcome == v1alpha1.OutcomeFailed {
		s.failed[trial.Spec.Variant] = true
	}
}

func gaveNumber(trial *v1alpha1.Trial) bool {
	return trial.Status.Outcome == v1alpha1.OutcomeSucceeded && trial.Spec.Purpose != v1alpha1.PurposeWarmup
}

// blocks returns the blocks that are wanted so far. Past the minimum they are added
// one by one, each after a look at the intervals, as the stopping rule assumes.
func (s *series) blocks() []*block {
	if s.searching() {
		return s.search.open
	}
	var blocks []*block
	for number := range max(s.Plan.Rule.Min, len(s.trialsByBlock)) {
		blocks = append(blocks, newBlock(s, number))
	}
	if s.needsAnotherBlock(blocks) {
		blocks = append(blocks, newBlock(s, len(blocks)))
	}
	return blocks
}

func (s *series) needsAnotherBlock(blocks []*block) bool {
	if len(blocks) >= s.Plan.Rule.Max || slices.ContainsFunc(blocks, (*block).unfinished) {
		return false
	}
	if !s.budgetAllows(len(blocks) + 1) {
		return false
	}
	runs := results.Records(slices.Concat(s.trialsByBlock...))
	for i := range runs {
		// These Trials are current, though one may still have the label from an edit that has been undone.
		runs[i].Superseded = false
	}
	return !s.Plan.Rule.Enough(runs, s.Plan.ComparedMetrics(), len(s.Plan.Scenarios))
}

// describeFailure names a variant, and gives the last message that one of its trials had.
func (s *series) describeFailure(variant string) string {
	var message string
	for _, trial := range slices.Concat(s.trialsByBlock...) {
		if trial.Spec.Variant == variant {
			message = cmp.Or(trial.Status.Message, message)
		}
	}
	if s.node != "" {
		return variant + " on " + s.node + ": " + message
	}
	return variant + ": " + message
}
