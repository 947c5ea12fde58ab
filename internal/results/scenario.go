package results

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Scenario is a set of variants that are compared with one baseline. Scenarios are never compared with each other.
type Scenario struct {
	Name string `json:"name"`
	// Key has the values that all the variants share. Name is its text.
	Key variant.Key `json:"-"`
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
	// Key has the value on each axis. Name is its text.
	Key variant.Key `json:"-"`
	// Runs counts the runs that gave a value. The others are counted by their cause.
	Runs      int `json:"runs"`
	Failed    int `json:"failed,omitempty"`
	Disturbed int `json:"disturbed,omitempty"`
	Missing   int `json:"missing,omitempty"`
	// Median is nil without runs. Its 95 % interval is nil with fewer than six.
	Median *float64 `json:"median"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	// Comparison is nil for the baseline.
	Comparison *Comparison `json:"comparison,omitempty"`

	// Points are the values that count.
	Points []Point `json:"-"`
	// DisturbedPoints are the values of disturbed runs, which are shown and do not count.
	DisturbedPoints []Point `json:"-"`

	// index is the variant's position in the plan.
	index int32
	// metrics are those that Points were taken from.
	metrics []v1alpha1.Metric
	// earlier is set if the variant is from the earlier results of Against.
	earlier bool
}

// lost counts the runs that should have given a value and did not.
func (v *Variant) lost() int { return v.Failed + v.Missing }

// unreliable reports whether a third or more of the runs are lost, so that the rest may not be typical.
func (v *Variant) unreliable() bool { return v.lost()*2 >= v.Runs }

// Point is a value and the run that gave it.
type Point struct {
	Value float64
	Run   *RunRecord
}

// Values returns the points' values.
func Values(points []Point) []float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = p.Value
	}
	return values
}

func analyse(runs []RunRecord, selector v1alpha1.MetricSelector) []Scenario {
	scenarios := []Scenario{}
	for _, group := range byScenario(runs) {
		s := newScenario(group, selector)
		s.summarize()
		s.Tuning = s.tuning(group)
		scenarios = append(scenarios, s)
	}
	slices.SortStableFunc(scenarios, func(a, b Scenario) int { return byPlanOrder(a.Variants[0], b.Variants[0]) })
	return scenarios
}

// byScenario leaves out warm-up runs and superseded ones.
func byScenario(runs []RunRecord) [][]*RunRecord {
	current := slices.DeleteFunc(lo.ToSlicePtr(runs), func(r *RunRecord) bool { return !r.Compared() && !r.inSearch() })
	return lo.PartitionBy(current, func(r *RunRecord) string { return r.Scenario })
}

func byPlanOrder(a, b Variant) int { return cmp.Compare(a.index, b.index) }

// newScenario sorts one scenario's runs, oldest first, into its variants. It computes no statistics.
func newScenario(runs []*RunRecord, selector v1alpha1.MetricSelector) Scenario {
	// The baseline may have been edited, and the newest run has the current one.
	newest := runs[len(runs)-1]
	s := Scenario{Name: newest.Scenario, Key: variant.Parse(newest.Scenario)}
	for _, r := range runs {
		if m, ok := r.Metric(selector); ok && (s.Metric == "" || r.Variant == newest.Baseline) {
			s.Metric, s.Unit, s.Better = m.Name, m.Unit, m.Better
		}
	}
	s.Search = s.searchPoints(runs, selector)

	s.Variants = []Variant{{Name: newest.Baseline, Key: variant.Parse(newest.Baseline), index: newest.Index}}
	compared := slices.DeleteFunc(slices.Clone(runs), (*RunRecord).inSearch)
	for _, group := range lo.PartitionBy(compared, func(r *RunRecord) string { return r.Variant }) {
		v := s.newVariant(group, selector)
		if v.Name == newest.Baseline {
			s.Variants[0] = v
		} else {
			s.Variants = append(s.Variants, v)
		}
	}
	slices.SortStableFunc(s.contenders(), byPlanOrder)
	return s
}

// HasComparisons is false for a scenario whose one variant is compared with nothing.
func (s *Scenario) HasComparisons() bool { return s.Variants[len(s.Variants)-1].Comparison != nil }

func (s *Scenario) baseline() *Variant { return &s.Variants[0] }

// contenders are the variants that are compared with the baseline.
func (s *Scenario) contenders() []Variant { return s.Variants[1:] }

// metricOf returns the run's metric, unless its name or unit differs from the scenario's.
func (s *Scenario) metricOf(r *RunRecord, selector v1alpha1.MetricSelector) (v1alpha1.Metric, bool) {
	m, ok := r.Metric(selector)
	return m, ok && m.Name == s.Metric && m.Unit == s.Unit
}

func (s *Scenario) searchPoints(runs []*RunRecord, selector v1alpha1.MetricSelector) []Point {
	var points []Point
	for _, r := range runs {
		if !r.inSearch() || r.Outcome != v1alpha1.OutcomeSucceeded {
			continue
		}
		if m, ok := s.metricOf(r, selector); ok {
			points = append(points, Point{Value: m.Value, Run: r})
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Run.Block, b.Run.Block) })
	return points
}

func (s *Scenario) newVariant(runs []*RunRecord, selector v1alpha1.MetricSelector) Variant {
	newest := runs[len(runs)-1]
	v := Variant{Name: newest.Variant, Key: variant.Parse(newest.Variant), index: newest.Index}
	for _, r := range runs {
		metric, hasValue := s.metricOf(r, selector)
		point := Point{Value: metric.Value, Run: r}
		switch r.Outcome {
		case v1alpha1.OutcomeFailed:
			v.Failed++
		case v1alpha1.OutcomeDisturbed:
			v.Disturbed++
			if hasValue {
				v.DisturbedPoints = append(v.DisturbedPoints, point)
			}
		case v1alpha1.OutcomeSucceeded:
			if hasValue {
				v.Runs++
				v.Points = append(v.Points, point)
				v.metrics = append(v.metrics, metric)
			} else {
				v.Missing++
			}
		}
	}
	return v
}

// summarize computes the medians, the comparisons with the baseline, and the differences between nodes.
func (s *Scenario) summarize() {
	for i := range s.Variants {
		v := &s.Variants[i]
		summary := stats.Median(Values(v.Points))
		v.Median, v.Low, v.High = finite(summary.Median), finite(summary.Low), finite(summary.High)
		if v != s.baseline() {
			v.Comparison = s.compareWithBaseline(v)
		}
	}
	s.Nodes = byNode(s.Variants)
}

// finite returns nil for a number that JSON cannot hold.
func finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}
