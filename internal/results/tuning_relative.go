package results

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// relativeCheck is the gate's answer for a tuning's failIfWorse, from the pairs of the closing comparison.
type relativeCheck struct {
	check
	// limit is the index among the candidate's limits.
	limit      int
	loss       float64
	metric     string
	comparison *Comparison
}

// checkRelativeLimits takes the runs of one scenario, and one of them that ran the candidate.
func checkRelativeLimits(runs []*RunRecord, candidateRun *RunRecord) []relativeCheck {
	var checks []relativeCheck
	for i, limit := range candidateRun.Candidate.Limits {
		l, _ := limitsOf(limit)
		if l.loss == nil {
			continue
		}
		s := &newScenarios(runs, []v1alpha1.ComparedMetric{{MetricSelector: limit.Metric}})[0]
		s.summarize()
		candidate := s.variantOrBaseline(candidateRun.Variant)
		if candidate.Comparison == nil {
			continue
		}
		answer := (&Document{}).checkLoss(s, &candidate, *l.loss)
		if candidate.Missing > 0 {
			answer.status = max(answer.status, GateBroken)
		}
		checks = append(checks, relativeCheck{
			check: *answer, limit: i, loss: *l.loss, comparison: candidate.Comparison,
			metric: cmp.Or(s.ResultID(), limit.Metric.Name, "the metric"),
		})
	}
	return checks
}

// describe says why the limit does not count as kept.
func (c relativeCheck) describe() string {
	limit := fmt.Sprintf("the limit on %s, at most %s worse", c.metric, humanize.Percent(c.loss))
	switch c.status {
	case GateWorse:
		return fmt.Sprintf("the candidate breaks %s, with %s", limit, c.comparison.Change())
	case GateUnclear:
		text := fmt.Sprintf("the candidate is not shown to keep %s, with %s", limit, c.comparison.Change())
		if c.moreRuns > 0 {
			text += " (about " + humanize.Count(c.moreRuns, "more pair") + " would tell)"
		}
		return text
	default:
		return limit + ", could not be checked, as runs lack the metric"
	}
}

// applyRelativeLimits withdraws the advice unless the pairs show that the candidate keeps each relative limit.
func (t *Tuning) applyRelativeLimits(runs []*RunRecord, candidateRun *RunRecord) {
	t.relative = checkRelativeLimits(runs, candidateRun)
	worst := lo.MaxBy(t.relative, func(a, b relativeCheck) bool { return a.status > b.status })
	if worst.status == GatePassed {
		return
	}
	t.Improved = false
	t.Message = worst.describe() + "; apart from that, " + t.Message
}

// relativeLimitStandings lets the closing comparison of one scenario go on while a relative limit is undecided.
func relativeLimitStandings(runs []RunRecord) []Standing {
	var standings []Standing
	for _, group := range byScenario(runs) {
		i := slices.IndexFunc(group, func(r *RunRecord) bool { return r.Candidate != nil })
		if i < 0 {
			continue
		}
		for _, c := range checkRelativeLimits(group, group[i]) {
			if c.status == GateUnclear {
				standings = append(standings, Standing{
					Variant: group[i].Variant, Ratio: c.comparison.ratio, Results: 1,
					Gate: c.status, MoreRuns: c.moreRuns, IsTuningLimit: true,
				})
			}
		}
	}
	return standings
}
