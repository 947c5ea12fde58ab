package nexttrial

import (
	"cmp"
	"math"
	"slices"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// lane is one scenario's blocks; for an everyNode Benchmark, those on one node.
type lane struct {
	*Input
	scenario *matrix.Scenario
	node     string
	partners []string
	trials   [][]*v1alpha1.Trial
	// measured has the variants that have given a number, and failed those that have failed.
	measured, failed map[string]bool
	// search is nil without tuning.
	search *search
}

func lanesOf(in Input) []*lane {
	type key struct{ scenario, node string }
	rings := [][]string{{""}}
	if in.Plan.Benchmark.Spec.EveryNode {
		rings = in.rings()
	}
	var lanes []*lane
	byKey := map[key]*lane{}
	for _, scenario := range in.Plan.Scenarios {
		for _, pinned := range rings {
			l := &lane{Input: &in, scenario: scenario, node: pinned[0], partners: pinned[1:]}
			lanes, byKey[key{scenario.Name, l.node}] = append(lanes, l), l
		}
	}
	for _, trial := range addSearches(lanes, in.Trials) {
		// A node that has left the fleet keeps its results and gets no more trials.
		if l := byKey[key{trial.Spec.Scenario, trial.Spec.Node}]; l != nil && trial.Spec.Block >= 0 {
			l.add(trial)
		}
	}
	return lanes
}

func (l *lane) add(trial *v1alpha1.Trial) {
	if l.trials == nil {
		l.measured, l.failed = map[string]bool{}, map[string]bool{}
	}
	for len(l.trials) <= int(trial.Spec.Block) {
		l.trials = append(l.trials, nil)
	}
	l.trials[trial.Spec.Block] = append(l.trials[trial.Spec.Block], trial)
	if counts(trial) {
		l.measured[trial.Spec.Variant] = true
	} else if trial.Status.Outcome == v1alpha1.OutcomeFailed {
		l.failed[trial.Spec.Variant] = true
	}
}

func counts(trial *v1alpha1.Trial) bool {
	return trial.Status.Outcome == v1alpha1.OutcomeSucceeded && trial.Spec.Purpose != v1alpha1.PurposeWarmup
}

// blocks returns those that are wanted so far. Past the minimum they are added
// one by one, each after a look at the intervals, as the stopping rule assumes.
func (l *lane) blocks() []*block {
	if l.searching() {
		return l.search.open
	}
	rule := l.Plan.Rule
	var blocks []*block
	complete := true
	for number := range max(rule.Min, len(l.trials)) {
		b := newBlock(l, number)
		blocks = append(blocks, b)
		complete = complete && !b.running() && b.remaining() == 0
	}
	if complete && len(blocks) < rule.Max && l.affords(len(blocks)) && !l.precise() {
		blocks = append(blocks, newBlock(l, len(blocks)))
	}
	return blocks
}

// precise leaves out the variants that have never given a number: more blocks would not help them.
func (l *lane) precise() bool {
	if !l.measured[l.scenario.Variants[0].Name] {
		return true
	}
	columns := map[string]int{}
	for _, variant := range l.scenario.Variants {
		if l.measured[variant.Name] {
			columns[variant.Name] = len(columns)
		}
	}
	var rows []stats.Block
	byHold := map[string]stats.Block{}
	for _, trial := range slices.Concat(l.trials...) {
		i := slices.IndexFunc(trial.Status.Metrics, l.Plan.Benchmark.Spec.Metric.Matches)
		if !counts(trial) || i < 0 {
			continue
		}
		row := byHold[trial.Status.Hold.ID]
		if row == nil {
			row = slices.Repeat(stats.Block{math.NaN()}, len(columns))
			rows, byHold[trial.Status.Hold.ID] = append(rows, row), row
		}
		row[columns[trial.Spec.Variant]] = trial.Status.Metrics[i].Value
	}
	return l.Plan.Rule.Enough(rows, len(columns))
}

func (l *lane) lastMessage(variant string) string {
	var message string
	for _, trial := range slices.Concat(l.trials...) {
		if trial.Spec.Variant == variant {
			message = cmp.Or(trial.Status.Message, message)
		}
	}
	return message
}
