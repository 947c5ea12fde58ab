package bisect

import (
	"fmt"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (s *search) describe(change v1alpha1.Change) string {
	if s.Question.Scenarios == 1 {
		change.Scenario = ""
	}
	return results.DescribeResult(change) + " " + results.DescribeChange(change)
}

func (s *search) describeEqualEnds(gate results.GateStatus, threshold float64) string {
	good, bad := s.Builds[s.good], s.Builds[s.bad]
	switch {
	case s.ends.Verdict == string(results.Better):
		return fmt.Sprintf("%s is better than %s: %s; give the oldest build first, and --minimize if lower is better",
			bad, good, s.describe(s.ends))
	case gate == results.GatePassed:
		return fmt.Sprintf("%s is not worse than %s by more than %s: %s",
			bad, good, humanize.Percent(threshold), s.describe(s.ends))
	}
	return fmt.Sprintf("the runs cannot tell whether %s is worse than %s: %s", bad, good, s.describe(s.ends))
}

func (s *search) describeProbe(position int) string {
	return fmt.Sprintf("%s left; trying %s", humanize.Count(len(s.Suspects), "suspect"), s.Builds[position])
}

func (s *search) describeSpentBudget() string {
	return fmt.Sprintf("the budget of %d runs is spent, and no single build is shown to have made the change of %s: "+
		"raise it, unless the change came bit by bit", s.Budget, s.describe(s.ends))
}

func (s *search) describeStep() string {
	last := s.Suspects[len(s.Suspects)-1]
	text := fmt.Sprintf("%s is worse than %s: %s", last, s.Previous, s.describe(*s.Change))
	if hidden := len(s.Suspects) - 1; hidden > 0 {
		text += fmt.Sprintf("; %s between them did not run", humanize.Count(hidden, "build"))
	}
	if !overlap(*s.Change, s.ends) {
		text += fmt.Sprintf("; the ends differ by %s, so other builds have changed it too, and may have undone this: "+
			"bisect those before it and those after it", results.DescribeChange(s.ends))
	}
	return text
}

// overlap is true if an interval is missing.
func overlap(a, b v1alpha1.Change) bool {
	if a.Low == nil || a.High == nil || b.Low == nil || b.High == nil {
		return true
	}
	return *a.Low <= *b.High && *b.Low <= *a.High
}
