package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func readCSV(text, name string, isHeader headerTest) (*results.Document, error) {
	s, err := readSheet(text, isHeader)
	if err == nil && !hasRunPerRow(s.header, nil) {
		s, err = s.stacked()
	}
	if err != nil {
		return nil, err
	}
	if len(s.rows) == 0 {
		return nil, errors.New("the CSV has no rows below its header")
	}
	if err := s.checkRows(); err != nil {
		return nil, err
	}
	runs, err := s.runs()
	if err != nil {
		return nil, err
	}
	results.FillBaselines(runs)
	return results.New(name, runs, s.defaultMetrics()), nil
}

// runs turns the rows into runs. Rows that are different metrics of one run are joined.
func (s *sheet) runs() ([]results.RunRecord, error) {
	values, err := s.values()
	if err != nil {
		return nil, err
	}
	joiner := runJoiner{positions: map[runKey][]int{}, rowsSeen: map[runMetric]int{}}
	directions := map[quantity]v1alpha1.Direction{}
	order := metricOrder{}
	for i, r := range s.rows {
		run, err := s.run(r)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		metric, err := s.metric(r, values[i], directions)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		order.add(run.Scenario, metric)

		joined := joiner.runFor(run, metric)
		if values[i] != "" {
			joined.Metrics = append(joined.Metrics, metric)
		}
	}
	for i := range joiner.runs {
		order.sort(&joiner.runs[i])
	}
	return joiner.runs, nil
}

// runKey is equal for rows that may belong to one run.
type runKey struct {
	id      results.RunID
	outcome v1alpha1.Outcome
	// nodes keeps the rows of a fleet apart, which may have neither trials nor blocks.
	nodes string
}

type runMetric struct {
	run    runKey
	metric string
}

// runJoiner finds the run that each row belongs to. Among the rows of one
// runKey, the nth row of each metric belongs to the nth run.
type runJoiner struct {
	runs []results.RunRecord
	// positions has the indexes in runs of each key's runs.
	positions map[runKey][]int
	rowsSeen  map[runMetric]int
}

// runFor returns the row's run, and adds it if it is new. The pointer is valid until the next call.
func (j *runJoiner) runFor(run results.RunRecord, metric v1alpha1.Metric) *results.RunRecord {
	key := runKey{id: run.ID(), outcome: run.Outcome, nodes: run.NodeNames() + " " + strings.Join(run.Partners, " ")}
	ofMetric := runMetric{run: key, metric: results.MetricID(metric)}
	n := j.rowsSeen[ofMetric]
	j.rowsSeen[ofMetric]++
	if n == len(j.positions[key]) {
		j.positions[key] = append(j.positions[key], len(j.runs))
		j.runs = append(j.runs, run)
	}
	return &j.runs[j.positions[key][n]]
}

type scenarioMetric struct{ scenario, metric string }

// metricOrder ranks metrics by their first row in each scenario, so that all of its runs have the same one first.
type metricOrder map[scenarioMetric]int

func (o metricOrder) add(scenario string, metric v1alpha1.Metric) {
	key := scenarioMetric{scenario: scenario, metric: results.MetricID(metric)}
	if _, known := o[key]; !known {
		o[key] = len(o)
	}
}

func (o metricOrder) sort(run *results.RunRecord) {
	rank := func(m v1alpha1.Metric) int {
		return o[scenarioMetric{scenario: run.Scenario, metric: results.MetricID(m)}]
	}
	slices.SortFunc(run.Metrics, func(a, b v1alpha1.Metric) int { return cmp.Compare(rank(a), rank(b)) })
}

// defaultMetrics has the first metric and, for each benchmark that lacks it, that benchmark's own first.
func (s *sheet) defaultMetrics() []v1alpha1.ComparedMetric {
	first := s.firstMetric()
	metrics := []v1alpha1.ComparedMetric{{MetricSelector: first}}
	for _, rows := range lo.PartitionBy(s.rows, func(r row) string { return s.cell(r, "benchmark") }) {
		benchmark := s.cell(rows[0], "benchmark")
		hasFirst := slices.ContainsFunc(rows, func(r row) bool { return s.metricName(r) == first.Name })
		if first.Name != "" && benchmark != "" && !hasFirst {
			labels := map[string]v1alpha1.Text{"benchmark": v1alpha1.Text(benchmark)}
			own := v1alpha1.MetricSelector{Name: cmp.Or(s.metricName(rows[0]), results.UnnamedMetric), Labels: labels}
			metrics = append(metrics, v1alpha1.ComparedMetric{MetricSelector: own})
		}
	}
	return metrics
}

func (s *sheet) metricName(r row) string {
	name, _, _ := strings.Cut(s.cell(r, "metric"), "{")
	return name
}

