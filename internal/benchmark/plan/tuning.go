package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quietbench/quietbench/internal/benchmark/earlier"
	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	defaultBudget = 60
	minBudget     = 12
	maxBudget     = 500
	// minBlocksForInterval is the fewest pairs that give a confidence interval.
	minBlocksForInterval = 5
)

// Search is a Benchmark's tuning, checked. In each scenario the tuner has one
// variant, profile=auto-tuned: the baseline, with the tuner's choice applied.
type Search struct {
	v1alpha1.Tuning
	// Knobs are the search space's, then the workload's.
	Knobs []v1alpha1.Knob
	// AllConstraints are the search space's, then the Benchmark's.
	AllConstraints []string
	// Budget is the trials of a scenario, and Proposals the part of it that the search may use.
	// The rest is for blocks that pair the candidate with the baseline.
	Budget, Proposals int
	// ClosingBlocks is the fewest of those blocks that tuning.duration must leave time for.
	ClosingBlocks int

	space    v1alpha1.SearchSpaceSpec
	knobs    []searchspace.Knob
	defaults v1alpha1.Settings
	// rules and formula are nil while the search space is missing. formula is also nil without a goal.
	rules   *searchspace.Rules
	formula *searchspace.Formula
}

// addTunedProfile gives the tuner its variant, and makes it compete with the other profiles alone.
func (p *Plan) addTunedProfile(spec *v1alpha1.BenchmarkSpec) error {
	listed := slices.Contains(spec.Profiles, v1alpha1.TunedProfile)
	switch {
	case spec.Tuning == nil && listed:
		return fmt.Errorf("the profile %s needs spec.tuning", v1alpha1.TunedProfile)
	case spec.Tuning == nil:
		return nil
	case spec.EveryNode:
		return errors.New("tuning cannot be combined with everyNode")
	case slices.ContainsFunc(spec.Compare, func(axis string) bool { return axis != matrix.ProfileAxis }):
		p.Warnings = append(p.Warnings,
			"with tuning only profiles are compared: each build and each point of the matrix is tuned by itself")
	}
	isTuned := func(name string) bool { return name == v1alpha1.TunedProfile }
	others := slices.DeleteFunc(slices.Clone(spec.Profiles), isTuned)
	if len(others) == 0 {
		others = []string{v1alpha1.DefaultProfile}
	}
	spec.Profiles = slices.Concat(others, []string{v1alpha1.TunedProfile})
	spec.Compare = []string{matrix.ProfileAxis}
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
		p.noteMissing(fmt.Errorf("SearchSpace %q %w", s.SearchSpace, profiles.ErrNotInCatalog))
	}
	s.Knobs = slices.Concat(s.space.Knobs, s.Params)
	s.AllConstraints = slices.Concat(s.space.Constraints, s.Constraints)
	p.Search = s
	if max(p.Rule.Min, int(s.Pairs)) < minBlocksForInterval {
		p.Warnings = append(p.Warnings,
			"with fewer than 5 repetitions, the tuner's gain may get no interval, and so no confirmation")
	}
	if err := p.checkSearch(); err != nil {
		return fmt.Errorf("tuning: %w", err)
	}
	return nil
}

func (p *Plan) checkSearch() error {
	if err := p.Search.splitBudget(p.Rule.Min, p.Rule.Max); err != nil {
		return err
	}
	if err := p.addPairs(); err != nil {
		return err
	}
	if err := p.Search.checkLimits(); err != nil {
		return err
	}
	for _, scenario := range p.Scenarios {
		if IsTuned(scenario.Variants[0]) {
			return fmt.Errorf("exclude leaves %s nothing to be compared with", scenario.Variants[0].Name)
		}
	}
	if err := p.checkParams(); err != nil {
		return err
	}
	if err := p.Search.parseKnobs(); err != nil {
		return err
	}
	return p.checkAgainstKnobs()
}

