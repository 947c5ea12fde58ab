package results

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// csvMetric names the values of a CSV that has no metric column.
const csvMetric = "value"

func readCSV(text, name string) (*Document, error) {
	s, err := readSheet(text)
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
	fillBaselines(runs)
	return New(name, runs, s.firstMetric()), nil
}

// runs joins the rows that are different metrics of one run. A metric that
// comes again under the same identity belongs to a further run.
func (s *sheet) runs() ([]Run, error) {
	values, err := s.values()
	if err != nil {
		return nil, err
	}
	type series struct {
		identity
		outcome v1alpha1.Outcome
		metric  string
	}
	var runs []Run
	places, rowsSeen := map[series][]int{}, map[series]int{}
	directions, firstLines := map[string]v1alpha1.Direction{}, map[[2]string]int{}
	for i, r := range s.rows {
		run, runErr := s.run(r)
		metric, metricErr := s.metric(r)
		if err := cmp.Or(runErr, metricErr); err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		alike := series{identity: run.identity(), outcome: run.Outcome}
		ofMetric := series{alike.identity, alike.outcome, MetricID(metric)}
		n := rowsSeen[ofMetric]
		rowsSeen[ofMetric]++
		if n == len(places[alike]) {
			places[alike], runs = append(places[alike], len(runs)), append(runs, run)
		}
		metric.Better = cmp.Or(metric.Better, directions[metric.Name], v1alpha1.Higher)
		directions[metric.Name] = metric.Better
		inScenario := [2]string{run.Scenario, ofMetric.metric}
		firstLines[inScenario] = cmp.Or(firstLines[inScenario], r.line)
		if owner := &runs[places[alike][n]]; values[i] != nil {
			metric.Value = *values[i]
			owner.Metrics = append(owner.Metrics, metric)
		}
	}
	// All runs of a scenario get the order in which it first names its metrics.
	for i := range runs {
		line := func(m v1alpha1.Metric) int { return firstLines[[2]string{runs[i].Scenario, MetricID(m)}] }
		slices.SortFunc(runs[i].Metrics, func(a, b v1alpha1.Metric) int { return cmp.Compare(line(a), line(b)) })
	}
	return runs, nil
}

// firstMetric names the first of several metrics, so that no other stands in for
// it in a run that lacks it. Scenarios that start with different ones keep their own.
func (s *sheet) firstMetric() v1alpha1.MetricSelector {
	firsts, several := map[string]string{}, false
	for _, r := range s.rows {
		if name, _, _ := strings.Cut(s.cell(r, "metric"), "{"); name != "" {
			scenario := s.cell(r, "scenario")
			firsts[scenario] = cmp.Or(firsts[scenario], name)
			several = several || firsts[scenario] != name
		}
	}
	if names := slices.Compact(slices.Sorted(maps.Values(firsts))); several && len(names) == 1 {
		return v1alpha1.MetricSelector{Name: names[0]}
	}
	return v1alpha1.MetricSelector{}
}

var outcomes = []v1alpha1.Outcome{v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeFailed, v1alpha1.OutcomeDisturbed}

func (s *sheet) run(r row) (Run, error) {
	outcome := cmp.Or(s.cell(r, "outcome"), string(v1alpha1.OutcomeSucceeded))
	known := slices.IndexFunc(outcomes, func(o v1alpha1.Outcome) bool { return strings.EqualFold(string(o), outcome) })
	if known < 0 {
		return Run{}, fmt.Errorf("the outcome is %q: write Succeeded, Failed or Disturbed", outcome)
	}
	run := Run{Name: s.cell(r, "trial")}
	run.Variant, run.Scenario, run.Purpose = s.cell(r, "variant"), s.cell(r, "scenario"), v1alpha1.PurposeMeasure
	run.Hold.ID, run.Reason, run.Outcome = s.cell(r, "hold"), s.cell(r, "reason"), outcomes[known]
	// A variant without a name is a Benchmark as it stands, which is the baseline.
	run.Baseline = s.cell(r, "baseline")
	run.baselineOpen = run.Baseline == "" && run.Variant != ""
	block := s.cell(r, "block")
	switch number, err := strconv.ParseInt(block, 10, 32); {
	case block == "":
		run.Block = noBlock
	case err == nil && number >= 0:
		run.Block = int32(number)
	default:
		run.BlockName = block
	}
	run.Nodes = []v1alpha1.NodeRecord{{Name: s.cell(r, "node"), Kernel: s.cell(r, "kernel"), Machine: v1alpha1.Machine{CPUModel: s.cell(r, "cpu")}}}
	if run.Place() == "" && kernels(&run) == nil && cpuModels(&run) == nil {
		run.Nodes = nil
	}
	return run, nil
}

// metric returns all of a row's metric but its value.
func (s *sheet) metric(r row) (v1alpha1.Metric, error) {
	id, err := ParseSelector(cmp.Or(s.cell(r, "metric"), csvMetric))
	if err != nil {
		return v1alpha1.Metric{}, err
	}
	better := v1alpha1.Direction(strings.ToLower(s.cell(r, "better")))
	if better != "" && better != v1alpha1.Higher && better != v1alpha1.Lower {
		return v1alpha1.Metric{}, fmt.Errorf("better is %q: write higher or lower", better)
	}
	metric := v1alpha1.Metric{Name: id.Name, Unit: s.cell(r, "unit"), Better: better, Labels: map[string]string{}}
	for key, text := range id.Labels {
		metric.Labels[key] = string(text)
	}
	return metric, nil
}
