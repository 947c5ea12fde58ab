package planner

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

const (
	maxTuningOutcomes = 8
	// maxAnswers is enough for the next proposals of thousands of scenarios.
	maxAnswers = 20_000
)

// tuner puts a schedule's questions to the optimizer. The same question comes
// with each reconcile until a trial ends, so the answers are remembered.
type tuner struct {
	plan    *plan.Plan
	answers *lru.Cache
}

// question identifies all that an answer follows from.
type question struct {
	benchmark      types.UID
	generation     int64
	scenario       string
	knobsAndRuns   uint64
	wantsCandidate bool
}

type answer struct {
	choice plan.Choice
	ok     bool
}

func (t tuner) Propose(scenario string, runs []*v1alpha1.Trial, pending []v1alpha1.Settings) (v1alpha1.Settings, bool) {
	a := t.ask(t.question(scenario, runs, pending), runs, func(o *optimizer.Optimizer, runs []optimizer.Run) answer {
		knobs, ok := o.Propose(runs, pending)
		return answer{plan.Choice{Knobs: knobs}, ok}
	})
	return a.choice.Knobs, a.ok
}

func (t tuner) Recommend(scenario string, runs []*v1alpha1.Trial) plan.Choice {
	q := t.question(scenario, runs, nil)
	q.wantsCandidate = true
	return t.ask(q, runs, func(o *optimizer.Optimizer, runs []optimizer.Run) answer {
		candidate := o.Recommend(runs)
		return answer{choice: plan.Choice{Knobs: candidate.Settings, Matter: candidate.Matter}}
	}).choice
}

func (t tuner) question(scenario string, runs []*v1alpha1.Trial, pending []v1alpha1.Settings) question {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%q %q", t.plan.Search.Knobs, pending)
	for _, run := range runs {
		fmt.Fprint(hash, run.Name, run.UID)
	}
	return question{benchmark: t.plan.Benchmark.UID, generation: t.plan.Benchmark.Generation, scenario: scenario, knobsAndRuns: hash.Sum64()}
}

func (t tuner) ask(q question, trials []*v1alpha1.Trial, compute func(*optimizer.Optimizer, []optimizer.Run) answer) answer {
	if known, ok := t.answers.Get(q); ok {
		return known.(answer)
	}
	spec := &t.plan.Benchmark.Spec
	runs := make([]optimizer.Run, len(trials))
	better := spec.Metric.Better
	for i, trial := range trials {
		run := results.RunRecord{TrialSpec: trial.Spec, TrialStatus: trial.Status}
		metric, measured := run.Metric(spec.Metric)
		better = cmp.Or(better, metric.Better)
		runs[i] = optimizer.Run{Settings: run.Knobs, Value: metric.Value, Failed: !measured, Node: run.NodeNames()}
		if limits := t.plan.Search.Limits; len(limits) > 0 {
			runs[i].Slack = new(run.Slack(limits))
		}
	}
	// The plan has checked the knobs.
	o, _ := optimizer.New(optimizer.Options{Knobs: t.plan.Search.Knobs, Seed: spec.Seed, Minimize: better == v1alpha1.Lower})
	a := compute(o, runs)
	t.answers.Add(q, a)
	return a
}

// tuningOutcomes are those of `quietbench results`, so the two cannot disagree.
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
	for _, t := range trials {
		if shown[t.Spec.Scenario] {
			chosen = append(chosen, *t)
		}
	}
	var outcomes []v1alpha1.TuningOutcome
	for _, scenario := range results.FromTrials(current.Benchmark.Name, chosen).Scenarios {
		if scenario.Tuning != nil {
			tuning := scenario.Tuning.TuningOutcome
			tuning.Message = outcome.Shorten(tuning.Message)
			outcomes = append(outcomes, tuning)
		}
	}
	return outcomes
}
