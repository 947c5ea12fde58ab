package nexttrial

import (
	"cmp"
	"slices"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/stopping"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// series is the blocks of one scenario. An everyNode Benchmark has a series for each scenario on each node.
type series struct {
	*Input
	pinnedNodes
	scenario *matrix.Scenario
	rule     stopping.Rule
	// These two are set for a check of a history or a bisection.
	check       v1alpha1.Check
	ownQuestion *results.Question
	// trialsByBlock is indexed by the block's number.
	trialsByBlock [][]*v1alpha1.Trial
	// decided is the number of blocks to run, as far as that is known. A contender that is settled has fewer.
	decided          int
	decidedByVariant map[string]int
	// measured has the variants that have given a number, and failed counts each one's failed trials.
	measured map[string]bool
	failed   map[string]int
	// ruledOut names the nodes that trials of any block have given up.
	ruledOut []string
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
			s := &series{Input: in, pinnedNodes: pinned, scenario: scenario, rule: in.Plan.Rule}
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
		s.failed = map[string]int{}
	}
	block := int(trial.Spec.Block)
	for len(s.trialsByBlock) <= block {
		s.trialsByBlock = append(s.trialsByBlock, nil)
	}
	s.trialsByBlock[block] = append(s.trialsByBlock[block], trial)
	s.ruledOut = append(s.ruledOut, trial.Status.RuledOutNodes...)
	if gaveNumber(trial) {
		s.measured[trial.Spec.Variant] = true
	} else if trial.Status.Outcome == v1alpha1.OutcomeFailed {
		s.failed[trial.Spec.Variant]++
	}
}

func gaveNumber(trial *v1alpha1.Trial) bool {
	return trial.Status.Outcome == v1alpha1.OutcomeSucceeded && isMeasured(trial)
}

func isMeasured(trial *v1alpha1.Trial) bool {
	return !isSetup(trial) && trial.Spec.Purpose != v1alpha1.PurposeWarmup
}

// describeFailure names a variant, and gives the last message that one of its trials had.
func (s *series) describeFailure(variant string) string {
	var message string
	for _, trial := range slices.Concat(s.trialsByBlock...) {
		if trial.Spec.Variant == variant {
			message = cmp.Or(trial.Status.Message, message)
		}
	}
	if message == "" && s.Plan.HasSetup() {
		message = "no setup left time for a run under its hold"
	}
	if s.node != "" {
		return variant + " on " + s.node + ": " + message
	}
	return variant + ": " + message
}
