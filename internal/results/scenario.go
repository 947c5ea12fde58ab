package results

import (
	"cmp"
	"math"
	"slices"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Scenario is a set of variants that compete. Scenarios are never compared with each other.
type Scenario struct {
	Name string `json:"name"`
	// Metric, Unit and Better describe the values.
	Metric string             `json:"metric"`
	Unit   string             `json:"unit"`
	Better v1alpha1.Direction `json:"better"`
	// Variants has the baseline first.
	Variants []Variant `json:"variants"`
	Nodes    []Node    `json:"nodes,omitempty"`
	// Search has the tuner's proposals that gave a number, in order.
	Search []Point `json:"-"`
	// Tuning is nil without a search.
	Tuning *Tuning `json:"tuning,omitempty"`
}

// Variant sums up the runs of one variant.
type Variant struct {
	Name string `json:"name"`
	// Runs counts those that gave a value. The others are counted by their cause.
	Runs      int `json:"runs"`
	Failed    int `json:"failed,omitempty"`
	Disturbed int `json:"disturbed,omitempty"`
	Missing   int `json:"missing,omitempty"`
	// Median is nil without runs. Its 95 % interval is nil below six.
	Median *float64 `json:"median"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	// Comparison is nil for the baseline.
	Comparison *Comparison `json:"comparison,omitempty"`

	// Points are the values that count. Flagged are those of disturbed runs.
	Points  []Point `json:"-"`
	Flagged []Point `json:"-"`
	index   int32
	// metrics are those that the points were taken from.
	metrics []v1alpha1.Metric
}

// lost counts the runs that should have given a value and did not.
func (v *Variant) lost() int { return v.Failed + v.Missing }

// unreliable reports whether a third or more of the runs are lost, so that the rest cannot speak for the variant.
func (v *Variant) unreliable() bool { return v.lost()*2 >= v.Runs }

// Point is a value and the run that gave it.
type Point struct {
	Value float64
	Run   *Run
}

// Node says how the runs in one place differ from the others.
type Node struct {
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// Relative is the median of its values, each divided by its variant's median.
	Relative float64 `json:"relative"`
	Outlier  bool    `json:"outlier,omitempty"`
}

func analyse(runs []Run, metric v1alpha1.MetricSelector) []Scenario {
	var current []*Run
	for i := range runs {
		if r := &runs[i]; r.Compared() || !r.Superseded && r.Purpose == v1alpha1.PurposeSearch {
			current = append(current, r)
		}
	}
	scenarios := []Scenario{}
	for _, group := range GroupBy(current, func(r *Run) string { return r.Scenario }) {
		scenarios = append(scenarios, newScenario(group, metric))
	}
	slices.SortStableFunc(scenarios, func(a, b Scenario) int { return cmp.Compare(a.Variants[0].index, b.Variants[0].index) })
	return scenarios
}

// GroupBy splits items by key. Groups and their items keep the order of first appearance.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	indexes := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, ok := indexes[k]
		if !ok {
			i, indexes[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func newScenario(runs []*Run, selector v1alpha1.MetricSelector) Scenario {
	// The newest run knows the Benchmark as it is now.
	newest := runs[len(runs)-1]
	s := Scenario{Name: newest.Scenario, Variants: []Variant{{Name: newest.Baseline, index: newest.Index}}}
	for _, r := range runs {
		if m, ok := r.Metric(selector); ok && (s.Metric == "" || r.Variant == newest.Baseline) {
			s.Metric, s.Unit, s.Better = m.Name, m.Unit, m.Better
		}
	}
	var compared []*Run
	for _, r := range runs {
		if r.Compared() {
			compared = append(compared, r)
		} else if p, ok := s.point(r, selector); ok && r.Outcome == v1alpha1.OutcomeSucceeded {
			s.Search = append(s.Search, p)
		}
	}
	slices.SortStableFunc(s.Search, func(a, b Point) int { return cmp.Compare(a.Run.Block, b.Run.Block) })
	for _, group := range GroupBy(compared, func(r *Run) string { return r.Variant }) {
		if v := s.newVariant(group, selector); v.Name == newest.Baseline {
			s.Variants[0] = v
		} else {
			s.Variants = append(s.Variants, v)
		}
	}
	contenders := s.Variants[1:]
	slices.SortStableFunc(contenders, func(a, b Variant) int { return cmp.Compare(a.index, b.index) })
	for i := range contenders {
		contenders[i].Comparison = s.comparePaired(&s.Variants[0], &contenders[i])
	}
	s.Nodes, s.Tuning = byNode(s.Variants), s.tuning(runs)
	return s
}

// point refuses a metric of another kind than the scenario's.
func (s *Scenario) point(r *Run, selector v1alpha1.MetricSelector) (Point, bool) {
	m, ok := r.Metric(selector)
	return Point{m.Value, r}, ok && m.Name == s.Metric && m.Unit == s.Unit
}

func (s *Scenario) newVariant(runs []*Run, selector v1alpha1.MetricSelector) Variant {
	v := Variant{Name: runs[0].Variant, index: runs[len(runs)-1].Index}
	for _, r := range runs {
		p, ok := s.point(r, selector)
		switch r.Outcome {
		case v1alpha1.OutcomeFailed:
			v.Failed++
		case v1alpha1.OutcomeDisturbed:
			if v.Disturbed++; ok {
				v.Flagged = append(v.Flagged, p)
			}
		case v1alpha1.OutcomeSucceeded:
			if ok {
				m, _ := r.Metric(selector)
				v.Points, v.metrics = append(v.Points, p), append(v.metrics, m)
			} else {
				v.Missing++
			}
		}
	}
	summary := stats.Median(Values(v.Points))
	v.Runs, v.Median, v.Low, v.High = len(v.Points), finite(summary.Median), finite(summary.Low), finite(summary.High)
	return v
}

// Values returns the points' values.
func Values(points []Point) []float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = p.Value
	}
	return values
}

// finite returns nil for what JSON cannot hold.
func finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

func byNode(variants []Variant) []Node {
	var relative []Point
	for _, v := range variants {
		for _, p := range v.Points {
			if *v.Median > 0 && p.Run.Place() != "" {
				relative = append(relative, Point{p.Value / *v.Median, p.Run})
			}
		}
	}
	var nodes []Node
	var medians []float64
	for _, group := range GroupBy(relative, func(p Point) string { return p.Run.Place() }) {
		median := stats.Median(Values(group)).Median
		nodes, medians = append(nodes, Node{Name: group[0].Run.Place(), Runs: len(group), Relative: median}), append(medians, median)
	}
	for i, outlier := range stats.Outliers(medians) {
		nodes[i].Outlier = outlier
	}
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes
}
