package nexttrial

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/results/bisect"
	"github.com/quietbench/quietbench/internal/results/buildcheck"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxFailureLength keeps the summaries of a history small.
const maxFailureLength = 200

// checker runs the checks of a history or a bisection. Each is a series of two builds in each of its scenarios.
type checker struct {
	*Input
	trialsOf map[v1alpha1.Check][]*v1alpha1.Trial
	schedule
	// lastScreen has the series of the last check of the stage Screen that has finished.
	lastScreen []*series
}

func scheduleChecks(in *Input) schedule {
	c := &checker{Input: in}
	c.trialsOf = lo.GroupBy(in.Trials, func(trial *v1alpha1.Trial) v1alpha1.Check { return trial.Spec.Check })
	if in.spec().Bisect != nil {
		c.searchBuilds()
	} else {
		c.judgeBuild()
	}
	return c.schedule
}

func (c *checker) searchBuilds() {
	search := bisect.Input{Builds: c.spec().Builds, Budget: c.Plan.BisectBudget(), Question: c.Plan.Question()}
	outcome := bisect.Search(search, c.measure)
	outcome.Runs = int32(lo.CountBy(c.Trials, func(trial *v1alpha1.Trial) bool {
		return isMeasured(trial) && trial.Status.Outcome != ""
	}))
	c.bisect = &outcome.BisectStatus
	c.failure = outcome.Failure
	if len(c.open) > 0 {
		c.laterTrials = bisect.RunsLeft(outcome)
	}
}

// judgeBuild takes the next build. Without one it takes the newest again, whose Trials an edit may have superseded.
func (c *checker) judgeBuild() {
	status := lo.FromPtr(c.Plan.Benchmark.Status.History)
	pending := history.Pending(c.Plan.Benchmark)
	build := c.Plan.Build(lo.FirstOr(pending, lo.LastOrEmpty(status.Builds).Name))
	perBuild, _ := c.Plan.TrialsPerBuild()
	c.laterTrials = perBuild * max(0, len(pending)-1)

	in := history.Input{Status: status, Build: build, Rule: c.Plan.Rule, Question: c.Plan.Question()}
	judgement, finished := history.Judge(in, c.measure)
	if !finished {
		return
	}
	if judged := history.Add(status, judgement, c.spec().Builds); !equality.Semantic.DeepEqual(&status, judged) {
		c.history = judged
	}
	c.failure = cmp.Or(missingResults(c.lastScreen), judgement.Summary.Failure)
}

// measure is a buildcheck.Measure.
func (c *checker) measure(request buildcheck.Request) (buildcheck.Result, bool) {
	all := c.seriesFor(request)
	if slices.ContainsFunc(all, (*series).unfinished) {
		c.open = all
		return buildcheck.Result{}, false
	}
	if request.Stage == v1alpha1.StageScreen {
		c.lastScreen = all
	}
	trials := c.trialsOf[request.Check]
	result := buildcheck.Result{Runs: recordsOf(trials), BuildFailure: failureOf(request.Build, trials)}
	if request.Reference != "" {
		result.ReferenceFailure = failureOf(request.Reference, trials)
	}
	result.BuildWasTried = slices.ContainsFunc(trials, func(trial *v1alpha1.Trial) bool {
		return trial.Spec.Build == request.Build && !isSetup(trial)
	})
	result.ReferenceHasGaps = slices.ContainsFunc(all, (*series).lacksOnlyItsBaseline)
	return result, true
}

func (c *checker) seriesFor(request buildcheck.Request) []*series {
	trials := c.trialsOf[request.Check]
	trialsOf := lo.GroupBy(trials, func(trial *v1alpha1.Trial) string { return trial.Spec.Scenario })
	var all []*series
	for _, scenario := range c.Plan.Scenarios {
		pair := pairIn(scenario, request.Check)
		if pair == nil || (request.Scenarios != nil && !slices.Contains(request.Scenarios, scenario.Name)) {
			continue
		}
		s := &series{Input: c.Input, scenario: pair, check: request.Check, rule: request.Rule}
		for _, trial := range trialsOf[scenario.Name] {
			s.add(trial)
		}
		if s.hasBrokenSide() {
			s.rule.Min = len(s.trialsByBlock)
			s.rule.Max = len(s.trialsByBlock)
		}
		all = append(all, s)
	}

	question := request.Question
	question.Scenarios = len(all)
	if len(all) > 1 {
		question.KnownResults = question.CountResults(recordsOf(trials))
	}
	for _, s := range all {
		s.ownQuestion = &question
	}
	return all
}

// pairIn returns a scenario with the check's builds alone, or nil if one of them is excluded from it.
// A build is screened even where its reference is excluded, so that it cannot fail there unseen.
func pairIn(scenario *matrix.Scenario, check v1alpha1.Check) *matrix.Scenario {
	variantOf := func(build string) *matrix.Variant {
		return lo.FindOrElse(scenario.Variants, nil, func(v *matrix.Variant) bool { return v.Build() == build })
	}
	reference, build := variantOf(check.Reference), variantOf(check.Build)
	if build == nil || (reference == nil && check.Stage != v1alpha1.StageScreen) {
		return nil
	}
	return &matrix.Scenario{Name: scenario.Name, Variants: lo.Compact([]*matrix.Variant{reference, build})}
}

func (s *series) lacksOnlyItsBaseline() bool {
	return len(s.measured) > 0 && !s.measured[s.scenario.Variants[0].Name]
}

func (s *series) unfinished() bool {
	blocks, laterTrials := s.blocks(1)
	return laterTrials > 0 || slices.ContainsFunc(blocks, (*block).unfinished)
}

// hasBrokenSide reports whether a build has only failed, as often as spec.stopAfterFailures allows.
func (s *series) hasBrokenSide() bool {
	limit := int(s.failureLimit())
	return limit > 0 && slices.ContainsFunc(s.scenario.Variants, func(v *matrix.Variant) bool {
		return !s.measured[v.Name] && s.failed[v.Name] >= limit
	})
}

// failureOf is empty if the build has given a number in one of the trials.
func failureOf(build string, trials []*v1alpha1.Trial) string {
	// Any one message will do, but it must not depend on the order of the Trials.
	var own, ofSetup string
	for _, trial := range trials {
		switch {
		case trial.Spec.Build == build && gaveNumber(trial):
			return ""
		case isSetup(trial):
			ofSetup = max(ofSetup, trial.Status.Message)
		case trial.Spec.Build == build:
			own = max(own, trial.Status.Message)
		}
	}
	return lo.Ellipsis(cmp.Or(own, ofSetup, "it has not run"), maxFailureLength)
}
