// Package history finds the steps in a sequence of builds.
//
// In a cluster it measures: each new build is paired with the one before, and a suspected step is announced only
// when fresh pairs show it too. In files it can only read the runs that are there.
package history

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/buildcheck"
	"github.com/quietbench/quietbench/internal/results/stopping"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// maxReferences is how many earlier builds are tried before a build runs alone.
	maxReferences = 3
	// One build in creepOneIn is also paired with the anchor.
	creepOneIn = 2
	// A confirmation has its own bounds, so that few repetitions do not keep every step from being announced.
	minConfirmBlocks, maxConfirmBlocks = 5, 20
)

// Input is a build to judge, and the Benchmark's terms.
type Input struct {
	Status v1alpha1.HistoryStatus
	// Build is new, or the newest of Status.
	Build    v1alpha1.Build
	Rule     stopping.Rule
	Question results.Question
}

// Judgement is what the checks of one build have shown.
type Judgement struct {
	Summary v1alpha1.BuildSummary
	Steps   []v1alpha1.Step
}

type judge struct {
	Input
	Judgement
	measure buildcheck.Measure
	// past are the builds before this one.
	past []v1alpha1.BuildSummary
}

// Judge returns false while a check has not finished.
func Judge(in Input, measure buildcheck.Measure) (Judgement, bool) {
	j := &judge{Input: in, measure: measure, past: without(in.Status.Builds, in.Build.Name)}
	last := lo.LastOrEmpty(j.past)
	j.Summary = v1alpha1.BuildSummary{Build: in.Build, Number: last.Number + 1, Anchor: last.Anchor}
	if !j.checkStep() || !j.checkCreep() {
		return Judgement{}, false
	}
	for i := range j.Steps {
		j.Steps[i].Time = j.Summary.Time
	}
	return j.Judgement, true
}

// sinceAnchor lists the earlier builds that still run, from the anchor on. Older ones are beyond a known step.
func (j *judge) sinceAnchor() []v1alpha1.BuildSummary {
	anchor := slices.IndexFunc(j.past, func(b v1alpha1.BuildSummary) bool { return b.Name == j.Summary.Anchor.Name })
	gone := slices.Clone(j.Summary.Gone)
	for _, build := range j.past {
		gone = append(gone, build.Gone...)
	}
	return lo.Filter(j.past[max(0, anchor):], func(b v1alpha1.BuildSummary, _ int) bool {
		return b.Failure == "" && !slices.Contains(gone, b.Name)
	})
}

// checkStep pairs the build with the newest earlier one that runs.
func (j *judge) checkStep() (finished bool) {
	var reference v1alpha1.BuildSummary
	if len(j.Summary.Gone) < maxReferences {
		reference = lo.LastOrEmpty(j.sinceAnchor())
	}
	screen, finished := j.run(j.screenRequest(reference.Name))
	switch {
	case !finished:
		return false
	case screen.BuildFailure != "" && (screen.BuildWasTried || reference.Name == ""):
		j.Summary.Failure = screen.BuildFailure
		// Whatever stops this build may have stopped the references too.
		j.Summary.Gone = nil
		return true
	case reference.Name == "":
		j.Summary.Anchor = j.Build
		return true
	case screen.ReferenceFailure != "" || screen.ReferenceHasGaps:
		j.Summary.Gone = append(j.Summary.Gone, reference.Name)
		return j.checkStep()
	}
	j.Summary.Reference = reference.Name
	confirmation, changes, finished := j.confirm(v1alpha1.StageConfirm, reference.Name, screen)
	if !finished {
		return false
	}
	all := buildcheck.Result{Runs: slices.Concat(screen.Runs, confirmation.Runs)}
	j.Summary.Changes = firstChanges(all.Analyse(j.Question))
	j.announce(v1alpha1.Step{Previous: reference.Name, Untested: j.Summary.Number - reference.Number - 1}, changes)
	return true
}

// checkCreep pairs the build with the anchor, which shows changes that are too small to see in any one build.
func (j *judge) checkCreep() (finished bool) {
	anchor := j.Summary.Anchor
	hasDistantAnchor := j.Summary.Reference != "" && anchor.Name != j.Summary.Reference && anchor.Name != j.Build.Name
	if !hasDistantAnchor || j.Summary.Number%creepOneIn != 0 {
		return true
	}
	screen, finished := j.run(j.fixedRequest(v1alpha1.StageScreenCreep, anchor.Name))
	if !finished {
		return false
	}
	if screen.ReferenceFailure != "" {
		// Registries drop their oldest images first, so those just after the anchor may have gone too.
		j.Summary.Gone = append(j.Summary.Gone, anchor.Name)
		later := j.sinceAnchor()
		j.Summary.Anchor = later[len(later)/2].Build
		return true
	}
	_, changes, finished := j.confirm(v1alpha1.StageConfirmCreep, anchor.Name, screen)
	j.announce(v1alpha1.Step{Previous: anchor.Name, Creep: true}, changes)
	return finished
}

