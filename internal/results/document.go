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
	// Metric picks the metric to compare by. The zero value picks each run's first.
	Metric v1alpha1.MetricSelector `json:"metric,omitzero"`
	// Scenarios are computed from the other fields, also when a saved Document is read.
	Scenarios []Scenario `json:"scenarios"`
	// Runs are oldest first.
	Runs []RunRecord `json:"runs"`
}

// New analyses runs, oldest first, by the given metric.
func New(name string, runs []RunRecord, metric v1alpha1.MetricSelector) *Document {
	return &Document{Version: Version, Name: name, Metric: metric, Runs: runs, Scenarios: analyse(runs, metric)}
}

// FromTrials analyses the Trials of one Benchmark, given in any order, by each run's first metric.
func FromTrials(name string, trials []v1alpha1.Trial) *Document {
	return New(name, Records(lo.ToSlicePtr(trials)), v1alpha1.MetricSelector{})
}

// Comparisons lists the comparisons of all scenarios.
func (d *Document) Comparisons() []*Comparison {
	all := []*Comparison{}
	for _, s := range d.Scenarios {
		for _, v := range s.Variants {
			if v.Comparison != nil {
				all = append(all, v.Comparison)
			}
		}
	}
	return all
}

func (d *Document) scenario(name string) (Scenario, bool) {
	return lo.Find(d.Scenarios, func(s Scenario) bool { return s.Name == name })
}

// WithMetric analyses the same runs by another metric, which some run must have.
func (d *Document) WithMetric(metric v1alpha1.MetricSelector) (*Document, error) {
	const maxListed = 20
	var known []string
	for i := range d.Runs {
		if _, ok := d.Runs[i].Metric(metric); ok {
			return New(d.Name, d.Runs, metric), nil
		}
		for _, m := range d.Runs[i].Metrics {
			if id := MetricID(m); len(known) < maxListed && !slices.Contains(known, id) {
				known = append(known, id)
			}
		}
	}
	if len(known) == 0 {
		return New(d.Name, d.Runs, metric), nil
	}
	return nil, fmt.Errorf("no run has that metric: they have %s", humanize.Printable(strings.Join(known, ", ")))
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
	return New(d.Name, runs, d.Metric), nil
}
