package results

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Verdict says on which side of 1 a ratio's interval lies, once that is corrected for the number of results.
type Verdict string

// The verdicts.
const (
	Better  Verdict = "better"
	Worse   Verdict = "worse"
	Unclear Verdict = "unclear"
)

// Comparison is a variant's value divided by its baseline's.
type Comparison struct {
	Scenario string `json:"scenario,omitempty"`
	Variant  string `json:"variant"`
	Baseline string `json:"baseline"`
	// Metric and Labels say which result is compared. Labels is never nil.
	Metric string            `json:"metric"`
	Labels map[string]string `json:"labels"`
	// Ratio is nil if a side has no value, or the baseline is zero and the variant
	// is not. Low and High are also nil if the runs are too few.
	Ratio   *float64 `json:"ratio"`
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	Verdict Verdict  `json:"verdict"`
	// Runs counts the pairs or, if Paired is false, the smaller side's runs.
	Runs   int  `json:"runs"`
	Paired bool `json:"paired"`
	// Resolution is the smallest relative change that the runs could have shown.
	Resolution *float64 `json:"resolution,omitempty"`
	// MoreRuns forecasts how many more runs of each side would settle an unclear verdict.
	// It is 0 if no practical number would.
	MoreRuns int `json:"moreRuns,omitempty"`
	// Warnings say what was left out, and what else differs between the sides.
	Warnings []string `json:"warnings,omitempty"`

	ratio  stats.Ratio
	better v1alpha1.Direction
	// shortVariant and shortBaseline are the names without the scenario's values.
	shortVariant, shortBaseline string
	baselineMedian              string
	// results is the number that the verdict is corrected for.
	results int
	// isNew is set if only the variant has the result, and isGone if only the baseline has.
	isNew, isGone bool
	// isRenamed is set if each side has one benchmark of a suite, and not the same one.
	isRenamed bool
}

// decide sets the verdict, for a document that has so many results.
func (c *Comparison) decide(results int) {
	c.results = results
	c.MoreRuns = 0
	corrected := c.ratio.Among(results)
	switch {
	case !corrected.Differs():
		c.Verdict = Unclear
		c.MoreRuns, _ = corrected.RunsFor(1)
	case c.loss(corrected.Estimate) > 0:
		c.Verdict = Worse
	default:
		c.Verdict = Better
	}
}

// HasResult reports whether both sides gave values to compare.
func (c *Comparison) HasResult() bool { return c.Ratio != nil || c.ratio.FromZero }

// loss is how much worse than the baseline a ratio is: 0.03 for 3 %.
func (c *Comparison) loss(ratio float64) float64 {
	if c.better == v1alpha1.Lower {
		return ratio - 1
	}
	return 1 - ratio
}

func (s *Scenario) compareWithBaseline(v *Variant) *Comparison {
	baseline := s.baseline()
	pairing := s.pair(v)
	if pairing.ratio.N == 0 {
		return s.compareWithoutPairs(v, pairing)
	}
	c := s.newComparison(baseline, v, pairing.ratio)
	if unpaired := v.Runs + len(s.baselineUntilSettled(v)) - pairing.runsUsed; unpaired > 0 {
		c.warn("left out as unpaired: %s with no run of the other side in the same block", humanize.Count(unpaired, "run"))
	}
	if pairing.runsUsed > 2*pairing.ratio.N {
		c.warn("a block has several runs of one side, and their median is used")
	}
	return c
}

func (s *Scenario) compareWithoutPairs(v *Variant, pairing pairing) *Comparison {
	baseline := s.baseline()
	unpaired := s.unpairedRatio(baseline, v, len(s.contenders()))
	if unpaired.N == 0 {
		c := s.newComparison(baseline, v, unpaired)
		// If the baseline lacks the headline, something is wrong with its runs.
		c.isNew = baseline.lacksResult() && !s.isHeadline
		c.isGone = baseline.Runs > 0 && v.lacksResult()
		return c
	}
	if !pairing.hasBlocks || fromDifferentFiles(baseline, v) {
		return s.newComparison(baseline, v, unpaired)
	}
	// The sides ran in different blocks, so the difference may be that of the blocks' nodes.
	c := s.newComparison(baseline, v, pairing.ratio)
	if !unpaired.FromZero {
		c.Ratio = finite(unpaired.Estimate)
	}
	c.warn("no block has runs of both sides, so there is no interval")
	return c
}

