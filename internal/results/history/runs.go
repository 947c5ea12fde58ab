package history

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxBuildsInRuns bounds the search, whose time grows with the square of the builds.
const maxBuildsInRuns = 5000

// finder looks for steps in runs that cannot be made again.
type finder struct {
	Timeline
	// positions has each build's index in Builds.
	positions map[string]int
	// results is the number that verdicts are corrected for.
	results int
	// resolution is the largest step that could have been missed.
	resolution float64
	unpaired   bool
	leftOut    []string
	// valueless builds lack a result, and untestable ones stand out in too few runs to be called a step.
	valueless, untestable []string
	// warnings are about whole results.
	warnings []string
}

func findInRuns(doc *results.Document) (Timeline, error) {
	runs := runsByBuild(doc.Runs)
	f := &finder{positions: map[string]int{}}
	for i, ofBuild := range lo.PartitionBy(lo.ToSlicePtr(runs), func(r *results.RunRecord) string { return r.Variant }) {
		build := v1alpha1.Build{Name: ofBuild[0].Variant}
		f.positions[build.Name] = i
		summary := v1alpha1.BuildSummary{Build: build, Number: int32(i + 1), Time: latestEnd(nil, ofBuild[:1])}
		f.Builds = append(f.Builds, summary)
	}
	if len(f.Builds) > maxBuildsInRuns {
		return Timeline{}, fmt.Errorf("there are %d builds, and the limit is %d", len(f.Builds), maxBuildsInRuns)
	}
	if err := checkOrder(runs, f.positions); err != nil {
		return Timeline{}, err
	}
	byBuild := results.New(doc.Name, runs, doc.Metrics)
	compared := lo.Filter(byBuild.Results(), func(s *results.Scenario, _ int) bool { return len(f.buildsOf(s)) > 1 })
	if len(compared) == 0 {
		return Timeline{}, errors.New("a history needs two builds with values: each variant is a build, or each file")
	}
	f.results = len(compared)
	for _, s := range compared {
		f.search(s)
	}
	if math.IsInf(f.resolution, 0) && len(f.Steps) == 0 {
		return Timeline{}, errors.New("the runs are too few to tell a step from noise: " +
			"that needs 3 runs of each build, or 8 builds")
	}
	slices.SortStableFunc(f.Steps, func(a, b v1alpha1.Step) int {
		return cmp.Compare(f.positions[a.Build], f.positions[b.Build])
	})
	f.Notes = slices.Concat(f.notes(), byBuild.ReadingNotes())
	return f.Timeline, nil
}

// buildsOf returns the variants that have values, in the order of the builds.
func (f *finder) buildsOf(s *results.Scenario) []*results.Variant {
	builds := lo.Filter(lo.ToSlicePtr(s.Variants), func(v *results.Variant, _ int) bool { return v.Runs > 0 })
	slices.SortFunc(builds, func(a, b *results.Variant) int {
		return cmp.Compare(f.positions[a.Name], f.positions[b.Name])
	})
	return builds
}

// search uses the pairs that most builds have: those with the first build, those with the one before, or none.
func (f *finder) search(s *results.Scenario) {
	builds := f.buildsOf(s)
	for _, v := range s.Variants {
		if v.Runs == 0 {
			f.valueless = append(f.valueless, v.Name)
		}
	}
	f.warnings = append(f.warnings, s.DescribeUnlikeMetrics())
	withFirst := lo.Filter(builds, func(v *results.Variant, _ int) bool { return len(results.Pairs(builds[0], v)) > 0 })
	links := 0
	for i, v := range builds[1:] {
		links += min(1, len(results.Pairs(builds[i], v)))
	}
	switch {
	case 2*max(len(withFirst)-1, links) < len(builds)-1:
		f.unpaired = true
		f.searchLevels(s, builds, func(v *results.Variant) []stats.Pair { return stats.Alone(results.Values(v.Points)) })
	case links > len(withFirst)-1:
		f.searchLinks(s, builds)
	default:
		for _, v := range lo.Without(builds, withFirst...) {
			f.leftOut = append(f.leftOut, v.Name)
		}
		f.searchLevels(s, withFirst, func(v *results.Variant) []stats.Pair { return results.Pairs(builds[0], v) })
	}
}

