package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Headline sums up the results in a sentence or two. The verdict is the one
// that matters most, and is empty if nothing was compared.
func (d *Document) Headline() (sentence string, verdict Verdict) {
	all := slices.DeleteFunc(d.Comparisons(), func(c *Comparison) bool { return !c.HasResult() })
	if len(all) == 0 {
		return d.uncomparedHeadline(), ""
	}
	byVerdict := map[Verdict][]*Comparison{}
	for _, c := range all {
		byVerdict[c.Verdict] = append(byVerdict[c.Verdict], c)
	}
	var parts []string
	for _, v := range []Verdict{Worse, Better, Unclear} {
		if n := len(byVerdict[v]); n > 0 {
			if parts = append(parts, fmt.Sprintf("%d %s", n, v)); verdict == "" {
				verdict = v
			}
		}
	}
	c := slices.MaxFunc(byVerdict[verdict], func(a, b *Comparison) int { return cmp.Compare(a.size(), b.size()) })
	s, _ := d.scenario(c.Scenario)
	variant, baseline := s.Short(c.Variant), s.Short(c.Baseline)
	if s.Name != "" {
		baseline += " at " + s.Name
	}
	sentence = fmt.Sprintf("%s is %s than %s: %s %s.", variant, verdict, baseline, s.Metric, c.Change())
	switch {
	case verdict == Unclear && len(all) == 1:
		sentence = fmt.Sprintf("Cannot tell %s from %s: %s.", variant, baseline, c.Doubt())
	case verdict == Unclear:
		sentence = fmt.Sprintf("None of %d variants can be told from its baseline.", len(all))
	case len(all) > 1:
		sentence += fmt.Sprintf(" Of %d comparisons: %s.", len(all), strings.Join(parts, ", "))
	}
	if broken := len(d.Comparisons()) - len(all); broken > 0 {
		sentence += " No result for " + Count(broken, "comparison") + "."
	}
	return sentence, verdict
}

// size ranks changes. None is greater than one from zero.
func (c *Comparison) size() float64 {
	if c.Ratio == nil {
		return math.Inf(1)
	}
	return math.Abs(*c.Ratio - 1)
}

func (d *Document) uncomparedHeadline() string {
	var measured []string
	var nodes []Node
	for _, s := range d.Scenarios {
		nodes = append(nodes, s.Nodes...)
		for _, v := range s.Variants {
			if v.Runs > 0 {
				measured = append(measured, fmt.Sprintf("The median %s is %s, of %s.", s.Metric, FormatValue(*v.Median, s.Unit), Count(v.Runs, "run")))
			}
		}
	}
	if len(measured) == 0 {
		return "No run has given a result."
	}
	sentence := measured[0]
	if len(measured) > 1 {
		sentence = fmt.Sprintf("%d variants were measured, and none was compared with another.", len(measured))
	}
	name := func(n Node) string { return n.Name }
	if outliers := Distinct(slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return !n.Outlier }), name); len(outliers) > 0 {
		sentence += fmt.Sprintf(" Outliers among %s: %s.", Count(len(Distinct(nodes, name)), "node"), someOf(outliers))
	}
	return sentence
}
