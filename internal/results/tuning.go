package results

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Tuning is the outcome of one scenario's search.
type Tuning struct {
	v1alpha1.TuningOutcome
	// Node is all that the candidate asks of a node, the baseline's profile included.
	Node v1alpha1.NodeTuning `json:"node,omitzero"`
	// Effects are the model's estimates from the search. Results of older releases have none.
	Effects []v1alpha1.KnobEffect `json:"effects,omitempty"`
	// Gain compares the candidate with the baseline. It is nil without a candidate, or if that is the baseline.
	Gain *Comparison `json:"-"`

	candidate, baseline Variant
	limits              []v1alpha1.Limit
	baselineSettings    v1alpha1.Settings
	relative            []relativeCheck
	searchDefaults      []RunRecord
}

// tuning returns nil for a scenario that has no search.
func (s *Scenario) tuning(runs []*RunRecord) *Tuning {
	t := &Tuning{TuningOutcome: v1alpha1.TuningOutcome{Scenario: s.Name}}
	run, hasCandidate := lo.Find(runs, func(r *RunRecord) bool { return r.Candidate != nil })
	if !hasCandidate {
		if !slices.ContainsFunc(runs, (*RunRecord).inSearch) {
			return nil
		}
		t.Message = "the search has no candidate that beats the baseline, after " + humanize.Count(len(s.Search), "run")
		if len(s.Search) == 0 {
			t.Message = "no run of the search has given a number"
		}
		return t
	}
	t.Best = run.Knobs
	t.Matter = run.Candidate.Matter
	t.Node = run.Candidate.Node
	t.Effects = run.Candidate.Effects
	t.baselineSettings = baselineSettingsOf(run, runs)
	candidate := s.variantOrBaseline(run.Variant)
	if candidate.Comparison == nil {
		t.Message = "the candidate is the baseline of this view"
		return t
	}
	t.Improved, t.Message = decideOnCandidate(&candidate, s.baseline(), run.Candidate.Limits)
	t.Gain = candidate.Comparison
	t.candidate = candidate
	t.baseline = *s.baseline()
	t.limits = run.Candidate.Limits
	t.relative = checkRelativeLimits(runs, run)
	t.searchDefaults = runsOfDefaults(lo.FromSlicePtr(runs))
	switch promising := !t.Improved && isPromising(&candidate, t.limits); {
	case t.worstRelativeCheck().status != GatePassed:
		t.withdraw(runs, promising)
	case promising:
		t.markPromising(runs)
	}
	return t
}

func decideOnCandidate(candidate, baseline *Variant, limits []v1alpha1.Limit) (improved bool, message string) {
	if candidate.Runs == 0 {
		return false, "the candidate has given no number"
	}
	c := candidate.Comparison
	gain := c.DescribePairs()
	for _, limit := range limits {
		if !keeps(candidate, limit) {
			metric := cmp.Or(limit.Metric.Name, "the metric")
			return false, fmt.Sprintf("the candidate breaks the limit on %s, or does not report it: %s", metric, gain)
		}
	}
	hasInterval := c.Low != nil
	switch {
	case candidate.unreliable():
		return false, fmt.Sprintf("%s of the candidate failed: %s", humanize.Count(candidate.lost(), "run"), gain)
	case c.Verdict == Better:
		return true, "the candidate is better: " + gain
	case hasInterval && onlyCandidateKeeps(limits, candidate, baseline):
		return true, "the candidate kept the limits in every run, and the baseline in none: " + gain
	case c.Verdict == Worse:
		return false, "the candidate is worse: " + gain
	}
	return false, "the candidate is not shown to be better: " + gain
}

// onlyCandidateKeeps reports whether the candidate kept the limits in every run, and the baseline in none.
func onlyCandidateKeeps(limits []v1alpha1.Limit, candidate, baseline *Variant) bool {
	return slices.Min(slacks(candidate, limits...)) >= 0 && slices.Max(slacks(baseline, limits...)) < 0
}

func slacks(v *Variant, limits ...v1alpha1.Limit) []float64 {
	values := make([]float64, len(v.Points))
	for i, p := range v.Points {
		// Infinite values have no median.
		values[i] = min(p.Run.Slack(limits), math.MaxFloat32)
	}
	return values
}

// Describe gives the outcome, and the knobs that matter.
func (t *Tuning) Describe() string {
	return strings.Join(append([]string{t.Message}, DescribeKnobs(t.Best, t.Matter)...), "; ")
}

// DescribeKnobs returns a line for the knobs that matter and one for the rest. It leaves out an empty line.
func DescribeKnobs(best v1alpha1.Settings, matter []string) []string {
	var lines, important []string
	rest := maps.Clone(best)
	for _, name := range matter {
		important = append(important, name+"="+string(best[name]))
		delete(rest, name)
	}
	if len(important) > 0 {
		lines = append(lines, "what matters, most first: "+strings.Join(important, ", "))
	}
	if len(rest) > 0 {
		lines = append(lines, "what may help: "+humanize.Pairs(rest, ", "))
	}
	return lines
}

// Best returns the confirmed outcome of the one tuned scenario that has the given values, as in streams=4.
func (d *Document) Best(scenario string) (*Tuning, error) {
	wanted := variant.Parse(scenario)
	var names []string
	var matches []*Tuning
	for _, s := range d.Scenarios {
		if s.Tuning == nil {
			continue
		}
		names = append(names, s.Name)
		if s.Key.Includes(wanted) {
			matches = append(matches, s.Tuning)
		}
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%s has no tuning", humanize.Printable(d.Name))
	case len(matches) != 1:
		return nil, fmt.Errorf("pick one scenario with --scenario: %.1000s", humanize.Printable(strings.Join(names, "; ")))
	case matches[0].Promising:
		return nil, fmt.Errorf("nothing to export yet: %s", humanize.Printable(matches[0].Describe()))
	case !matches[0].Improved && matches[0].candidate.Runs > 0 && matches[0].baseline.Runs == 0:
		return nil, fmt.Errorf("the baseline gave no number, so no gain was measured; the candidate ran with %s",
			humanize.Printable(humanize.Pairs(matches[0].Best, ", ")))
	case !matches[0].Improved:
		return nil, fmt.Errorf("keep the baseline: %s", humanize.Printable(matches[0].Message))
	}
	return matches[0], nil
}
