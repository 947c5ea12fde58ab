package results

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Tuning is the outcome of one scenario's search.
type Tuning struct {
	v1alpha1.TuningOutcome
	// Node is all that the candidate asks of a node, the baseline's profile included.
	Node v1alpha1.NodeTuning `json:"node,omitzero"`
}

// Slack is how far a run stayed within its tightest limit, as a share of that
// limit. It is negative if the run broke one, or lacks its metric.
func (r *Run) Slack(limits []v1alpha1.Limit) float64 {
	slack := math.Inf(1)
	for _, limit := range limits {
		metric, ok := r.Metric(limit.Metric)
		if !ok {
			return -1
		}
		if limit.Max != nil {
			slack = min(slack, (*limit.Max-metric.Value)/cmp.Or(math.Abs(*limit.Max), 1))
		}
		if limit.Min != nil {
			slack = min(slack, (metric.Value-*limit.Min)/cmp.Or(math.Abs(*limit.Min), 1))
		}
	}
	return slack
}

// tuning returns nil for a scenario that has no search.
func (s *Scenario) tuning(runs []*Run) *Tuning {
	searched := slices.ContainsFunc(runs, func(r *Run) bool { return r.Purpose == v1alpha1.PurposeSearch })
	i := slices.IndexFunc(runs, func(r *Run) bool { return r.Candidate != nil })
	t := &Tuning{TuningOutcome: v1alpha1.TuningOutcome{Scenario: s.Name}}
	if i < 0 {
		if t.Message = "the search has no candidate that beats the baseline, after " + Count(len(s.Search), "run"); !searched {
			return nil
		}
		return t
	}
	run := runs[i]
	t.Best, t.Matter, t.Node = run.Knobs, run.Candidate.Matter, run.Candidate.Node
	v := s.Variants[max(0, slices.IndexFunc(s.Variants, func(v Variant) bool { return v.Name == run.Variant }))]
	if v.Comparison == nil {
		t.Message = "the candidate is the baseline of this view"
		return t
	}
	t.Improved, t.Message = judgeCandidate(v, s.Variants[0], run.Candidate.Limits)
	return t
}

func judgeCandidate(v, baseline Variant, limits []v1alpha1.Limit) (improved bool, message string) {
	c := v.Comparison
	if v.Runs == 0 {
		return false, "the candidate has given no number"
	}
	gain := c.Change() + " in " + Count(c.Runs, "pair") + " of fresh runs"
	for _, limit := range limits {
		if stats.Median(slacks(v, limit)).Median < 0 {
			return false, fmt.Sprintf("the candidate breaks the limit on %s, or does not report it: %s", cmp.Or(limit.Metric.Name, "the metric"), gain)
		}
	}
	switch {
	case v.unreliable():
		return false, fmt.Sprintf("%s of the candidate failed: %s", Count(v.lost(), "run"), gain)
	case c.Verdict == Better:
		return true, "the candidate is better: " + gain
	case len(limits) > 0 && c.Low != nil && slices.Min(slacks(v, limits...)) >= 0 && slices.Max(slacks(baseline, limits...)) < 0:
		return true, "the candidate kept the limits in every run, and the baseline in none: " + gain
	case c.Verdict == Worse:
		return false, "the candidate is worse: " + gain
	}
	return false, "the candidate is not shown to be better: " + gain
}

func slacks(v Variant, limits ...v1alpha1.Limit) []float64 {
	values := make([]float64, len(v.Points))
	for i, p := range v.Points {
		values[i] = p.Run.Slack(limits)
	}
	return values
}

// Describe gives the outcome, and the knobs that matter.
func (t *Tuning) Describe() string {
	return strings.Join(append([]string{t.Message}, DescribeKnobs(t.Best, t.Matter)...), "; ")
}

// DescribeKnobs has a line for the knobs that matter, and one for the rest, if there are such.
func DescribeKnobs(best v1alpha1.Settings, matter []string) []string {
	var lines, sure []string
	rest := maps.Clone(best)
	for _, name := range matter {
		sure = append(sure, name+"="+string(best[name]))
		delete(rest, name)
	}
	if len(sure) > 0 {
		lines = append(lines, "what matters, most first: "+strings.Join(sure, ", "))
	}
	if len(rest) > 0 {
		lines = append(lines, "what may help: "+FormatPairs(rest, ", "))
	}
	return lines
}

// Best returns the confirmed outcome of a scenario, named by any of the parts of its name.
func (d *Document) Best(scenario string) (*Tuning, error) {
	var names []string
	var matches []*Tuning
	for _, s := range d.Scenarios {
		if s.Tuning != nil {
			names = append(names, s.Name)
		}
		if s.Tuning != nil && (scenario == "" || hasParts(s.Name, scenario)) {
			matches = append(matches, s.Tuning)
		}
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%s has no tuning", Printable(d.Name))
	case len(matches) != 1:
		return nil, fmt.Errorf("pick one scenario with --scenario: %.1000s", Printable(strings.Join(names, "; ")))
	case !matches[0].Improved:
		return nil, fmt.Errorf("keep the baseline: %s", Printable(matches[0].Message))
	}
	return matches[0], nil
}
