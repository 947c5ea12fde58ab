package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// checkCoverage fails for what the gate was asked about, and no row of the results shows.
func (d *Document) checkCoverage() []*check {
	if len(d.Benchmarks) > 0 {
		return lo.FlatMap(d.Benchmarks, func(part *Document, _ int) []*check { return part.checkCoverage() })
	}
	checks := d.checkNewestBuild()
	for _, metric := range d.Metrics {
		if d.defaultLimit != nil || hasLimits(metric) {
			checks = append(checks, d.checkMetricIsThere(metric))
		}
	}
	omitted := d.omittedMetrics()
	for _, s := range d.Results() {
		if d.gates(s) && slices.Contains(omitted, s.Metric) {
			checks = append(checks, brokenCheck(
				"some results of %s did not fit in the Trials, so they cannot be checked: split the suite", s.Metric))
		}
	}
	for _, a := range d.absentVariants() {
		if a.isGone() && d.lossLimit(a.scenario) != nil {
			checks = append(checks, brokenCheck("%s, though %s has", a, a.scenario.baseline().Name))
		}
	}
	return lo.Compact(checks)
}

// checkMetricIsThere returns nil if every scenario that has counted runs has the metric.
func (d *Document) checkMetricIsThere(metric v1alpha1.ComparedMetric) *check {
	if err := CheckLimits(metric); err != nil {
		return brokenCheck("the limits of %s: %v", describeSelector(metric), err)
	}
	hasMetric := func(r *RunRecord) bool { return slices.ContainsFunc(r.Metrics, metric.Matches) }
	for _, runs := range lo.PartitionBy(d.countedRuns(), func(r *RunRecord) string { return r.Scenario }) {
		if slices.ContainsFunc(runs, hasMetric) {
			continue
		}
		where := ""
		if runs[0].Scenario != "" {
			where = " at " + runs[0].Scenario
		}
		return brokenCheck("no run%s has the metric %s", where, describeSelector(metric))
	}
	return nil
}

// absentVariant is a variant that other scenarios have, and one lacks.
type absentVariant struct {
	name string
	// isNew is set if the scenario lacks the baseline, so that nothing of it has gone.
	isNew    bool
	scenario *Scenario
}

func (a absentVariant) String() string {
	return fmt.Sprintf("%s has no runs at %s", a.name, a.scenario.Name)
}

// isGone reports whether a user's file has a scenario for the baseline alone. A Benchmark
// gives such a scenario only on purpose, and its variants' names include their scenario's.
func (a absentVariant) isGone() bool {
	isFromUsersFile := !a.scenario.baseline().Key.Includes(a.scenario.Key)
	return isFromUsersFile && !a.isNew && !a.scenario.HasComparisons()
}

// absentVariants lists what each scenario lacks of the comparisons of the scenario with most variants.
func (d *Document) absentVariants() []absentVariant {
	if len(d.Benchmarks) > 0 {
		return lo.FlatMap(d.Benchmarks, func(part *Document, _ int) []absentVariant { return part.absentVariants() })
	}
	if d.earlier != nil || len(d.Scenarios) < 2 {
		return nil
	}
	fullest := lo.MaxBy(lo.ToSlicePtr(d.Scenarios), func(a, b *Scenario) bool { return len(a.Variants) > len(b.Variants) })
	if !fullest.HasComparisons() {
		return nil
	}
	wanted := fullest.shortNames()
	var absent []absentVariant
	for _, s := range lo.ToSlicePtr(d.Scenarios) {
		has := s.shortNames()
		isNew := !slices.Contains(has, wanted[0])
		for _, name := range lo.Without(wanted, has...) {
			absent = append(absent, absentVariant{name: name, isNew: isNew, scenario: s})
		}
	}
	return absent
}

func (s *Scenario) shortNames() []string {
	return lo.Map(s.Variants, func(v Variant, _ int) string { return s.ShortName(&v) })
}

func (d *Document) absentVariantNotes() []string {
	absent := lo.Map(d.absentVariants(), func(a absentVariant, _ int) string { return a.String() })
	if len(absent) == 0 {
		return nil
	}
	return []string{"not compared: " + humanize.FirstFew(absent)}
}

func (d *Document) ignoredColumnNotes() []string {
	columns := ignoredColumns(d.countedRuns())
	if len(columns) == 0 {
		return nil
	}
	return []string{"these columns of the CSV file are ignored: " + strings.Join(columns, ", ")}
}

func ignoredColumns(runs []*RunRecord) []string {
	names := map[string]bool{}
	for _, r := range runs {
		for name := range r.IgnoredCells {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// pooledPoints are the values that a comparison treats as alike: those of a
// side or, if each run is alone in its block, the ratios of the pairs.
func pooledPoints(side, baseline *Variant) []Point {
	if len(byPairKey(side.Points)) < len(side.Points) {
		return side.Points
	}
	partners := byPairKey(baseline.Points)
	return lo.FilterMap(side.Points, func(p Point, _ int) (Point, bool) {
		partner := lo.FirstOrEmpty(partners[p.Run.pairKey()])
		return Point{Value: p.Value / partner, Run: p.Run}, partner != 0
	})
}

// splittingColumn names an ignored column of a CSV file that seems to tell different benchmarks apart:
// it sorts the points into groups whose values do not overlap. It is empty if there is none.
func splittingColumn(points []Point) string {
	// Five runs are below five others of the same benchmark once in 252 times. Fewer blocks give smaller groups.
	minGroup := 5
	if blocks := len(byPairKey(points)); blocks > 0 {
		minGroup = lo.Clamp(blocks, 3, minGroup)
	}
	for _, column := range ignoredColumns(lo.Map(points, func(p Point, _ int) *RunRecord { return p.Run })) {
		var lows, highs []float64
		for _, group := range lo.GroupBy(points, func(p Point) string { return p.Run.IgnoredCells[column] }) {
			if len(group) >= minGroup {
				lows = append(lows, slices.Min(Values(group)))
				highs = append(highs, slices.Max(Values(group)))
			}
		}
		if lo.Max(lows) > lo.Min(highs) {
			return column
		}
	}
	return ""
}

func describeSplittingColumn(column string) string {
	return fmt.Sprintf("the column %q seems to tell different benchmarks apart: "+
		"rename it to benchmark or scenario, or remove it to pool them", column)
}

// measuresAnotherBenchmark reports whether the sides ran different members of a suite, and no parameter asked for that.
func measuresAnotherBenchmark(baseline, v *Variant) bool {
	if baseline.Runs == 0 || v.Runs == 0 {
		return false
	}
	before, after := baseline.metrics[0].Labels, v.metrics[0].Labels
	differs := before["benchmark"] != after["benchmark"] || before["test"] != after["test"]
	return differs && equality.Semantic.DeepEqual(baseline.Points[0].Run.Params, v.Points[0].Run.Params)
}
