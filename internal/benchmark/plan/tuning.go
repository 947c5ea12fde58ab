package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	defaultBudget = 60
	minBudget     = 12
	maxBudget     = 500
)

// Search is a Benchmark's tuning, checked. In each scenario the tuner has one
// variant, profile=auto-tuned: the baseline with the tuner's choice laid over it.
type Search struct {
	v1alpha1.Tuning
	// Knobs are the search space's, then the workload's.
	Knobs []v1alpha1.Knob
	// Budget is the trials of a scenario, and Proposals the part of it that the search may use.
	// The rest is for blocks that pair the candidate with the baseline.
	Budget, Proposals int

	space v1alpha1.SearchSpaceSpec
	knobs []searchspace.Knob
}

// Choice is what the tuner asks of one trial.
type Choice struct {
	Knobs v1alpha1.Settings
	// Searching is true for a proposal, and false for the candidate.
	Searching bool
	// Matter names the candidate's knobs that surely help, the one that gains most first.
	Matter []string
}

// addTunedProfile gives the tuner its variant, and makes it compete with the other profiles alone.
func (p *Plan) addTunedProfile(spec *v1alpha1.BenchmarkSpec) error {
	listed := slices.Index(spec.Profiles, v1alpha1.TunedProfile)
	switch {
	case spec.Tuning == nil && listed >= 0:
		return fmt.Errorf("the profile %s needs spec.tuning", v1alpha1.TunedProfile)
	case spec.Tuning == nil:
		return nil
	case spec.EveryNode:
		return errors.New("tuning cannot be combined with everyNode")
	case slices.ContainsFunc(spec.Compare, func(axis string) bool { return axis != matrix.ProfileAxis }):
		p.Warnings = append(p.Warnings, "with tuning only profiles are compared: each build and each point of the matrix is tuned by itself")
	}
	profiles := slices.DeleteFunc(slices.Clone(spec.Profiles), func(name string) bool { return name == v1alpha1.TunedProfile })
	if len(profiles) == 0 {
		profiles = []string{v1alpha1.DefaultProfile}
	}
	spec.Profiles, spec.Compare = slices.Concat(profiles, []string{v1alpha1.TunedProfile}), []string{matrix.ProfileAxis}
	return nil
}

func (p *Plan) resolveSearch(catalog profiles.Catalog) error {
	tuning := p.Benchmark.Spec.Tuning
	if tuning == nil {
		return nil
	}
	s := &Search{Tuning: *tuning}
	if space := catalog.Spaces[s.SearchSpace]; space != nil {
		s.space = space.Spec
	} else if s.SearchSpace != "" {
		p.Missing = cmp.Or(p.Missing, fmt.Errorf("SearchSpace %q %w", s.SearchSpace, profiles.ErrNotInCatalog))
	}
	s.Knobs = slices.Concat(s.space.Knobs, s.Params)
	if p.Search = s; p.Rule.Min < 5 {
		p.Warnings = append(p.Warnings, "with fewer than 5 repetitions, the tuner's gain may get no interval, and so no confirmation")
	}
	if err := cmp.Or(s.splitBudget(p.Rule.Min, p.Rule.Max), s.checkLimits(), p.checkKnobs()); err != nil {
		return fmt.Errorf("tuning: %w", err)
	}
	return nil
}

func (s *Search) splitBudget(minBlocks, maxBlocks int) error {
	if s.Budget = cmp.Or(int(s.Trials), defaultBudget); s.Trials == 0 && s.Duration != "" {
		s.Budget = maxBudget
	}
	blocks := min(max(min(s.Budget/7, 10), minBlocks), maxBlocks)
	switch s.Proposals = s.Budget - 2*blocks; {
	case s.Duration != "" && s.Duration.Or(0) <= 0:
		return fmt.Errorf("duration %q is not a length of time, such as 8h", s.Duration)
	case s.Budget < minBudget || s.Budget > maxBudget:
		return fmt.Errorf("trials must be from %d to %d", minBudget, maxBudget)
	case s.Proposals < 2:
		return fmt.Errorf("the closing comparison takes %d of the %d trials and leaves none to search: allow more trials, or fewer repetitions", 2*blocks, s.Budget)
	}
	return nil
}

func (s *Search) checkLimits() error {
	for _, limit := range s.Limits {
		if limit.Min == nil && limit.Max == nil || limit.Min != nil && limit.Max != nil && *limit.Min > *limit.Max {
			return fmt.Errorf("the limit on %q needs min, max, or both in order", limit.Metric.Name)
		}
	}
	return nil
}

