package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/results/bisect"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// MaxBuildsInStatus is the schema's bound on status.builds.
const MaxBuildsInStatus = 100

const (
	defaultBisectBudget = 200
	maxBisectBudget     = 2000
)

// ChecksBuilds reports whether the builds are compared two at a time, as in a history or a bisection.
func (p *Plan) ChecksBuilds() bool {
	return p.Benchmark.Spec.History != nil || p.Benchmark.Spec.Bisect != nil
}

// Build returns a build of the plan with its value.
func (p *Plan) Build(name string) v1alpha1.Build {
	return v1alpha1.Build{Name: name, Value: p.buildValues[name]}
}

// resolveBuilds makes the spec list all builds that may run, and sets buildValues.
func (p *Plan) resolveBuilds(spec *v1alpha1.BenchmarkSpec) error {
	for _, name := range slices.Sorted(maps.Keys(spec.BuildValues)) {
		if !slices.Contains(spec.Builds, name) || spec.BuildValues[name] == "" {
			return fmt.Errorf("buildValues: %q must be one of the builds, and have a value", name)
		}
	}
	p.buildValues = lo.Assign(spec.BuildValues)
	if err := checkHistoryAndBisect(spec); err != nil {
		return err
	}
	if p.ChecksBuilds() {
		spec.Compare = []string{matrix.BuildAxis}
	}
	built := p.Benchmark.Status.Builds
	if spec.History != nil {
		spec.Builds = p.buildsOfHistory()
	} else {
		spec.Builds = slices.Concat(spec.Builds, lo.Without(built, spec.Builds...))
	}
	if spec.History == nil && len(built) >= MaxBuildsInStatus {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"Builds after the first %d are not measured: set spec.history to follow them without end", MaxBuildsInStatus))
	}

	if spec.History != nil && spec.TTLAfterFinished != "" {
		p.Warnings = append(p.Warnings, "ttlAfterFinished deletes the whole history once no build has come for that long")
	}
	switch {
	case len(spec.Builds) > 0:
		return nil
	case len(spec.BuildConfigs) > 0:
		p.noteMissing(fmt.Errorf("no Build of %s has completed yet", strings.Join(spec.BuildConfigs, " or ")))
	case spec.History != nil:
		p.noteMissing(errors.New("the history has no build yet"))
	default:
		return nil
	}
	spec.Builds = []string{"not-built-yet"}
	return nil
}

// buildsOfHistory has the measured builds too, which can be references when the spec no longer lists them.
func (p *Plan) buildsOfHistory() []string {
	measured := lo.FromPtr(p.Benchmark.Status.History).Builds
	var builds []v1alpha1.Build
	for _, summary := range measured {
		builds = append(builds, summary.Anchor, summary.Build)
	}
	var names []string
	for _, build := range lo.Compact(builds) {
		names = append(names, build.Name)
		if build.Value != "" && !slices.Contains(p.Benchmark.Spec.Builds, build.Name) {
			p.buildValues[build.Name] = build.Value
		}
	}
	return lo.Uniq(slices.Concat(names, history.Pending(p.Benchmark)))
}

func checkHistoryAndBisect(spec *v1alpha1.BenchmarkSpec) error {
	field := lo.Ternary(spec.History != nil, "history", "bisect")
	switch {
	case spec.History == nil && spec.Bisect == nil:
		return nil
	case spec.History != nil && spec.Bisect != nil:
		return errors.New("set either history or bisect")
	case spec.Tuning != nil || spec.EveryNode:
		return fmt.Errorf("%s cannot be combined with tuning or everyNode", field)
	case len(lo.Without(spec.Compare, matrix.BuildAxis)) > 0:
		return fmt.Errorf("%s compares only builds, so remove compare", field)
	case spec.History != nil:
		return checkCount("history.keep", spec.History.Keep, history.MaxBuilds)
	case len(spec.Builds) < 2 || len(spec.BuildConfigs) > 0:
		return errors.New("bisect needs at least two builds, oldest first, and no buildConfigs")
	}
	return checkCount("bisect.budget", spec.Bisect.Budget, maxBisectBudget)
}

// BisectBudget is the most runs of a bisection. By default it grows with the scenarios, in which the ends are compared.
func (p *Plan) BisectBudget() int {
	if budget := p.Benchmark.Spec.Bisect.Budget; budget > 0 {
		return int(budget)
	}
	return max(defaultBisectBudget, 4*bisect.MinBudget*len(p.Scenarios))
}

func (p *Plan) checkBisectBudget() error {
	if least := bisect.MinBudget * len(p.Scenarios); p.Benchmark.Spec.Bisect != nil && p.BisectBudget() < least {
		return fmt.Errorf("bisect.budget must be at least %d runs for each scenario, and so %d", bisect.MinBudget, least)
	}
	return nil
}

// TrialsPerBuild returns the fewest and the most trials of one build of a history, if none fails.
func (p *Plan) TrialsPerBuild() (least, most int) {
	perBlock := len(p.Scenarios) * (2 + p.UnmeasuredPerBlock())
	return perBlock * p.Rule.Min, perBlock * history.MostBlocks(p.Rule, p.Question())
}

// trialsOfChecks is Trials for a history or a bisection.
func (p *Plan) trialsOfChecks() (least, most int) {
	if p.Benchmark.Spec.Bisect != nil {
		return bisect.MinBudget / 2 * len(p.Scenarios), p.BisectBudget() / 2 * (2 + p.UnmeasuredPerBlock())
	}
	least, most = p.TrialsPerBuild()
	pending := len(history.Pending(p.Benchmark))
	return least * pending, most * pending
}
