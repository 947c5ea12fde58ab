package planner

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"github.com/quietbench/quietbench/internal/benchmark/earlier"
	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

const (
	// maxTuningOutcomes is the schema's bound on status.tuning.
	maxTuningOutcomes = 8
	// tunerCacheSize is enough for the next proposals of thousands of scenarios.
	tunerCacheSize = 20_000
)

// tuner is the optimizer as a nexttrial.Tuner. Each reconcile makes the same
// calls until a trial ends, so their results are cached.
type tuner struct {
	plan  *plan.Plan
	cache *lru.Cache // tunerCacheKey to tunerResult
}

// tunerCacheKey identifies all the inputs of a call.
type tunerCacheKey struct {
	benchmark  types.UID
	generation int64
	scenario   string
	// hash covers the knobs and their constraints, the finished trials and the pending proposals.
	hash uint64
	// recommend is true for Recommend, and false for Propose.
	recommend bool
}

type tunerResult struct {
	choice plan.Choice
	// proposed is false if Propose has nothing left to try.
	proposed bool
}

func (t tuner) Propose(
	scenario string, trials []*v1alpha1.Trial, pending []v1alpha1.Settings,
) (v1alpha1.Settings, bool) {
	result := t.cached(t.key(scenario, trials, pending), func() tunerResult {
		if t.plan.Search.NeedsRunOfDefaults(trials, pending) {
			return tunerResult{choice: plan.Choice{Knobs: v1alpha1.Settings{}}, proposed: true}
		}
		search, runs := t.newOptimizer(trials)
		knobs, proposed := search.Propose(runs, pending)
		return tunerResult{choice: plan.Choice{Knobs: knobs}, proposed: proposed}
	})
	return result.choice.Knobs, result.proposed
}

func (t tuner) Recommend(scenario string, trials []*v1alpha1.Trial) plan.Choice {
	key := t.key(scenario, trials, nil)
	key.recommend = true
	result := t.cached(key, func() tunerResult {
		search, runs := t.newOptimizer(trials)
		candidate := search.Recommend(runs)
		effects := earlier.Effects(candidate)
		return tunerResult{choice: plan.Choice{Knobs: candidate.Settings, Matter: candidate.Matter, Effects: effects}}
	})
	return result.choice
}

func (t tuner) key(scenario string, trials []*v1alpha1.Trial, pending []v1alpha1.Settings) tunerCacheKey {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%q %q %q", t.plan.Search.Knobs, t.plan.Search.AllConstraints, pending)
	for _, trial := range trials {
		fmt.Fprint(hash, trial.Name, trial.UID)
	}
	benchmark := t.plan.Benchmark
	return tunerCacheKey{
		benchmark: benchmark.UID, generation: benchmark.Generation, scenario: scenario, hash: hash.Sum64(),
	}
}

func (t tuner) cached(key tunerCacheKey, compute func() tunerResult) tunerResult {
	if known, ok := t.cache.Get(key); ok {
		return known.(tunerResult)
	}
	result := compute()
	t.cache.Add(key, result)
	return result
}

// newOptimizer returns an optimizer for the plan's knobs, and the trials in the form that it takes.
func (t tuner) newOptimizer(trials []*v1alpha1.Trial) (*optimizer.Optimizer, []optimizer.Run) {
	spec := &t.plan.Benchmark.Spec
	runs := make([]optimizer.Run, len(trials))
	objective := t.plan.Objective(trials)
	better := objective.Better
	records := make([]results.RunRecord, len(trials))
	for i, trial := range trials {
		records[i] = results.RunRecord{TrialSpec: trial.Spec, TrialStatus: trial.Status}
	}
	slacks := results.SearchSlacks(records, t.plan.Search.Limits)
	for i, run := range records {
		metric, measured := run.Metric(objective)
		better = cmp.Or(better, metric.Better)
		runs[i] = optimizer.Run{Settings: run.Knobs, Value: metric.Value, Failed: !measured, Node: run.NodeNames()}
		runs[i].Slack = slacks[i]
	}
	start := t.plan.Search.StartFrom
	if start != nil {
		// Until a run has ended, only the earlier search may tell the direction.
		better = cmp.Or(better, start.Better)
	}
	// The only error is for invalid knobs or constraints, and the plan has checked them.
	search, _ := optimizer.New(optimizer.Options{
		Knobs: t.plan.Search.Knobs, Seed: spec.Seed, Minimize: better == v1alpha1.Lower,
		Constraints: t.plan.Search.AllConstraints, Earlier: earlier.Runs(start, better),
		Proposals: t.plan.Search.Proposals,
	})
	return search, runs
}

// tuningOutcomes returns the first scenarios' outcomes. It computes them as `quietbench results` does, so both agree.
func tuningOutcomes(current *plan.Plan, trials []*v1alpha1.Trial) []v1alpha1.TuningOutcome {
	if current.Search == nil {
		return nil
	}
	shown := map[string]bool{}
	for _, scenario := range current.Scenarios {
		if len(shown) < maxTuningOutcomes && slices.ContainsFunc(scenario.Variants, plan.IsTuned) {
			shown[scenario.Name] = true
		}
	}
	var chosen []v1alpha1.Trial
	for _, trial := range trials {
		if shown[trial.Spec.Scenario] {
			chosen = append(chosen, *trial)
		}
	}
	var outcomes []v1alpha1.TuningOutcome
	for _, scenario := range results.FromTrials(current.Benchmark.Name, chosen, current.ComparedMetrics()...).Scenarios {
		if scenario.Tuning != nil {
			tuning := scenario.Tuning.TuningOutcome
			if unused := earlier.CheckDirection(current.Search.StartFrom, scenario.Better); unused != nil {
				tuning.Message += "; startFrom is not used: " + unused.Error()
			}
			tuning.Message = outcome.Shorten(tuning.Message)
			outcomes = append(outcomes, tuning)
		}
	}
	return outcomes
}