func (p *Plan) checkKnobs() (err error) {
	s := p.Search
	for _, scenario := range p.Scenarios {
		if IsTuned(scenario.Variants[0]) {
			return fmt.Errorf("exclude leaves %s nothing to be compared with", scenario.Variants[0].Name)
		}
	}
	for _, param := range s.Params {
		if _, taken := p.Variants[0].Values()[param.Name]; taken {
			return fmt.Errorf("the name %q is taken by the matrix", param.Name)
		} else if err := matrix.CheckName(param.Name); err != nil {
			return err
		} else if param.Default == "" {
			return fmt.Errorf("the param %q needs a default, for the baseline to run with", param.Name)
		}
	}
	if len(s.Knobs) == 0 && s.SearchSpace != "" {
		return nil // The plan says that the space is missing.
	}
	if s.knobs, err = searchspace.Parse(s.Knobs); err != nil {
		return err
	}
	for _, k := range s.knobs[:len(s.space.Knobs)] {
		for i, level := range k.Levels {
			var tuning profiles.Tuning
			if i != k.Default && err == nil {
				err = tuning.Overlay(s.space, v1alpha1.Settings{k.Name: level.Value})
			}
		}
	}
	return err
}

// IsTuned reports whether the variant is the tuner's.
func IsTuned(variant *matrix.Variant) bool { return variant.Profile() == v1alpha1.TunedProfile }

// InSearch reports whether a current Trial belongs to a search, and not to a block of the comparison.
func (p *Plan) InSearch(trial *v1alpha1.Trial) bool {
	variant := p.byName[trial.Spec.Variant]
	return variant != nil && IsTuned(variant) && trial.Spec.Revision == p.searchRevision(variant)
}

// searchRevision leaves out the budget, so that a larger one carries a search on.
func (p *Plan) searchRevision(variant *matrix.Variant) string { return p.Revision(variant) + "-search" }

// candidateRevision has the budget, so that a larger one gets a new candidate.
func (p *Plan) candidateRevision(variant *matrix.Variant) string {
	return p.Revision(variant) + "-" + hashOf(p.Search.Budget, p.Search.Duration)
}

func (p *Plan) trialRevision(variant *matrix.Variant, searching bool) string {
	switch {
	case !IsTuned(variant):
		return p.Revision(variant)
	case searching:
		return p.searchRevision(variant)
	}
	return p.candidateRevision(variant)
}

// searchInputs is what tuning adds to a variant's revision.
func (p *Plan) searchInputs(variant *matrix.Variant) string {
	if p.Search == nil {
		return ""
	}
	if spec := p.Benchmark.Spec; IsTuned(variant) {
		return hashOf(p.Search.Knobs, p.Search.Limits, p.Search.space.Exceptions, spec.Metric, spec.Seed)
	}
	if len(p.Search.Params) == 0 {
		return ""
	}
	return hashOf(p.Search.paramValues(nil))
}

// paramValues gives templates the searched parameters, typed as the matrix would type them.
func (s *Search) paramValues(knobs v1alpha1.Settings) map[string]any {
	values := map[string]any{}
	for _, param := range s.Params {
		text := string(cmp.Or(knobs[param.Name], param.Default))
		values[param.Name] = text
		if value, err := matrix.ParseValue([]byte(text)); err == nil && value.Text() == text {
			values[param.Name] = value.Data
		}
	}
	return values
}

func (s *Search) nodeSettings(knobs v1alpha1.Settings) v1alpha1.Settings {
	settings := maps.Clone(knobs)
	for _, param := range s.Params {
		delete(settings, param.Name)
	}
	return settings
}

// tuningOf is what a Trial asks of its nodes.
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

// applyChoice makes a Trial of the tuner's variant run the tuner's choice.
func (p *Plan) applyChoice(trial *v1alpha1.Trial, choice Choice) *v1alpha1.Trial {
	if trial.Spec.Profile != v1alpha1.TunedProfile {
		return trial
	}
	trial.Spec.Knobs = choice.Knobs
	tuning, _ := p.tuningOf(trial) // Rendering the workload reports it.
	trial.Spec.Settings = tuning.Settings
	if trial.Spec.Purpose == v1alpha1.PurposeConfirm || trial.Spec.Purpose == v1alpha1.PurposeWarmup && !choice.Searching {
		trial.Spec.Candidate = &v1alpha1.Candidate{Matter: choice.Matter, Limits: p.Search.Limits, Node: tuning.NodeTuning}
	}
	return trial
}

// everyKnob sets each knob to its first or last value that is not the default.
func (s *Search) everyKnob(last bool) v1alpha1.Settings {
	settings := v1alpha1.Settings{}
	for _, k := range s.knobs {
		for i, level := range k.Levels {
			if i != k.Default && (last || settings[k.Name] == "") {
				settings[k.Name] = level.Value
			}
		}
	}
	return settings
}

// checkEnds renders the tuner's variant at both ends of all knobs, so that a fault shows before the search.
func (p *Plan) checkEnds(variant *matrix.Variant) error {
	if !IsTuned(variant) {
		return nil
	}
	for _, last := range []bool{false, true} {
		trial := p.NewTrial(variant, Slot{Purpose: v1alpha1.PurposeSearch, Choice: Choice{Knobs: p.Search.everyKnob(last), Searching: true}})
		if err := p.checkTrial(trial); err != nil {
			return err
		}
	}
	return nil
}