// fromDifferentFiles reports whether no file that Merge joined has runs of both variants.
func fromDifferentFiles(a, b *Variant) bool {
	fileOf := func(p Point, _ int) int { return p.Run.file }
	return lo.None(lo.Uniq(lo.Map(a.Points, fileOf)), lo.Uniq(lo.Map(b.Points, fileOf)))
}

func (s *Scenario) newComparison(baseline, v *Variant, ratio stats.Ratio) *Comparison {
	c := &Comparison{
		Scenario:      s.Name,
		Variant:       v.Name,
		Baseline:      baseline.Name,
		Metric:        s.Metric,
		Labels:        lo.Assign(s.Labels),
		Runs:          ratio.N,
		Paired:        ratio.Paired,
		ratio:         ratio,
		better:        s.Better,
		shortVariant:  s.ShortName(v),
		shortBaseline: s.ShortName(baseline),
		isRenamed:     measuresAnotherBenchmark(baseline, v),
	}
	c.baselineMedian, _ = s.DescribeMedian(*baseline)
	if !ratio.FromZero {
		c.Ratio, c.Low, c.High = finite(ratio.Estimate), finite(ratio.Low), finite(ratio.High)
		c.Resolution = finite(ratio.Resolution())
	}
	c.decide(1)
	c.warnOfMethod()
	c.warnOfUnlikeMetrics(slices.Concat(baseline.metrics, v.metrics))
	c.warnOfLostRuns("the variant", v)
	c.warnOfLostRuns("the baseline", baseline)
	// The conditions are the same for all results of the same runs.
	if s.isHeadline {
		c.warnOfUnlikeConditions(lo.Ternary(ratio.Paired, s.baselineUntilSettled(v), baseline.Points), v.Points)
	}
	return c
}

func (c *Comparison) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// warnOfMethod says where the estimate is not the usual ratio of paired runs.
func (c *Comparison) warnOfMethod() {
	if !c.Paired && c.Runs > 0 {
		c.warn("the runs are not paired, so differences between nodes or days are part of the result")
	}
	if c.ratio.FromZero {
		c.warn("the baseline is zero, so the change is no percentage and the verdict is that of the difference")
	} else if c.ratio.Linear {
		c.warn("some values are zero or negative, so the change is the difference relative to the baseline's mean size")
	}
	if c.ratio.Constant && c.ratio.AtResolution {
		c.warn("the runs show no spread: a change below the last digit of the values would not show")
	}
}

// warnOfUnlikeMetrics does not refuse labels that differ. They may be what is compared, such as two commands.
func (c *Comparison) warnOfUnlikeMetrics(metrics []v1alpha1.Metric) {
	if i := slices.IndexFunc(metrics, func(m v1alpha1.Metric) bool { return m.Better != c.better }); i >= 0 {
		c.warn("%s is taken to be better, though some runs say %s", c.better, metrics[i].Better)
	}
	if unlike := describeUnlikeMetrics(metrics); unlike != "" {
		c.warn("%s", unlike)
	}
}

// DescribeUnlikeMetrics is empty if all variants have measured the same thing.
func (s *Scenario) DescribeUnlikeMetrics() string {
	return describeUnlikeMetrics(lo.FlatMap(s.Variants, func(v Variant, _ int) []v1alpha1.Metric { return v.metrics }))
}

func describeUnlikeMetrics(metrics []v1alpha1.Metric) string {
	ids := lo.Without(Distinct(metrics, MetricID), UnnamedMetric)
	if len(ids) < 2 {
		return ""
	}
	return fmt.Sprintf("the runs measure different things (%s): --metric picks one", humanize.FirstFew(ids))
}

func (c *Comparison) warnOfLostRuns(side string, v *Variant) {
	if v.Failed > 0 {
		c.warn("%s of %s failed%s", humanize.Count(v.Failed, "run"), side, v.describeFailure())
	}
	if v.OtherImage > 0 {
		c.warn("left out: %s of %s, whose images have other digests than those of its newest run",
			humanize.Count(v.OtherImage, "run"), side)
	}
	if v.Missing > 0 {
		c.warn("the value is missing in %s of %s", humanize.Count(v.Missing, "run"), side)
	}
}
