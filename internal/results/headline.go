package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Headline sums up the results in a sentence or two. The verdict is worse if any
// comparison is, else better if any is, else unclear. It is empty if nothing was compared.
// A node of a fleet that fails makes it worse too.
func (d *Document) Headline() (sentence string, verdict Verdict) {
	fleet := d.Fleet()
	if fleet == nil {
		return d.headlineOfVariants()
	}
	if slices.ContainsFunc(d.Comparisons(), (*Comparison).HasResult) {
		sentence, verdict = d.headlineOfVariants()
	}
	if len(fleet.NodesWith(NodeFail)) > 0 {
		verdict = Worse
	}
	return strings.TrimSpace(sentence + " " + fleet.Summary() + "."), verdict
}

func (d *Document) headlineOfVariants() (sentence string, verdict Verdict) {
	all := d.Comparisons()
	withResult := lo.Filter(all, func(c *Comparison, _ int) bool { return c.HasResult() })
	if len(withResult) == 0 {
		return d.headlineWithoutComparisons(), ""
	}
	byVerdict := lo.GroupBy(withResult, func(c *Comparison) Verdict { return c.Verdict })
	var counts []string
	for _, v := range []Verdict{Worse, Better, Unclear} {
		if n := len(byVerdict[v]); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, v))
			verdict = cmp.Or(verdict, v)
		}
	}
	largest := slices.MaxFunc(byVerdict[verdict], func(a, b *Comparison) int { return cmp.Compare(a.size(), b.size()) })
	switch {
	case len(withResult) == 1:
		sentence = d.describeComparison(largest)
	case verdict == Unclear && len(d.MoreResults) > 0:
		sentence = fmt.Sprintf("None of %d results can be told from its baseline.", len(withResult))
	case verdict == Unclear:
		sentence = fmt.Sprintf("None of %d variants can be told from its baseline.", len(withResult))
	default:
		sentence = d.describeComparison(largest)
		sentence += fmt.Sprintf(" Of %d comparisons: %s.", len(withResult), strings.Join(counts, ", "))
	}
	if withoutResult := len(all) - len(withResult); withoutResult > 0 {
		sentence += " No result for " + humanize.Count(withoutResult, "comparison") + "."
	}
	return sentence, verdict
}

// DescribeWorst gives the worst change without a verdict or, if nothing is compared, the first median. It may be empty.
func (d *Document) DescribeWorst() string {
	for _, row := range d.Rows() {
		subject := row.Scenario.FullName(row.Variant) + ", " + row.Scenario.ResultID()
		switch c := row.Variant.Comparison; {
		case c != nil && c.HasResult():
			return subject + " " + c.Change()
		case c == nil && row.Variant.Runs > 0:
			return subject + " " + humanize.Value(*row.Variant.Median, row.Scenario.Unit)
		}
	}
	return ""
}

// size is the magnitude of the change. A change from zero is infinite.
func (c *Comparison) size() float64 {
	if c.Ratio == nil {
		return math.Inf(1)
	}
	return math.Abs(*c.Ratio - 1)
}

func (d *Document) describeComparison(c *Comparison) string {
	baseline := c.shortBaseline
	if c.Scenario != "" {
		baseline += " at " + c.Scenario
	}
	if c.Verdict == Unclear {
		return fmt.Sprintf("Cannot tell %s from %s: %s.", c.shortVariant, baseline, d.Uncertainty(c))
	}
	result := MetricID(v1alpha1.Metric{Name: c.Metric, Labels: c.Labels})
	return fmt.Sprintf("%s is %s than %s: %s %s.", c.shortVariant, c.Verdict, baseline, result, c.Change())
}

func (d *Document) headlineWithoutComparisons() string {
	var medians []string
	var nodes []Node
	for _, s := range d.Scenarios {
		nodes = append(nodes, s.Nodes...)
		for _, v := range s.Variants {
			if v.Runs > 0 {
				median, runs := humanize.Value(*v.Median, s.Unit), humanize.Count(v.Runs, "run")
				medians = append(medians, fmt.Sprintf("The median %s is %s, of %s.", s.ResultID(), median, runs))
			}
		}
	}
	switch len(medians) {
	case 0:
		return "No run has given a result."
	case 1:
		return medians[0] + describeOutliers(nodes)
	}
	sentence := fmt.Sprintf("%d variants were measured, and none was compared with another.", len(medians))
	return sentence + describeOutliers(nodes)
}

// describeOutliers returns a sentence to append, or "" if no node is an outlier.
func describeOutliers(nodes []Node) string {
	name := func(n Node) string { return n.Name }
	outliers := Distinct(lo.Filter(nodes, func(n Node, _ int) bool { return n.Outlier }), name)
	if len(outliers) == 0 {
		return ""
	}
	all := humanize.Count(len(Distinct(nodes, name)), "node")
	return fmt.Sprintf(" Outliers among %s: %s.", all, humanize.FirstFew(outliers))
}
