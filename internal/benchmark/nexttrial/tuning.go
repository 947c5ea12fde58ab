package nexttrial

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Tuner chooses for one scenario. Its answers must follow from their arguments
// alone. Each of the runs has succeeded or failed, and stands for one proposal.
type Tuner interface {
	// Propose returns false if another run would not help now.
	Propose(scenario string, runs []*v1alpha1.Trial, pending []v1alpha1.Settings) (v1alpha1.Settings, bool)
	// Recommend returns no knobs if nothing seems better than the baseline.
	Recommend(scenario string, runs []*v1alpha1.Trial) plan.Choice
}

// minRounds keeps a search on many nodes from spending its budget before it has learnt anything.
const minRounds = 5

// search is the tuner's part of a lane. Each proposal is a block of one
// variant, and so has warm-ups, retries and reruns like any other. The lane's
// own blocks wait for the end of the search, and then measure its candidate.
type search struct {
	// proposals has the tuner's variant alone.
	proposals *lane
	// open are the proposals' blocks that are not finished. While there are any, the search goes on.
	open []*block
	// used counts the proposals so far, the open ones too.
	used      int
	candidate plan.Choice
}

// addSearches takes the searches' Trials out of the input, and gives them to their lanes.
func addSearches(lanes []*lane, trials []*v1alpha1.Trial) (others []*v1alpha1.Trial) {
	searches := map[string]*search{}
	for _, l := range lanes {
		if i := slices.IndexFunc(l.scenario.Variants, plan.IsTuned); i >= 0 {
			alone := &matrix.Scenario{Name: l.scenario.Name, Variants: l.scenario.Variants[i : i+1]}
			l.search = &search{proposals: &lane{Input: l.Input, scenario: alone}}
			searches[alone.Name] = l.search
		}
	}
	if len(searches) == 0 {
		return trials
	}
	var searched []*v1alpha1.Trial
	for _, trial := range trials {
		s := searches[trial.Spec.Scenario]
		if s != nil && trial.Spec.Block >= 0 && s.proposals.Plan.InSearch(trial) {
			s.proposals.add(trial)
			searched = append(searched, trial)
			continue
		}
		if others = append(others, trial); s != nil && trial.Spec.Candidate != nil {
			s.candidate = plan.Choice{Knobs: trial.Spec.Knobs, Matter: trial.Spec.Candidate.Matter}
		}
	}
	late := timeIsUp(lanes[0].Input, searched, len(searches))
	for _, l := range lanes {
		if l.search == nil {
			continue
		}
		if l.search.advance(late); len(l.search.open) == 0 && len(l.search.candidate.Knobs) == 0 {
			// With nothing to confirm, the other variants are measured without it.
			l.scenario = &matrix.Scenario{Name: l.scenario.Name, Variants: slices.DeleteFunc(slices.Clone(l.scenario.Variants), plan.IsTuned)}
		}
	}
	return others
}

// advance adds as many proposals as could start, or else settles on the candidate.
func (s *search) advance(late bool) {
	l := s.proposals
	var runs []*v1alpha1.Trial
	var pending []v1alpha1.Settings
	var unused []*block
	for number := range max(len(l.trials), l.Plan.Search.Proposals) {
		b := newBlock(l, number)
		if len(b.history) == 0 {
			unused = append(unused, b)
			continue
		}
		s.used++
		b.choice = plan.Choice{Knobs: b.last().Spec.Knobs, Searching: true}
		if b.running() || b.remaining() > 0 && len(s.candidate.Knobs) == 0 {
			s.open, pending = append(s.open, b), append(pending, b.choice.Knobs)
		} else if last := b.last(); last.Status.Outcome != v1alpha1.OutcomeDisturbed {
			runs = append(runs, last)
		}
	}
	if len(s.candidate.Knobs) > 0 {
		return
	}
	width := min(max(1, l.Plan.Search.Proposals/minRounds), cmp.Or(int(l.Plan.Benchmark.Spec.Parallelism), math.MaxInt))
	wanted := min(width-len(pending), max(1, l.FreeGroups), l.Plan.Search.Proposals-s.used)
	for i := 0; i < wanted && (!late || s.used == 0); i++ {
		knobs, ok := l.Tuner.Propose(l.scenario.Name, runs, pending)
		if !ok {
			break
		}
		unused[i].choice = plan.Choice{Knobs: knobs, Searching: true}
		s.open, pending = append(s.open, unused[i]), append(pending, knobs)
		s.used++
	}
	if len(s.open) == 0 {
		s.candidate = l.Tuner.Recommend(l.scenario.Name, runs)
	}
}

// timeIsUp reports whether the closing comparisons, at the pace so far, need the rest of the time.
func timeIsUp(in *Input, searched []*v1alpha1.Trial, scenarios int) bool {
	budget := in.Plan.Search.Duration.Or(0)
	tally := count(searched, in.Plan.Edition)
	if budget == 0 || tally.Finished() == 0 {
		return false
	}
	start := slices.MinFunc(searched, func(a, b *v1alpha1.Trial) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }).CreationTimestamp
	pace := tally.lastEnd.Sub(start.Time) / time.Duration(tally.Finished())
	closing := in.Plan.Rule.Min*(len(in.Plan.Variants)+scenarios*int(in.Plan.Benchmark.Spec.Warmups)) + int(tally.Active) + 1
	return in.Now.Add(pace * time.Duration(closing)).After(start.Add(budget))
}

func (l *lane) searching() bool { return l.search != nil && len(l.search.open) > 0 }

// unplanned counts the trials that a search is expected to need beyond its open proposals.
func (l *lane) unplanned() int {
	if !l.searching() {
		return 0
	}
	warmups, proposals := int(l.Plan.Benchmark.Spec.Warmups), max(0, l.Plan.Search.Proposals-l.search.used)
	return proposals*(1+warmups) + l.Plan.Rule.Min*(len(l.scenario.Variants)+warmups)
}

// affords reports whether the tuning's budget has room for one block more than so many.
func (l *lane) affords(blocks int) bool {
	if l.search == nil {
		return true
	}
	if budget := l.Plan.Search.Duration.Or(0); budget > 0 {
		if slices.ContainsFunc(l.Trials, func(t *v1alpha1.Trial) bool { return l.Now.Sub(t.CreationTimestamp.Time) > budget }) {
			return false
		}
	}
	return l.search.used+2*(blocks+1) <= l.Plan.Search.Budget
}

// tune gives a slot of the tuner's variant its choice and its purpose.
func (b *block) tune(slot *plan.Slot, variant *matrix.Variant) {
	if !plan.IsTuned(variant) {
		return
	}
	purpose := v1alpha1.PurposeSearch
	if slot.Choice = b.choice; b.search != nil {
		slot.Choice, purpose = b.search.candidate, v1alpha1.PurposeConfirm
	}
	if slot.Purpose == v1alpha1.PurposeMeasure {
		slot.Purpose = purpose
	}
}
