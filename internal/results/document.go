// Package results turns Trials into answers: a summary for each variant, a
// comparison with the baseline, and a gate's decision. It reads and writes the
// formats that they travel in. It has no client, so saved results and those of
// a deleted Benchmark are treated like any others.
package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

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
	// Scenarios follow from the rest, and are worked out again when a Document is read.
	Scenarios []Scenario `json:"scenarios"`
	// Runs are oldest first.
	Runs []Run `json:"runs"`
}

// Run is a Trial without its Kubernetes metadata.
type Run struct {
	Name       string `json:"name"`
	Superseded bool   `json:"superseded,omitempty"`
	// BlockName stands in for Block where a CSV's block is not a number.
	BlockName string `json:"blockName,omitempty"`
	v1alpha1.TrialSpec
	v1alpha1.TrialStatus

	// baselineOpen is set if the run's source names no baseline.
	baselineOpen bool
}

// identity tells runs apart. The name alone does not, as a user's CSV may number its trials anew for each variant.
type identity struct {
	name, scenario, variant string
	pairing
}

func (r *Run) identity() identity { return identity{r.Name, r.Scenario, r.Variant, r.pairing()} }

// OfOneBenchmark drops the Trials that other Benchmarks of the same name have
// left behind. Without a UID, it keeps those of the last one.
func OfOneBenchmark(trials []v1alpha1.Trial, uid types.UID) []v1alpha1.Trial {
	if uid == "" && len(trials) > 0 {
		uid = slices.MaxFunc(trials, func(a, b v1alpha1.Trial) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }).Spec.BenchmarkUID
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t v1alpha1.Trial) bool { return t.Spec.BenchmarkUID != uid })
}

// FromTrials analyses the Trials of one Benchmark, given in any order.
func FromTrials(name string, trials []v1alpha1.Trial) *Document {
	ordered := make([]*v1alpha1.Trial, len(trials))
	for i := range trials {
		ordered[i] = &trials[i]
	}
	slices.SortFunc(ordered, func(a, b *v1alpha1.Trial) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
			cmp.Compare(a.Spec.Block, b.Spec.Block), cmp.Compare(a.Spec.Sequence, b.Spec.Sequence), cmp.Compare(a.Name, b.Name))
	})
	runs := make([]Run, len(trials))
	for i, t := range ordered {
		_, superseded := t.Labels[v1alpha1.LabelSuperseded]
		runs[i] = Run{Name: t.Name, Superseded: superseded, TrialSpec: t.Spec, TrialStatus: t.Status}
	}
	return New(name, runs, v1alpha1.MetricSelector{})
}

// New analyses runs, oldest first, by the given metric.
func New(name string, runs []Run, metric v1alpha1.MetricSelector) *Document {
	return &Document{Version: Version, Name: name, Metric: metric, Runs: runs, Scenarios: analyse(runs, metric)}
}

// WithMetric analyses the same runs by another metric, which some run must have.
func (d *Document) WithMetric(metric v1alpha1.MetricSelector) (*Document, error) {
	var known []string
	for i := range d.Runs {
		if _, ok := d.Runs[i].Metric(metric); ok {
			return New(d.Name, d.Runs, metric), nil
		}
		for _, m := range d.Runs[i].Metrics {
			if id := MetricID(m); len(known) < 20 && !slices.Contains(known, id) {
				known = append(known, id)
			}
		}
	}
	if len(known) == 0 {
		return New(d.Name, d.Runs, metric), nil
	}
	return nil, fmt.Errorf("no run has that metric: they have %s", Printable(strings.Join(known, ", ")))
}

// WithBaseline compares with another variant. In each scenario that is the
// first whose name has all the comma-separated parts of the given one.
func (d *Document) WithBaseline(name string) (*Document, error) {
	baselines := map[string]string{}
	for _, s := range d.Scenarios {
		i := slices.IndexFunc(s.Variants, func(v Variant) bool { return v.Name == name })
		if i < 0 {
			i = slices.IndexFunc(s.Variants, func(v Variant) bool { return hasParts(v.Name, name) })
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

func hasParts(name, parts string) bool {
	have := strings.Split(name, ",")
	return !slices.ContainsFunc(strings.Split(parts, ","), func(p string) bool { return !slices.Contains(have, p) })
}

// ParseSelector reads what MetricID writes: name, or name{key=value,...}.
func ParseSelector(text string) (v1alpha1.MetricSelector, error) {
	name, labels, hasLabels := strings.Cut(text, "{")
	selector := v1alpha1.MetricSelector{Name: name}
	if !hasLabels {
		return selector, nil
	}
	labels, closed := strings.CutSuffix(labels, "}")
	selector.Labels = map[string]v1alpha1.Text{}
	last := ""
	for pair := range strings.SplitSeq(labels, ",") {
		switch key, value, ok := strings.Cut(pair, "="); {
		case !closed || !ok && last == "":
			return selector, fmt.Errorf("%q is neither NAME nor NAME{LABEL=VALUE,...}", text)
		case ok:
			last = strings.TrimSpace(key)
			selector.Labels[last] = v1alpha1.Text(value)
		default:
			selector.Labels[last] += v1alpha1.Text("," + pair)
		}
	}
	return selector, nil
}

// Compared reports whether the run was made to be compared, however it ended.
func (r *Run) Compared() bool {
	return !r.Superseded && (r.Purpose == v1alpha1.PurposeMeasure || r.Purpose == v1alpha1.PurposeConfirm)
}

// Metric returns the run's first metric that matches.
func (r *Run) Metric(selector v1alpha1.MetricSelector) (v1alpha1.Metric, bool) {
	i := slices.IndexFunc(r.Metrics, selector.Matches)
	if i < 0 {
		return v1alpha1.Metric{}, false
	}
	metric := r.Metrics[i]
	metric.Better = cmp.Or(selector.Better, metric.Better)
	return metric, true
}

// Place names the node that the run was pinned to, or else those that it used.
func (r *Run) Place() string {
	if r.Node != "" {
		return r.Node
	}
	return strings.Join(nodeFacts(r, func(n v1alpha1.NodeRecord) string { return n.Name }), " + ")
}

// Param returns a parameter's value as text.
func (r *Run) Param(name string) string {
	var text v1alpha1.Text
	if json.Unmarshal(r.Params[name].Raw, &text) != nil {
		return ""
	}
	return string(text)
}