// checkAgainstKnobs checks all that names knobs, once those of the search space are known.
func (p *Plan) checkAgainstKnobs() (err error) {
	s := p.Search
	if s.SearchSpace != "" && p.inputs.Catalog.Spaces[s.SearchSpace] == nil {
		return nil
	}
	if s.rules, err = searchspace.NewRules(s.knobs, s.AllConstraints); err != nil {
		return err
	}
	if err := p.compileGoal(); err != nil {
		return fmt.Errorf("goal: %w", err)
	}
	warnings, err := earlier.Check(s.StartFrom, s.knobs, p.objectiveAsStated())
	if err != nil {
		return fmt.Errorf("startFrom: %w", err)
	}
	p.Warnings = append(p.Warnings, warnings...)
	return nil
}

// addPairs lengthens the closing comparison. It must follow splitBudget, so that the search stays as it was.
func (p *Plan) addPairs() error {
	pairs := int(p.Search.Pairs)
	if pairs < 0 || pairs > maxRepetitions {
		return fmt.Errorf("pairs must be from 1 to %d", maxRepetitions)
	}
	p.Search.ClosingBlocks = p.Rule.Min
	p.Rule.Min = max(p.Rule.Min, pairs)
	p.Rule.Max = max(p.Rule.Max, pairs)
	return nil
}

// splitBudget sets Budget and Proposals.
func (s *Search) splitBudget(minBlocks, maxBlocks int) error {
	switch {
	case s.Trials != 0:
		s.Budget = int(s.Trials)
	case s.Duration != "":
		s.Budget = maxBudget
	default:
		s.Budget = defaultBudget
	}
	// The closing comparison gets a block of two trials for every 7 in the budget, and at most 10 blocks.
	// The Benchmark's repetitions override that.
	blocks := min(s.Budget/7, 10)
	blocks = min(max(blocks, minBlocks), maxBlocks)
	s.Proposals = s.Budget - 2*blocks
	switch {
	case s.Duration != "" && s.Duration.Or(0) <= 0:
		return fmt.Errorf("duration %q is not a length of time, such as 8h", s.Duration)
	case s.Budget < minBudget || s.Budget > maxBudget:
		return fmt.Errorf("trials must be from %d to %d", minBudget, maxBudget)
	case s.Proposals < 2:
		return fmt.Errorf("the closing comparison takes %d of the %d trials and leaves none to search: "+
			"allow more trials, or fewer repetitions", 2*blocks, s.Budget)
	}
	return nil
}

func (s *Search) checkLimits() error {
	for _, limit := range s.Limits {
		if err := results.CheckTuningLimit(limit); err != nil {
			return fmt.Errorf("the limit on %q: %w", limit.Metric.Name, err)
		}
	}
	return nil
}

func (p *Plan) checkParams() error {
	for _, param := range p.Search.Params {
		if _, taken := p.Variants[0].Values()[param.Name]; taken {
			return fmt.Errorf("the name %q is taken by the matrix", param.Name)
		}
		if err := matrix.CheckName(param.Name); err != nil {
			return err
		}
		if param.Default == "" {
			return fmt.Errorf("the param %q needs a default, for the baseline to run with", param.Name)
		}
	}
	return nil
}

// parseKnobs also checks that each value of the search space is an allowed node setting.
func (s *Search) parseKnobs() error {
	if len(s.Knobs) == 0 && s.SearchSpace != "" {
		// The plan's Missing names the search space.
		return nil
	}
	var err error
	if s.knobs, err = searchspace.Parse(s.Knobs); err != nil {
		return err
	}
	s.defaults = searchspace.Defaults(s.knobs)
	for _, knob := range s.knobs[:len(s.space.Knobs)] {
		for _, value := range nonDefaultValues(knob) {
			var tuning profiles.Tuning
			if err := tuning.Overlay(s.space, v1alpha1.Settings{knob.Name: value}); err != nil {
				return err
			}
		}
	}
	return nil
}

func nonDefaultValues(knob searchspace.Knob) []v1alpha1.Text {
	var values []v1alpha1.Text
	for i, level := range knob.Levels {
		if i != knob.Default {
			values = append(values, level.Value)
		}
	}
	return values
}

// IsTuned reports whether the variant is the tuner's.
func IsTuned(variant *matrix.Variant) bool { return variant.Profile() == v1alpha1.TunedProfile }
