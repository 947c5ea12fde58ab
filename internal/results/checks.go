package results

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// FromBenchmark analyses a Benchmark's Trials, and adds what only its status has: the nodes left out, and the history.
func FromBenchmark(benchmark *v1alpha1.Benchmark, trials []v1alpha1.Trial) *Document {
	doc := FromTrials(benchmark.Name, trials, MetricsOf(&benchmark.Spec)...).WithLeftOut(benchmark.Status.LeftOutNodes)
	if benchmark.Spec.History != nil {
		history := lo.FromPtr(benchmark.Status.History)
		history.Forgotten = nil
		history.Builds = withUnmeasured(history.Builds, slices.Concat(benchmark.Spec.Builds, benchmark.Status.Builds))
		doc.History = &history
	}
	return doc
}

// withUnmeasured adds the last listed build if it has no summary yet, so that an older one is not taken for the newest.
func withUnmeasured(builds []v1alpha1.BuildSummary, listed []string) []v1alpha1.BuildSummary {
	last := lo.LastOrEmpty(listed)
	if last == "" || slices.ContainsFunc(builds, func(b v1alpha1.BuildSummary) bool { return b.Name == last }) {
		return builds
	}
	unmeasured := v1alpha1.BuildSummary{
		Build: v1alpha1.Build{Name: last}, Number: lo.LastOrEmpty(builds).Number + 1, Failure: "it has not been measured yet",
	}
	return append(slices.Clone(builds), unmeasured)
}

// ShownBuild is the build of a history that the results are about. It is empty without runs.
func (d *Document) ShownBuild() string {
	return lo.FromPtr(lo.FirstOrEmpty(slices.Concat(byScenario(d.Runs)...))).Check.Build
}

// checkNewestBuild fails unless the results of a history compare its newest build, wherever a loss is gated.
func (d *Document) checkNewestBuild() []*check {
	if d.History == nil {
		return nil
	}
	newest := lo.LastOrEmpty(d.History.Builds)
	isUncompared := func(s *Scenario) bool { return d.lossLimit(s) != nil && !s.HasComparisons() }
	switch {
	case newest.Failure != "":
		return []*check{brokenCheck("the newest build, %s, has no result: %s", newest.Name, newest.Failure)}
	case d.ShownBuild() != newest.Name:
		return []*check{brokenCheck("the runs are not those of the newest build, %s", newest.Name)}
	case slices.ContainsFunc(d.Results(), isUncompared):
		return []*check{brokenCheck("there is nothing to compare %s with: it is the first build of the history, "+
			"or no earlier one runs in each scenario", newest.Name)}
	}
	return nil
}

// ReadingNotes are those of Notes that say how the files were read.
func (d *Document) ReadingNotes() []string {
	return slices.Concat(d.ignoredColumnNotes(), d.directionNotes(), d.OtherMetricNotes())
}

// OtherMetricNotes names the metrics of the logs that no result is about.
func (d *Document) OtherMetricNotes() []string {
	inLogs := d.metricNames(func(m v1alpha1.Metric) bool { return !IsUsage(m) })
	others := lo.Without(inLogs, lo.Map(d.Results(), func(s *Scenario, _ int) string { return s.Metric })...)
	if len(others) == 0 {
		return nil
	}
	return []string{"not looked at, unless --metric names them: " + humanize.FirstFew(others)}
}

// ConditionNotes are those of Notes that say that the runs may have been disturbed.
func (d *Document) ConditionNotes() []string {
	return lo.Compact(append(d.unreservedNotes(), d.describeUnchecked()))
}

// ofNewestCheck keeps the runs that pair the newest build of a history with its reference, or the two ends of a
// bisection. The others ran on other days, beside other builds. Runs that have no such check are all kept.
func ofNewestCheck(runs []*RunRecord) []*RunRecord {
	screens := lo.Filter(runs, func(r *RunRecord, _ int) bool { return r.Check.Stage == v1alpha1.StageScreen })
	if len(screens) == 0 {
		return runs
	}
	// A build whose reference has gone is screened again, with another or alone. Of two references that
	// have run, the first lacked a scenario, and MaxFunc takes the first of equals.
	slices.Reverse(screens)
	newest := slices.MaxFunc(screens, func(a, b *RunRecord) int {
		return cmp.Or(cmp.Compare(a.Check.Number, b.Check.Number), cmp.Compare(a.showsReference(), b.showsReference()))
	})
	confirmation := newest.Check
	confirmation.Stage = v1alpha1.StageConfirm
	return lo.Filter(runs, func(r *RunRecord, _ int) bool { return r.Check == newest.Check || r.Check == confirmation })
}

// showsReference is 2 for a good run of its check's reference, 1 if the check needs none, and otherwise 0.
func (r *RunRecord) showsReference() int {
	switch {
	case r.Build == r.Check.Reference && r.Outcome == v1alpha1.OutcomeSucceeded:
		return 2
	case r.Check.Reference == "":
		return 1
	}
	return 0
}

// mergeHistories returns nil if no document has a history. Of two summaries of one build, the later file's counts.
func mergeHistories(documents []*Document) *v1alpha1.HistoryStatus {
	var merged *v1alpha1.HistoryStatus
	for _, d := range documents {
		if d.History == nil {
			continue
		}
		merged = cmp.Or(merged, &v1alpha1.HistoryStatus{})
		replaced := lo.KeyBy(d.History.Builds, func(b v1alpha1.BuildSummary) string { return b.Name })
		steps := lo.Reject(merged.Steps, func(s v1alpha1.Step, _ int) bool { return lo.HasKey(replaced, s.Build) })
		builds := lo.Reject(merged.Builds, func(b v1alpha1.BuildSummary, _ int) bool { return lo.HasKey(replaced, b.Name) })
		merged.Steps = slices.Concat(steps, d.History.Steps)
		merged.Builds = slices.Concat(builds, d.History.Builds)
		merged.OmittedSteps = max(merged.OmittedSteps, d.History.OmittedSteps)
	}
	if merged != nil {
		sortHistory(merged)
	}
	return merged
}

// sortHistory puts first the steps whose builds have no summary any more.
func sortHistory(history *v1alpha1.HistoryStatus) {
	slices.SortStableFunc(history.Builds, func(a, b v1alpha1.BuildSummary) int { return cmp.Compare(a.Number, b.Number) })
	builds := lo.KeyBy(history.Builds, func(b v1alpha1.BuildSummary) string { return b.Name })
	slices.SortStableFunc(history.Steps, func(a, b v1alpha1.Step) int {
		return cmp.Compare(builds[a.Build].Number, builds[b.Build].Number)
	})
	history.Steps = lo.UniqBy(history.Steps, func(s v1alpha1.Step) [3]string {
		return [3]string{s.Build, s.Scenario, ChangeID(s.Change)}
	})
}
