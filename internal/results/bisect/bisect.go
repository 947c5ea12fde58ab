// Package bisect finds the build that made a result worse.
//
// It first shows that the two ends differ. Then it pairs the good end with one build after another, each time where
// the runs so far leave most doubt. No such pair rules a build out, so a misleading one only costs a few more.
// A build is the culprit only once fresh pairs show it to be worse than its parent.
package bisect

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/buildcheck"
	"github.com/quietbench/quietbench/internal/results/stopping"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// defaultThreshold is the smallest loss between the ends that is searched for.
	defaultThreshold = 0.01
	// minBlocks is the fewest pairs that give an interval.
	minBlocks                      = 3
	maxEndBlocks, maxConfirmBlocks = 30, 20
	// likelyEnough is the probability at which a suspect is compared with its parent.
	likelyEnough = 0.9
	// A confirmed step has at least one in stepOneIn of the ends' change, which several builds may share.
	stepOneIn = 3
	// failuresToSkip is how often a build that has never run must fail, so that one mishap does not hide it.
	failuresToSkip = 2
)

// MinBudget is the fewest runs for each scenario with which a search could end.
const MinBudget = 4 * minBlocks

// Input is what to search. Builds are oldest first.
type Input struct {
	Builds []string
	// Budget is the most runs.
	Budget int
	// Question's DefaultLimit is the smallest loss to search for. Its other limits are ignored.
	Question results.Question
}

// Outcome is how far a search has come. Its Runs is left to the caller, who also knows of unfinished checks.
type Outcome struct {
	v1alpha1.BisectStatus
	// Failure is set if the search cannot go on.
	Failure string
}

type search struct {
	Input
	Outcome
	measure buildcheck.Measure
	checks  int32
	spent   int
	// good and bad are the positions of the ends.
	good, bad int
	// failures counts each build's failed runs, and ran has those that have given a number.
	failures map[string]int
	ran      map[string]bool

	// These are set once the ends are known to differ. target has the one result that is followed.
	ends     v1alpha1.Change
	target   results.Question
	evidence evidence
}

// Search goes as far as the finished checks allow.
func Search(in Input, measure buildcheck.Measure) Outcome {
	s := &search{Input: in, measure: measure, bad: len(in.Builds) - 1, failures: map[string]int{}, ran: map[string]bool{}}
	goesOn := s.compareEnds()
	for goesOn {
		goesOn = s.narrow()
	}
	s.Skipped = lo.Filter(s.Builds, func(build string, _ int) bool { return s.isSkipped(build) })
	return s.Outcome
}

// RunsLeft estimates the runs after the present check: a pair and a half to halve the suspects, and a confirmation.
func RunsLeft(outcome Outcome) int {
	return 3*bits.Len(uint(len(outcome.Suspects))) + 2*minBlocks
}

func (s *search) isSkipped(build string) bool {
	return !s.ran[build] && s.failures[build] >= failuresToSkip
}

func (s *search) pairsLeft() int { return (s.Budget - s.spent) / 2 }

// compareEnds reports whether the search goes on. An end that does not run is replaced by its neighbour.
func (s *search) compareEnds() bool {
	question := s.Question
	question.Metrics = buildcheck.WithoutLimits(question.Metrics)
	question.DefaultLimit = cmp.Or(question.DefaultLimit, new(defaultThreshold))
	for {
		// Half of the budget is kept for the search.
		blocks := min(maxEndBlocks, s.pairsLeft()/question.Scenarios/2)
		if s.good >= s.bad || blocks < minBlocks {
			s.Failure = "too few of the builds run: " + s.Message
			return false
		}
		s.Message = fmt.Sprintf("checking that %s is worse than %s", s.Builds[s.bad], s.Builds[s.good])
		request := buildcheck.Request{Rule: stopping.Rule{Min: minBlocks, Max: blocks}, Question: question}
		result, finished := s.run(request, v1alpha1.StageScreen, s.good, s.bad)
		switch {
		case !finished:
			return false
		case result.BuildFailure != "" && result.ReferenceFailure != "":
			s.Failure = fmt.Sprintf("neither %s nor %s runs: %s", s.Builds[s.good], s.Builds[s.bad], result.BuildFailure)
			return false
		case result.BuildFailure != "":
			s.Message = s.Builds[s.bad] + ": " + result.BuildFailure
			s.failures[s.Builds[s.bad]] = failuresToSkip
			s.bad--
		case result.ReferenceFailure != "":
			s.Message = s.Builds[s.good] + ": " + result.ReferenceFailure
			s.failures[s.Builds[s.good]] = failuresToSkip
			s.good++
		default:
			s.ran[s.Builds[s.good]] = true
			s.ran[s.Builds[s.bad]] = true
			return s.chooseTarget(result.Analyse(question), *question.DefaultLimit)
		}
	}
}