// searchLevels is for builds that can all be put on one scale, so that the builds on each side of a step add up.
func (f *finder) searchLevels(
	s *results.Scenario, builds []*results.Variant, pairsOf func(*results.Variant) []stats.Pair,
) {
	pairs := lo.Map(builds, func(v *results.Variant, _ int) []stats.Pair { return pairsOf(v) })
	series := stats.NewSeries(pairs, s.Resolution(builds...), f.results)
	steps := series.Steps()
	for i := 1; i < len(builds); i++ {
		jump := series.Jump(i)
		f.record(builds[i-1], builds[i], s.ChangeOf(jump))
		isInStep := slices.ContainsFunc(steps, func(step stats.Step) bool { return step.From < i && i <= step.At })
		if math.Abs(jump.Estimate-1) > series.Resolution() && !isInStep {
			f.untestable = append(f.untestable, builds[i].Name)
		}
	}
	for _, step := range steps {
		f.addStep(builds[step.From], builds[step.At], s.ChangeOf(step.Ratio), step.At-step.From > 1)
	}
	f.resolution = max(f.resolution, series.Resolution())
}

// searchLinks is for builds that each share blocks with the one before.
func (f *finder) searchLinks(s *results.Scenario, builds []*results.Variant) {
	for i, v := range builds[1:] {
		previous := builds[i]
		ratio := stats.Paired(results.Pairs(previous, v), len(builds)-1)
		ratio = ratio.NoFinerThan(s.Resolution(previous, v)).Among(f.results)
		if !ratio.Bounded() {
			f.leftOut = append(f.leftOut, v.Name)
			continue
		}
		f.record(previous, v, s.ChangeOf(ratio))
		if ratio.Differs() {
			f.addStep(previous, v, s.ChangeOf(ratio), false)
		}
		f.resolution = max(f.resolution, ratio.Resolution())
	}
}

// record keeps a build's change for the chart.
func (f *finder) record(previous, v *results.Variant, change v1alpha1.Change) {
	summary := &f.Builds[f.positions[v.Name]]
	summary.Reference = cmp.Or(summary.Reference, previous.Name)
	if summary.Reference == previous.Name && len(summary.Changes) < maxChanges {
		summary.Changes = append(summary.Changes, change)
	}
}

func (f *finder) addStep(previous, v *results.Variant, change v1alpha1.Change, isCreep bool) {
	position := f.positions[v.Name]
	step := v1alpha1.Step{Build: v.Name, Previous: previous.Name, Change: change, Creep: isCreep}
	step.Time = f.Builds[position].Time
	if !isCreep {
		step.Untested = int32(position - f.positions[previous.Name] - 1)
	}
	f.Steps = append(f.Steps, step)
}

func (f *finder) notes() []string {
	notes := []string{"these steps come from stored runs, and no fresh pairs confirm them: `quietbench bisect` can"}
	names := lo.Map(f.Builds, func(build v1alpha1.BuildSummary, _ int) string { return build.Name })
	notes = append(notes, describeDisorder(names))
	notes = lo.Uniq(lo.Compact(append(notes, f.warnings...)))
	if len(f.untestable) > 0 {
		notes = append(notes, "these differ from the build before, in runs too few or too noisy to show a step: "+
			humanize.FirstFew(lo.Uniq(f.untestable)))
	}
	if len(f.valueless) > 0 {
		notes = append(notes, "not compared, for lack of values: "+humanize.FirstFew(lo.Uniq(f.valueless)))
	}
	if f.unpaired {
		notes = append(notes, "the builds share no blocks, so a change of machine or of day can be a step too")
	}
	if len(f.leftOut) > 0 {
		notes = append(notes, "not compared, for lack of pairs: "+humanize.FirstFew(lo.Uniq(f.leftOut)))
	}
	if math.IsInf(f.resolution, 0) {
		return append(notes, "some results have too few runs to show any step")
	}
	if f.resolution > 0 {
		notes = append(notes, "in a single build, a change under "+humanize.Percent(f.resolution)+" may not show")
	}
	return notes
}
