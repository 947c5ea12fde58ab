package history

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Timeline is a history as it is shown: that of a Benchmark, or one that was found in files.
type Timeline struct {
	v1alpha1.HistoryStatus
	// Notes say what was not compared, and how far the steps can be trusted.
	Notes []string
}

// TimelineOf takes the document's history if it has one. Otherwise its variants are the builds.
func TimelineOf(doc *results.Document) (Timeline, error) {
	if doc.History == nil {
		return findInRuns(doc)
	}
	return Timeline{HistoryStatus: *doc.History, Notes: statusNotes(*doc.History)}, nil
}

func statusNotes(status v1alpha1.HistoryStatus) []string {
	var failed, gone, alone, crowded, notes []string
	hasRun := false
	for _, build := range status.Builds {
		gone = append(gone, build.Gone...)
		switch {
		case build.Failure != "":
			failed = append(failed, fmt.Sprintf("%s (%.100s)", build.Name, build.Failure))
		case build.Reference == "" && hasRun:
			alone = append(alone, build.Name)
		case build.OmittedSteps > 0:
			crowded = append(crowded, fmt.Sprintf("%s has %d more", build.Name, build.OmittedSteps))
		}
		hasRun = hasRun || build.Failure == ""
	}
	list := func(what string, items []string) {
		if len(items) > 0 {
			notes = append(notes, what+": "+humanize.FirstFew(items))
		}
	}
	list("these builds did not run", failed)
	list("these look worse than their references, and no fresh pairs have confirmed it", unconfirmedLosses(status))
	list("these no longer ran, and were replaced as references", gone)
	list("these were compared with nothing, as no recent build would run", alone)
	list(fmt.Sprintf("only the %d largest steps of a build are listed", maxStepsPerBuild), crowded)
	if older := int(lo.FirstOrEmpty(status.Builds).Number) - 1; older > 0 || status.OmittedSteps > 0 {
		notes = append(notes, fmt.Sprintf("left out: %s and %s, which the planner's archive has if there is one",
			humanize.Count(max(0, older), "older build"), humanize.Count(int(status.OmittedSteps), "older step")))
	}
	return notes
}

// unconfirmedLosses names the builds whose pairs, taken together, show a loss that has no step.
func unconfirmedLosses(status v1alpha1.HistoryStatus) []string {
	const smallest = 0.02
	if status.OmittedSteps > 0 {
		oldest := lo.FirstOrEmpty(status.Steps).Build
		status.Builds = lo.DropWhile(status.Builds, func(b v1alpha1.BuildSummary) bool { return b.Name != oldest })
	}
	hasStep := lo.KeyBy(status.Steps, func(step v1alpha1.Step) string { return step.Build })
	isLoss := func(c v1alpha1.Change) bool { return c.Verdict == string(results.Worse) && size(c) >= smallest }
	return lo.FilterMap(status.Builds, func(build v1alpha1.BuildSummary, _ int) (string, bool) {
		return build.Name, lo.SomeBy(build.Changes, isLoss) && !lo.HasKey(hasStep, build.Name)
	})
}

// Headline sums up the steps in a sentence or two.
func (t Timeline) Headline() string {
	builds := humanize.Count(len(t.Builds), "build")
	if len(t.Steps) == 0 {
		return "No step was found in " + builds + "."
	}
	newest := t.Steps[len(t.Steps)-1].Build
	step, _ := lo.Find(t.Steps, func(step v1alpha1.Step) bool { return step.Build == newest })
	return fmt.Sprintf("%s in %s. The newest: %s.", humanize.Count(len(t.Steps), "step"), builds, Describe(step))
}

// Describe says what a step is, without a full stop.
func Describe(step v1alpha1.Step) string {
	text := fmt.Sprintf("%s is %s than %s: %s %s",
		step.Build, step.Verdict, step.Previous, results.DescribeResult(step.Change), results.DescribeChange(step.Change))
	if doubt := doubtAbout(step); doubt != "" {
		text += "; " + doubt
	}
	return text
}

// doubtAbout is empty if the step is that of its build alone.
func doubtAbout(step v1alpha1.Step) string {
	switch {
	case step.Creep:
		return "creep over the builds between them"
	case step.Untested > 0:
		return humanize.Count(int(step.Untested), "build") + " between them did not run"
	}
	return ""
}

// Remark says of the step at this position whether it is uncertain, or else whether it undoes an earlier one.
func (t Timeline) Remark(position int) string {
	step := t.Steps[position]
	earlier, _, found := lo.FindLastIndexOf(t.Steps[:position], func(other v1alpha1.Step) bool {
		return results.DescribeResult(other.Change) == results.DescribeResult(step.Change)
	})
	var recovery string
	if found && earlier.Verdict == string(results.Worse) && step.Verdict == string(results.Better) {
		recovery = lo.Ternary(undoes(step, earlier), "recovers from ", "partly recovers from ") + earlier.Build
	}
	return cmp.Or(doubtAbout(step), recovery)
}

// undoes is false only if the intervals show that some of the earlier loss is left.
func undoes(step, earlier v1alpha1.Step) bool {
	if step.Low == nil || step.High == nil || earlier.Low == nil || earlier.High == nil {
		return true
	}
	if rises(earlier.Change) {
		return *earlier.Low**step.Low <= 1
	}
	return *earlier.High**step.High >= 1
}

func stepID(step v1alpha1.Step) [3]string {
	return [3]string{step.Build, results.DescribeResult(step.Change), step.Verdict}
}
