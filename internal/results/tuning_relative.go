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
	limit      v1alpha1.Limit
	loss       float64
	metric     string
	comparison *Comparison
}

// checkRelativeLimits takes the runs of one scenario, and one of them that ran the candidate.
func checkRelativeLimits(runs []*RunRecord, candidateRun *RunRecord) []relativeCheck {
	var checks []relativeCheck
	for _, limit := range candidateRun.Candidate.Limits {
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
			check: *answer, limit: limit, loss: *l.loss, comparison: candidate.Comparison,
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
		return fmt.Sprintf("the candidate is not shown to keep %s, with %s", limit, c.comparison.Change())
	default:
		return limit + ", could not be checked, as runs lack the metric"
	}
}

// worstRelativeCheck has passed if there is none.
func (t *Tuning) worstRelativeCheck() relativeCheck {
	return lo.MaxBy(t.relative, func(a, b relativeCheck) bool { return a.status > b.status })
}

// withdraw is for a candidate that is not shown to keep a relative limit. promising tells whether its gain is.
func (t *Tuning) withdraw(runs []*RunRecord, promising bool) {
	t.Promising = (t.Improved || promising) && lo.EveryBy(t.relative, relativeCheck.mayBeShownKept)
	t.Improved = false
	t.Message = t.worstRelativeCheck().describe() + "; apart from that, " + t.Message
	if !t.Promising {
		return
	}
	more := t.Gain.MoreRuns
	for _, c := range t.relative {
		more = max(more, c.moreRuns)
	}
	t.MorePairs = int32(more)
	t.Message += "; about " + humanize.Count(more, "more pair") + " would tell"
	t.adviseOnPairs(runs)
}

// mayBeShownKept reports whether the limit is kept, or the estimate keeps it and a practical number of runs would tell.
func (c relativeCheck) mayBeShownKept() bool {
	seemsKept := c.status == GateUnclear && !c.comparison.exceeds(c.comparison.estimate(), c.loss)
	return c.status == GatePassed || seemsKept && c.moreRuns > 0
}

// relativeLimitStandings lets the closing comparison of one scenario go on while a relative limit is undecided.
func relativeLimitStandings(runs []RunRecord) []Standing {
	if !slices.ContainsFunc(runs, func(r RunRecord) bool { return r.Candidate != nil }) {
		return nil
	}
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
