package earlier

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

// The variants are named as a Benchmark's are.
const (
	baselineVariant = "profile=" + v1alpha1.DefaultProfile
	tunedVariant    = "profile=" + v1alpha1.TunedProfile
)

// Recorder turns the runs of `quietbench tune` into results that can be saved.
type Recorder struct {
	Defaults v1alpha1.Settings
	Better   v1alpha1.Direction

	// ended has the runs that were not interrupted.
	ended []optimizer.Run
}

// Recording returns a function that measures, and keeps each run.
func (r *Recorder) Recording(
	measure func(v1alpha1.Settings) (optimizer.Run, error),
) func(v1alpha1.Settings) (optimizer.Run, error) {
	return func(settings v1alpha1.Settings) (optimizer.Run, error) {
		run, err := measure(settings)
		if err == nil {
			run.Settings = settings
			r.ended = append(r.ended, run)
		}
		return run, err
	}
}

// Unfinished returns the runs so far as those of a search, so that they claim nothing. It is nil without any.
func (r *Recorder) Unfinished() *results.Document {
	if len(r.ended) == 0 {
		return nil
	}
	return r.Finished(optimizer.Outcome{Search: r.ended})
}

// Finished returns the search, and a block for each pair of closing runs.
func (r *Recorder) Finished(outcome optimizer.Outcome) *results.Document {
	var records []results.RunRecord
	for i, run := range outcome.Search {
		record := r.record(v1alpha1.PurposeSearch, i, run)
		record.KnobDefaults = r.Defaults
		records = append(records, record)
	}
	for i, run := range outcome.Defaults {
		record := r.record(v1alpha1.PurposeMeasure, i, run)
		record.Variant = baselineVariant
		record.Profile = v1alpha1.DefaultProfile
		record.Index = 0
		records = append(records, record)
	}
	candidate := &v1alpha1.Candidate{Matter: outcome.Guess.Matter, Effects: Effects(outcome.Guess)}
	candidate.Node.Settings = lo.PickBy(outcome.Guess.Settings, func(name string, _ v1alpha1.Text) bool {
		return searchspace.IsNodeSetting(name)
	})
	for i, run := range outcome.Candidate {
		record := r.record(v1alpha1.PurposeConfirm, i, run)
		record.Candidate = candidate
		records = append(records, record)
	}
	return results.New("tune", records, nil)
}

// Effects returns a candidate's effects as results keep them.
func Effects(candidate optimizer.Candidate) []v1alpha1.KnobEffect {
	asKnobEffect := func(e optimizer.Effect, _ int) v1alpha1.KnobEffect { return v1alpha1.KnobEffect(e) }
	return results.FiniteEffects(lo.Map(candidate.Effects, asKnobEffect))
}

func (r *Recorder) record(purpose v1alpha1.Purpose, block int, run optimizer.Run) results.RunRecord {
	record := results.RunRecord{
		Name: fmt.Sprint(purpose, "-", block),
		TrialSpec: v1alpha1.TrialSpec{
			Variant: tunedVariant, Profile: v1alpha1.TunedProfile, Index: 1, Baseline: baselineVariant,
			Purpose: purpose, Block: int32(block), Knobs: run.Settings,
		},
	}
	if run.Failed {
		record.Outcome = v1alpha1.OutcomeFailed
		return record
	}
	record.Outcome = v1alpha1.OutcomeSucceeded
	record.Metrics = []v1alpha1.Metric{{Name: results.UnnamedMetric, Value: run.Value, Better: r.Better}}
	return record
}
