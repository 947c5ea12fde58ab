package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Version marks the JSON form of a Document.
const Version = "quietbench.dev/results/v1"

// Document is all that is known of one benchmark's results.
type Document struct {
	Version string `json:"version"`
	Name    string `json:"name"`
	// Metric selects the headline, as the first of Metrics does. The zero value selects the runs' first metric.
	Metric v1alpha1.MetricSelector `json:"metric,omitzero"`
	// Metrics are all that are compared, with their limits.
	Metrics []v1alpha1.ComparedMetric `json:"metrics"`
	// Scenarios has the headline result of each scenario, and MoreResults all their other results.
	// Both are computed from the other fields, also when a saved Document is read.
	Scenarios   []Scenario `json:"scenarios"`
	MoreResults []Scenario `json:"moreResults,omitempty"`
	// Runs are oldest first.
	Runs []RunRecord `json:"runs"`
	// History is set for a Benchmark with spec.history. Scenarios and MoreResults are then those of its newest build.
	History *v1alpha1.HistoryStatus `json:"history,omitempty"`
	// Benchmarks are the everyNode Benchmarks that JoinFleets has joined, or nil.
	Benchmarks []*Document `json:"benchmarks,omitempty"`

	// earlier is what Against compared with, or nil.
	earlier *Document
	// defaultLimit is the loss at which results without a limit of their own fail the gate, or nil.
	defaultLimit *float64
}

// New analyses runs, oldest first, by the given metrics. Without any, it goes by the runs' first metric.
func New(name string, runs []RunRecord, metrics []v1alpha1.ComparedMetric) *Document {
	if len(metrics) == 0 {
		metrics = []v1alpha1.ComparedMetric{{}}
	}
	d := &Document{Version: Version, Name: name, Metric: metrics[0].MetricSelector, Metrics: metrics, Runs: runs}
	d.Scenarios, d.MoreResults = analyse(runs, metrics)
	d.correctVerdicts()
	return d
}

// FromTrials analyses the Trials of one Benchmark, given in any order.
func FromTrials(name string, trials []v1alpha1.Trial, metrics ...v1alpha1.ComparedMetric) *Document {
	return New(name, Records(lo.ToSlicePtr(trials)), metrics)
}

// Results lists Scenarios and then MoreResults.
func (d *Document) Results() []*Scenario {
	return slices.Concat(lo.ToSlicePtr(d.Scenarios), lo.ToSlicePtr(d.MoreResults))
}

// Comparisons lists those of the headlines, and then those of all other results.
func (d *Document) Comparisons() []*Comparison {
	all := []*Comparison{}
	for _, s := range d.Results() {
		for _, v := range s.Variants {
			if v.Comparison != nil {
				all = append(all, v.Comparison)
			}
		}
	}
	return all
}

// correctVerdicts keeps the chance of a false verdict anywhere in the document to that of one result.
func (d *Document) correctVerdicts() {
	isCompared := func(v Variant) bool { return v.Comparison != nil && v.Comparison.HasResult() }
	results := lo.CountBy(d.Results(), func(s *Scenario) bool { return slices.ContainsFunc(s.Variants, isCompared) })
	for _, c := range d.Comparisons() {
		c.decide(results)
	}
}

// checkHas returns an error for a metric that no run has, unless no run has any.
func (d *Document) checkHas(metrics []v1alpha1.ComparedMetric) error {
	for _, metric := range metrics {
		if slices.ContainsFunc(d.Runs, func(r RunRecord) bool { return slices.ContainsFunc(r.Metrics, metric.Matches) }) {
			continue
		}
		const maxListed = 20
		all := lo.FlatMap(d.Runs, func(r RunRecord, _ int) []v1alpha1.Metric { return r.Metrics })
		known := lo.Uniq(lo.Map(all, func(m v1alpha1.Metric, _ int) string { return MetricID(m) }))
		if len(known) > 0 {
			return fmt.Errorf("no run has the metric %s: they have %s",
				describeSelector(metric), humanize.Printable(strings.Join(lo.Slice(known, 0, maxListed), ", ")))
		}
	}
	return nil
}

// WithBaseline compares with another variant. In each scenario that is the
// variant of the given name, or else the first that has all the values that the name gives.
func (d *Document) WithBaseline(name string) (*Document, error) {
	wanted := variant.Parse(name)
	baselines := map[string]string{}
	for _, s := range d.Scenarios {
		i := slices.IndexFunc(s.Variants, func(v Variant) bool { return v.Name == name })
		if i < 0 {
			i = slices.IndexFunc(s.Variants, func(v Variant) bool { return v.Key.Includes(wanted) })
		}
		if i < 0 {
			return nil, fmt.Errorf("no variant beside %q is named %q", s.Variants[0].Name, name)
		}
		baselines[s.Name] = s.Variants[i].Name
	}
	runs := slices.Clone(d.Runs)
	for i := range runs {
		runs[i].Baseline = baselines[runs[i].Scenario]
	}
	return New(d.Name, runs, d.Metrics), nil
}