// chooseTarget takes the result in which the bad end is worst. It reports whether there is one.
func (s *search) chooseTarget(doc *results.Document, threshold float64) bool {
	row, found := lo.Find(doc.Rows(), func(row results.Row) bool {
		return row.Variant.Comparison != nil && row.Variant.Comparison.HasResult() && !isBroken(row)
	})
	if !found {
		_, reason := doc.Gate()
		s.Failure = "the ends cannot be compared: " + reason
		return false
	}
	s.ends = row.Variant.Comparison.AsChange()
	s.Change = &s.ends
	if gate, _ := row.Gate(); gate != results.GateWorse {
		s.Message = s.describeEqualEnds(gate, threshold)
		return false
	}

	labels := lo.MapValues(s.ends.Labels, func(value, _ string) v1alpha1.Text { return v1alpha1.Text(value) })
	selector := v1alpha1.MetricSelector{Name: s.ends.Metric, Labels: labels, Better: row.Scenario.Better}
	s.evidence = newEvidence(s.good, s.bad, results.Pairs(&row.Scenario.Variants[0], row.Variant))
	s.target = results.Question{
		Metrics:      []v1alpha1.ComparedMetric{{MetricSelector: selector}},
		DefaultLimit: new(math.Abs(s.evidence.change) / stepOneIn),
	}
	return true
}

func isBroken(row results.Row) bool {
	gate, _ := row.Gate()
	return gate == results.GateBroken
}

// narrow makes one check, and reports whether the search goes on.
func (s *search) narrow() bool {
	belief := s.evidence.belief()
	stops := s.runnable()
	first, last := belief.span()
	s.suspect(stopBefore(stops, first), stopFrom(stops, last))

	parent, likeliest := belief.likeliest(stops)
	isLikely := belief.between(parent, likeliest) >= likelyEnough
	switch {
	case isLikely && s.pairsLeft() >= minBlocks:
		return s.confirm(parent, likeliest)
	case !isLikely && s.pairsLeft() > minBlocks:
		return s.probe(belief.median(stops))
	}
	s.Message = s.describeSpentBudget()
	return false
}

// runnable lists the positions from the good end to the bad one, without those of the skipped builds.
func (s *search) runnable() []int {
	return lo.Reject(lo.RangeFrom(s.good, s.bad-s.good+1), func(i, _ int) bool { return s.isSkipped(s.Builds[i]) })
}

func stopBefore(stops []int, position int) int {
	i, _ := slices.BinarySearch(stops, position)
	return stops[i-1]
}

func stopFrom(stops []int, position int) int {
	i, _ := slices.BinarySearch(stops, position)
	return stops[i]
}

// suspect names the builds after one position, up to and with another.
func (s *search) suspect(previous, last int) {
	s.Previous = s.Builds[previous]
	s.Suspects = s.Builds[previous+1 : last+1]
}

func (s *search) probe(position int) bool {
	s.Message = s.describeProbe(position)
	_, finished := s.follow(v1alpha1.StageProbe, stopping.Rule{Min: 1, Max: 1}, s.good, position)
	return finished
}

// confirm reports whether the search goes on, as it does if the fresh pairs do not show the step.
func (s *search) confirm(parent, position int) bool {
	s.Message = fmt.Sprintf("checking that %s is worse than %s", s.Builds[position], s.Builds[parent])
	rule := stopping.Rule{Min: minBlocks, Max: min(maxConfirmBlocks, s.pairsLeft())}
	row, finished := s.follow(v1alpha1.StageConfirm, rule, parent, position)
	if gate, _ := row.Gate(); gate != results.GateWorse {
		return finished
	}
	s.suspect(parent, position)
	s.Change = new(row.Variant.Comparison.AsChange())
	if len(s.Suspects) == 1 {
		s.Culprit = s.Suspects[0]
	}
	s.Message = s.describeStep()
	return false
}

// follow compares two builds in the target, and adds their pairs to the evidence. The row is empty without pairs.
func (s *search) follow(stage v1alpha1.Stage, rule stopping.Rule, reference, position int) (results.Row, bool) {
	request := buildcheck.Request{Rule: rule, Question: s.target, Scenarios: []string{s.ends.Scenario}}
	result, finished := s.run(request, stage, reference, position)
	if !finished {
		return results.Row{}, false
	}
	row, found := lo.Find(result.Analyse(s.target).Rows(), func(row results.Row) bool {
		return row.Variant.Comparison != nil && row.Scenario.ResultID() == results.ChangeID(s.ends)
	})
	if !found {
		s.failures[s.Builds[position]]++
		return results.Row{}, true
	}
	s.count(reference, &row.Scenario.Variants[0])
	s.count(position, row.Variant)
	s.evidence.add(reference, position, results.Pairs(&row.Scenario.Variants[0], row.Variant))
	return row, true
}

// count takes a run without the target as a failure.
func (s *search) count(position int, side *results.Variant) {
	build := s.Builds[position]
	s.failures[build] += side.Failed + side.Missing
	s.ran[build] = s.ran[build] || side.Runs > 0
}

func (s *search) run(
	request buildcheck.Request, stage v1alpha1.Stage, reference, position int,
) (buildcheck.Result, bool) {
	s.checks++
	request.Check = v1alpha1.Check{
		Number: s.checks, Stage: stage, Build: s.Builds[position], Reference: s.Builds[reference],
	}
	result, finished := s.measure(request)
	// A check whose setups fail makes no runs, and must not be repeated for ever.
	s.spent += max(2, lo.CountBy(result.Runs, func(r results.RunRecord) bool { return r.Compared() }))
	return result, finished
}