// firstMetric selects the first of several metrics by name, so that a run which lacks it
// is not compared by its second. If scenarios start with different metrics, each keeps its own.
func (s *sheet) firstMetric() v1alpha1.MetricSelector {
	firstByScenario := map[string]string{}
	several := false
	for _, r := range s.rows {
		if name := s.metricName(r); name != "" {
			scenario := s.cell(r, "scenario")
			firstByScenario[scenario] = cmp.Or(firstByScenario[scenario], name)
			several = several || firstByScenario[scenario] != name
		}
	}
	if names := slices.Compact(slices.Sorted(maps.Values(firstByScenario))); several && len(names) == 1 {
		return v1alpha1.MetricSelector{Name: names[0]}
	}
	return v1alpha1.MetricSelector{}
}

// run returns a row's run, without metrics.
func (s *sheet) run(r row) (results.RunRecord, error) {
	outcome, err := parseOutcome(s.cell(r, "outcome"))
	if err != nil {
		return results.RunRecord{}, err
	}
	run := results.RunRecord{
		Name:         s.cell(r, "trial"),
		IgnoredCells: s.ignoredCells(r),
		TrialSpec: v1alpha1.TrialSpec{
			Variant:  s.cell(r, "variant"),
			Scenario: s.cell(r, "scenario"),
			Baseline: s.cell(r, "baseline"),
			Purpose:  v1alpha1.PurposeMeasure,
		},
		TrialStatus: v1alpha1.TrialStatus{
			Outcome: outcome,
			Reason:  s.cell(r, "reason"),
			Hold:    v1alpha1.HoldReference{ID: s.cell(r, "hold")},
		},
	}
	if s.namesBuilds {
		run.Build = run.Variant
		run.Variant = variantOfBuild(run.Build)
	}
	run.DirectionUnknown = s.wasWide && s.cell(r, "better")+s.cell(r, "unit") == ""
	// A variant without a name is its own baseline.
	run.BaselineUnknown = run.Baseline == "" && run.Variant != ""
	run.Block, run.BlockName = parseBlock(s.cell(r, "block"))
	node, kernel, cpu := s.cell(r, "node"), s.cell(r, "kernel"), s.cell(r, "cpu")
	if node != "" || kernel != "" || cpu != "" {
		run.Nodes = []v1alpha1.NodeRecord{{Name: node, Kernel: kernel, Machine: v1alpha1.Machine{CPUModel: cpu}}}
	}
	if images := s.cell(r, "image"); images != "" && s.writtenByUs() {
		for image := range strings.SplitSeq(images, " + ") {
			run.Containers = append(run.Containers, v1alpha1.ContainerRecord{ImageID: image})
		}
	}
	return s.withFleetCells(run, r), nil
}

func parseOutcome(text string) (v1alpha1.Outcome, error) {
	switch strings.ToLower(text) {
	case "", "succeeded":
		return v1alpha1.OutcomeSucceeded, nil
	case "failed":
		return v1alpha1.OutcomeFailed, nil
	case "disturbed":
		return v1alpha1.OutcomeDisturbed, nil
	}
	return "", fmt.Errorf("the outcome is %q: write Succeeded, Failed or Disturbed", text)
}

func parseBlock(text string) (number int32, name string) {
	if text == "" {
		return results.NoBlock, ""
	}
	if number, err := strconv.ParseInt(text, 10, 32); err == nil && number >= 0 {
		return int32(number), ""
	}
	return 0, text
}

// quantity is what a direction applies to.
type quantity struct{ name, unit string }

// metric returns a row's metric, in its base unit. A direction that one row gives
// is kept in directions, and holds for the rows of the same quantity below it.
func (s *sheet) metric(r row, value string, directions map[quantity]v1alpha1.Direction) (v1alpha1.Metric, error) {
	id, err := results.ParseSelector(cmp.Or(s.cell(r, "metric"), results.UnnamedMetric))
	if err != nil {
		return v1alpha1.Metric{}, err
	}
	better := v1alpha1.Direction(strings.ToLower(s.cell(r, "better")))
	if better != "" && better != v1alpha1.Higher && better != v1alpha1.Lower {
		return v1alpha1.Metric{}, fmt.Errorf("better is %q: write higher or lower", better)
	}
	unit := s.cell(r, "unit")
	if _, hasResolution := s.columns["resolution"]; s.writtenByUs() && !hasResolution {
		// Such a file is from a release that took a time per operation to be better when higher.
		better = parse.InBaseUnit(v1alpha1.Metric{Unit: unit, Better: better}).Better
	}
	metric := parse.ReadMetric(id.Name, value, unit)
	kind := quantity{name: id.Name, unit: metric.Unit}
	directions[kind] = cmp.Or(better, directions[kind])
	metric.Better = cmp.Or(directions[kind], metric.Better)
	if resolution, err := strconv.ParseFloat(s.cell(r, "resolution"), 64); err == nil && s.writtenByUs() {
		metric.Resolution = &resolution
	}
	metric.Labels = map[string]string{}
	if benchmark := s.cell(r, "benchmark"); benchmark != "" {
		metric.Labels["benchmark"] = benchmark
	}
	for key, text := range id.Labels {
		metric.Labels[key] = string(text)
	}
	return metric, nil
}
