package results

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Scenario is a set of variants that are compared with one baseline, by one result: one metric with
// one set of labels. A suite gives a Scenario of the same name for each of its benchmarks.
// Scenarios are never compared with each other.
type Scenario struct {
	Name string `json:"name"`
	// Key has the values that all the variants share. Name is its text.
	Key variant.Key `json:"-"`
	// Metric, Labels, Unit and Better describe the values.
	Metric string             `json:"metric"`
	Labels map[string]string  `json:"labels,omitempty"`
	Unit   string             `json:"unit"`
	Better v1alpha1.Direction `json:"better"`
	// Variants has the baseline first.
	Variants []Variant `json:"variants"`
	// Nodes, Search and Tuning are set for the headline result only.
	Nodes []Node `json:"nodes,omitempty"`
	// Search has the tuner's proposals that gave a number, in order.
	Search []Point `json:"-"`
	// Tuning is nil without a search.
	Tuning *Tuning `json:"tuning,omitempty"`

	isHeadline bool
	limits     limits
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
	// OtherImage counts the runs that are left out because their images differ from those of the newest run.
	OtherImage int `json:"otherImage,omitempty"`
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
	// lastFailure is the newest failed run, or nil.
	lastFailure *RunRecord
	// earlier is set if the variant is from the earlier results of Against.
	earlier bool
}

// lost counts the runs that should have given a value and did not.
func (v *Variant) lost() int { return v.Failed + v.Missing }

// unreliable reports whether a third or more of the runs are lost, so that the rest may not be typical.
func (v *Variant) unreliable() bool { return v.lost()*2 >= v.Runs }

// lacksResult reports whether the variant has run well, and never with this result.
func (v *Variant) lacksResult() bool { return v.Runs == 0 && v.Missing > 0 }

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

// ResultID names the scenario's metric with its labels, as in time{benchmark=Encode}.
func (s *Scenario) ResultID() string {
	return MetricID(v1alpha1.Metric{Name: s.Metric, Labels: s.Labels})
}

// HasComparisons is false for a scenario whose one variant is compared with nothing.
func (s *Scenario) HasComparisons() bool { return s.Variants[len(s.Variants)-1].Comparison != nil }

func (s *Scenario) baseline() *Variant { return &s.Variants[0] }

// contenders are the variants that are compared with the baseline.
func (s *Scenario) contenders() []Variant { return s.Variants[1:] }

// analyse returns the headline result of each scenario, and then all their other results.
func analyse(runs []RunRecord, metrics []v1alpha1.ComparedMetric) (headlines, others []Scenario) {
	var all [][]Scenario
	for _, group := range byScenario(runs) {
		scenarios := newScenarios(group, metrics)
		for i := range scenarios {
			scenarios[i].summarize()
		}
		headline := &scenarios[0]
		headline.Nodes = byNode(headline.Variants)
		headline.Search = headline.searchPoints(group, metrics[0].MetricSelector)
		headline.Tuning = headline.tuning(group)
		all = append(all, scenarios)
	}
	slices.SortStableFunc(all, func(a, b []Scenario) int { return byPlanOrder(a[0].Variants[0], b[0].Variants[0]) })
	headlines = []Scenario{}
	for _, scenarios := range all {
		headlines = append(headlines, scenarios[0])
		others = append(others, scenarios[1:]...)
	}
	return headlines, others
}

// byScenario leaves out warm-up runs, superseded ones, and those of a history's older builds.
func byScenario(runs []RunRecord) [][]*RunRecord {
	current := slices.DeleteFunc(lo.ToSlicePtr(runs), func(r *RunRecord) bool { return !r.Compared() && !r.inSearch() })
	return lo.PartitionBy(ofNewestCheck(current), func(r *RunRecord) string { return r.Scenario })
}

func byPlanOrder(a, b Variant) int { return cmp.Compare(a.index, b.index) }

// newScenarios sorts one scenario's runs, oldest first, into a Scenario for each result.
// The first is the headline, which exists even if no run has it. It computes no statistics.
func newScenarios(runs []*RunRecord, metrics []v1alpha1.ComparedMetric) []Scenario {
	variants := variantRunsOf(runs)
	var scenarios []Scenario
	positions := map[string]int{}
	// The first metric that says which way is better decides it, even if an earlier one selected the result.
	directed := map[int]bool{}
	for i, metric := range metrics {
		selected := selectResults(runs, metric.MetricSelector)
		if i == 0 && len(selected) == 0 {
			selected = []result{{}}
		}
		for _, result := range selected {
			position, known := positions[MetricID(result.id)]
			if !known {
				s := newScenario(runs[0].Scenario, variants, result)
				s.isHeadline = len(scenarios) == 0
				if !s.isHeadline && !s.hasValues() {
					continue
				}
				position = len(scenarios)
				positions[MetricID(result.id)] = position
				scenarios = append(scenarios, s)
			}
			if metric.Better != "" && !directed[position] {
				directed[position] = true
				scenarios[position].Better = metric.Better
			}
			// The gate reports a limit that cannot be read.
			_ = scenarios[position].limits.add(metric)
		}
	}
	return scenarios
}

