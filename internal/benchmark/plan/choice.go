package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Choice is what the tuner asks of one trial.
type Choice struct {
	Knobs v1alpha1.Settings
	// Searching is true for a proposal, and false for the candidate.
	Searching bool
	// Matter names the candidate's knobs that clearly improve the metric, the largest gain first.
	Matter []string
	// Effects has the model's estimate for each knob. It is set only for the candidate.
	Effects []v1alpha1.KnobEffect
}

// applyChoice makes a Trial of the tuner's variant run the tuner's choice.
func (p *Plan) applyChoice(trial *v1alpha1.Trial, choice Choice) {
	trial.Spec.Knobs = choice.Knobs
	// An error shows again when the workload is rendered, and then fails the trial.
	tuning, _ := p.tuningOf(trial)
	trial.Spec.Settings = tuning.Settings
	purpose := trial.Spec.Purpose
	if purpose == v1alpha1.PurposeSearch {
		trial.Spec.KnobDefaults = p.Search.defaults
	}
	runsCandidate := purpose == v1alpha1.PurposeConfirm || purpose == v1alpha1.PurposeWarmup && !choice.Searching
	if runsCandidate {
		trial.Spec.Candidate = &v1alpha1.Candidate{
			Matter: choice.Matter, Limits: p.Search.Limits, Node: tuning.NodeTuning, Effects: choice.Effects,
		}
	}
}

// tuningOf returns what a Trial asks of its nodes.
func (p *Plan) tuningOf(trial *v1alpha1.Trial) (profiles.Tuning, error) {
	variant := p.byName[trial.Spec.Variant]
	if !IsTuned(variant) {
		return p.tunings[variant.Profile()], nil
	}
	tuning := p.tunings[variant.Scenario.Variants[0].Profile()]
	tuning.NodeTuning = *tuning.DeepCopy()
	err := tuning.Overlay(p.Search.space, p.Search.nodeSettings(trial.Spec.Knobs))
	return tuning, err
}

// paramValues gives templates the searched parameters, typed as the matrix would type them.
func (s *Search) paramValues(knobs v1alpha1.Settings) map[string]any {
	values := map[string]any{}
	for _, param := range s.Params {
		if searchspace.HasUnit(param.Default) || len(param.Values) == 0 && searchspace.HasUnit(param.Max) {
			// The baseline gets it in the unit of the other values.
			param.Default = cmp.Or(s.defaults[param.Name], param.Default)
		}
		values[param.Name] = matrix.Typed(string(cmp.Or(knobs[param.Name], param.Default)))
	}
	return values
}

// nodeSettings returns the knobs that are not parameters of the workload.
func (s *Search) nodeSettings(knobs v1alpha1.Settings) v1alpha1.Settings {
	settings := maps.Clone(knobs)
	for _, param := range s.Params {
		delete(settings, param.Name)
	}
	return settings
}

// extremes returns allowed settings at both ends of the knobs. They are empty while the search space is missing.
func (s *Search) extremes() (first, last v1alpha1.Settings) {
	if s.rules == nil {
		return nil, nil
	}
	return s.rules.Extremes()
}

// checkKnobExtremes renders the tuner's variant at both ends of all knobs, so that an error shows before the search.
func (p *Plan) checkKnobExtremes(variant *matrix.Variant) error {
	if !IsTuned(variant) {
		return nil
	}
	first, last := p.Search.extremes()
	for _, knobs := range []v1alpha1.Settings{first, last} {
		slot := Slot{Purpose: v1alpha1.PurposeSearch, Choice: Choice{Knobs: knobs, Searching: true}}
		if _, err := p.renderTrial(p.NewTrial(variant, slot)); err != nil {
			return err
		}
	}
	return nil
}

// NeedsRunOfDefaults reports whether the next proposal should be the defaults again.
// A relative limit is measured against them, and one run of them may be lucky or have failed.
func (s *Search) NeedsRunOfDefaults(finished []*v1alpha1.Trial, pending []v1alpha1.Settings) bool {
	// The first such run follows the tuner's initial points. A median of three outvotes one odd run.
	const every, enough = 10, 3
	proposals := len(finished) + len(pending)
	isRelative := func(limit v1alpha1.Limit) bool { return limit.FailIfWorse != "" }
	if proposals == 0 || proposals%every != 0 || !slices.ContainsFunc(s.Limits, isRelative) {
		return false
	}
	return lo.CountBy(finished, func(trial *v1alpha1.Trial) bool { return len(trial.Spec.Knobs) == 0 }) < enough
}