// fixedRequest asks for the fewest repetitions that the Benchmark allows, and for no gate.
func (j *judge) fixedRequest(stage v1alpha1.Stage, reference string) buildcheck.Request {
	return buildcheck.Request{
		Check:    v1alpha1.Check{Number: j.Summary.Number, Stage: stage, Build: j.Build.Name, Reference: reference},
		Rule:     stopping.Rule{Min: j.Rule.Min, Max: j.Rule.Min},
		Question: results.Question{Metrics: buildcheck.WithoutLimits(j.Question.Metrics)},
	}
}

func (j *judge) screenRequest(reference string) buildcheck.Request {
	request := j.fixedRequest(v1alpha1.StageScreen, reference)
	request.Rule = screenRule(j.Rule, j.Question)
	request.Question = j.Question
	return request
}

// screenRule goes beyond the minimum only for a gate, or for a precision that the user has written.
func screenRule(rule stopping.Rule, question results.Question) stopping.Rule {
	if !question.Gated() && !rule.AlwaysPrecise {
		rule.Max = rule.Min
	}
	return rule
}

func confirmRule(rule stopping.Rule) stopping.Rule {
	return stopping.Rule{Min: minConfirmBlocks, Max: max(maxConfirmBlocks, rule.Max)}
}

// MostBlocks is what one build costs in each scenario if a step and creep are both suspected.
func MostBlocks(rule stopping.Rule, question results.Question) int {
	return screenRule(rule, question).Max + rule.Min + 2*confirmRule(rule).Max
}

// confirm measures the scenarios with a suspected change again, and returns the changes that the fresh pairs show too.
func (j *judge) confirm(
	stage v1alpha1.Stage, reference string, screen buildcheck.Result,
) (confirmation buildcheck.Result, changes []v1alpha1.Change, finished bool) {
	suspects := j.suspects(screen)
	if len(suspects) == 0 {
		return confirmation, nil, true
	}
	request := j.fixedRequest(stage, reference)
	smallest := lo.Min(lo.Map(suspects, func(c v1alpha1.Change, _ int) float64 { return size(c) }))
	request.Rule = confirmRule(j.Rule)
	request.Rule.Precision = min(j.Rule.Precision, smallest)
	request.Scenarios = lo.Uniq(lo.Map(suspects, func(c v1alpha1.Change, _ int) string { return c.Scenario }))
	confirmation, finished = j.run(request)
	if !finished {
		return confirmation, nil, false
	}
	suspected := lo.KeyBy(suspects, results.DescribeResult)
	for _, comparison := range confirmation.Analyse(request.Question).Comparisons() {
		change := comparison.AsChange()
		suspect, isSuspect := suspected[results.DescribeResult(change)]
		if isSuspect && comparison.Verdict != results.Unclear && rises(change) == rises(suspect) {
			changes = append(changes, change)
		}
	}
	return confirmation, changes, true
}

// suspects are the changes that are as large as the Benchmark's precision, and those that fail its gate.
func (j *judge) suspects(screen buildcheck.Result) []v1alpha1.Change {
	var suspects []v1alpha1.Change
	for _, row := range screen.Analyse(j.Question).Rows() {
		comparison := row.Variant.Comparison
		if comparison == nil || !comparison.HasResult() {
			continue
		}
		gate, _ := row.Gate()
		failsGate := gate == results.GateWorse && comparison.Verdict == results.Worse
		if change := comparison.AsChange(); failsGate || size(change) >= j.Rule.Precision {
			suspects = append(suspects, change)
		}
	}
	return suspects
}

// size is 0.03 for a change of 3 %, and infinite for one from zero.
func size(change v1alpha1.Change) float64 {
	if change.Ratio == nil {
		return math.Inf(1)
	}
	return math.Abs(*change.Ratio - 1)
}

func rises(change v1alpha1.Change) bool { return change.Ratio == nil || *change.Ratio > 1 }

// announce adds a step for each change, the largest first. Later builds are then checked for creep against this one.
func (j *judge) announce(step v1alpha1.Step, changes []v1alpha1.Change) {
	slices.SortStableFunc(changes, func(a, b v1alpha1.Change) int { return cmp.Compare(size(b), size(a)) })
	step.Build = j.Build.Name
	for _, change := range lo.Slice(changes, 0, maxStepsPerBuild) {
		step.Change = change
		j.Steps = append(j.Steps, step)
		j.Summary.Anchor = j.Build
	}
	j.Summary.OmittedSteps += int32(max(0, len(changes)-maxStepsPerBuild))
}

// run also moves the build's time to the end of the check.
func (j *judge) run(request buildcheck.Request) (buildcheck.Result, bool) {
	result, finished := j.measure(request)
	j.Summary.Time = latestEnd(j.Summary.Time, lo.ToSlicePtr(result.Runs))
	return result, finished
}

// latestEnd has whole seconds, as a status does. It is nil if there is no time at all.
func latestEnd(latest *metav1.Time, runs []*results.RunRecord) *metav1.Time {
	for _, run := range runs {
		if run.EndTime != nil && (latest == nil || run.EndTime.After(latest.Time)) {
			latest = new(metav1.NewTime(run.EndTime.Time).Rfc3339Copy())
		}
	}
	return latest
}

func firstChanges(doc *results.Document) []v1alpha1.Change {
	var changes []v1alpha1.Change
	for _, comparison := range doc.Comparisons() {
		if comparison.HasResult() && len(changes) < maxChanges {
			changes = append(changes, comparison.AsChange())
		}
	}
	return changes
}