func (s *Scenario) hasValues() bool {
	return slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.Runs > 0 })
}

// variantRuns is a variant without any result yet, and the runs that may give it values.
type variantRuns struct {
	Variant
	runs []*RunRecord
}

// variantRunsOf has the baseline first, even if it has not run.
func variantRunsOf(runs []*RunRecord) []variantRuns {
	// The baseline may have been edited, and the newest run has the current one.
	newest := runs[len(runs)-1]
	baseline := Variant{Name: newest.Baseline, Key: variant.Parse(newest.Baseline), index: newest.Index}
	all := []variantRuns{{Variant: baseline}}
	compared := slices.DeleteFunc(slices.Clone(runs), (*RunRecord).inSearch)
	for _, group := range lo.PartitionBy(compared, func(r *RunRecord) string { return r.Variant }) {
		last := group[len(group)-1]
		v := variantRuns{Variant: Variant{Name: last.Variant, Key: variant.Parse(last.Variant), index: last.Index}}
		v.runs = withNewestImages(group)
		v.OtherImage = len(group) - len(v.runs)
		if v.Name == newest.Baseline {
			all[0] = v
		} else {
			all = append(all, v)
		}
	}
	slices.SortStableFunc(all[1:], func(a, b variantRuns) int { return byPlanOrder(a.Variant, b.Variant) })
	return all
}

func newScenario(name string, variants []variantRuns, result result) Scenario {
	s := Scenario{Name: name, Key: variant.Parse(name), Metric: result.id.Name, Labels: result.id.Labels}
	s.Unit, s.Better = result.unitAndDirection(variants)
	for _, v := range variants {
		s.Variants = append(s.Variants, v.withValuesOf(result, s.Unit))
	}
	return s
}

// unitAndDirection are the most common ones among the successful runs of the first variant that has any.
func (r result) unitAndDirection(variants []variantRuns) (string, v1alpha1.Direction) {
	for _, v := range variants {
		var units []string
		var directions []v1alpha1.Direction
		for _, run := range v.runs {
			if m, ok := r.values[run]; ok && run.Outcome == v1alpha1.OutcomeSucceeded {
				units = append(units, m.Unit)
				directions = append(directions, m.Better)
			}
		}
		if len(units) > 0 {
			return mostCommon(units), mostCommon(directions)
		}
	}
	return r.first.Unit, r.first.Better
}

func (v variantRuns) withValuesOf(result result, unit string) Variant {
	hasResult := slices.ContainsFunc(v.runs, func(r *RunRecord) bool { return lo.HasKey(result.values, r) })
	for _, r := range v.runs {
		metric, found := result.values[r]
		if hasResult && !found && result.elsewhere[r] {
			continue
		}
		hasValue := found && metric.Unit == unit
		point := Point{Value: metric.Value, Run: r}
		switch r.Outcome {
		case v1alpha1.OutcomeFailed:
			v.Failed++
			v.lastFailure = r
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
	return v.Variant
}

// searchPoints goes by each run's first match, as the tuner does.
func (s *Scenario) searchPoints(runs []*RunRecord, selector v1alpha1.MetricSelector) []Point {
	var points []Point
	for _, r := range runs {
		if !r.inSearch() || r.Outcome != v1alpha1.OutcomeSucceeded {
			continue
		}
		if m, ok := r.Metric(selector); ok && m.Name == s.Metric && m.Unit == s.Unit {
			points = append(points, Point{Value: m.Value, Run: r})
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Run.Block, b.Run.Block) })
	return points
}

// summarize computes the medians, and the comparisons with the baseline.
func (s *Scenario) summarize() {
	for i := range s.Variants {
		v := &s.Variants[i]
		summary := stats.Median(Values(v.Points)).NoFinerThan(s.Resolution(v))
		v.Median, v.Low, v.High = finite(summary.Median), finite(summary.Low), finite(summary.High)
		if v != s.baseline() {
			v.Comparison = s.compareWithBaseline(v)
		}
	}
}

// Resolution is the step of the measurement behind these variants' values.
func (s *Scenario) Resolution(variants ...*Variant) float64 {
	var metrics []v1alpha1.Metric
	timedByUs := true
	for _, v := range variants {
		metrics = append(metrics, v.metrics...)
		timedByUs = timedByUs && lo.EveryBy(v.Points, func(p Point) bool { return p.Run.Parser == parse.None })
	}
	// No errors on either side is an exact result. A time of zero is only a short one.
	allZero := lo.EveryBy(metrics, func(m v1alpha1.Metric) bool { return m.Value == 0 })
	if allZero && s.Unit != "s" {
		return 0
	}
	if timedByUs && s.Metric == DurationMetric {
		// A run's duration is coarser on a node without an agent, and the coarsest limits the comparison.
		return lo.Max(resolutionsOf(metrics))
	}
	return finestResolution(metrics)
}

// finite returns nil for a number that JSON cannot hold.
func finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}
