package nexttrial

import (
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

// minRounds limits the proposals that run at once to this fraction of the budget.
// Otherwise a search on many nodes would spend it all before it has seen a result.
const minRounds = 5

// search is the tuner's part of a series. Each proposal is a block of one
// variant, and so has warm-ups, retries and reruns like any other. The series'
// own blocks wait for the end of the search, and then measure its candidate.
type search struct {
	// proposals has the tuner's variant alone.
	proposals *series
	// open are the proposals' blocks that are not finished. While there are any, the search goes on.
	open []*block
	// used counts the proposals so far, the open ones too.
	used int
	// candidate is the outcome of the search. It has no knobs before the end, or if nothing seems better.
	candidate plan.Choice
}

func (s *search) hasCandidate() bool { return len(s.candidate.Knobs) > 0 }

// addSearches gives each series that is tuned its search, and returns the Trials that belong to none.
func addSearches(all []*series, trials []*v1alpha1.Trial) (others []*v1alpha1.Trial) {
	searches := map[string]*search{}
	for _, s := range all {
		if i := slices.IndexFunc(s.scenario.Variants, plan.IsTuned); i >= 0 {
			tunedAlone := &matrix.Scenario{Name: s.scenario.Name, Variants: s.scenario.Variants[i : i+1]}
			s.search = &search{proposals: &series{Input: s.Input, scenario: tunedAlone, rule: s.rule}}
			searches[s.scenario.Name] = s.search
		}
	}
	if len(searches) == 0 {
		return trials
	}
	in := all[0].Input
	var proposals []*v1alpha1.Trial
	for _, trial := range trials {
		search := searches[trial.Spec.Scenario]
		if search != nil && trial.Spec.Block >= 0 && in.Plan.InSearch(trial) {
			search.proposals.add(trial)
			proposals = append(proposals, trial)
			continue
		}
		others = append(others, trial)
		if search != nil && trial.Spec.Candidate != nil {
			candidate := trial.Spec.Candidate
			search.candidate = plan.Choice{Knobs: trial.Spec.Knobs, Matter: candidate.Matter, Effects: candidate.Effects}
		}
	}
	outOfTime := in.searchIsOutOfTime(proposals, len(searches))
	for _, s := range all {
		if s.search == nil {
			continue
		}
		s.search.advance(outOfTime)
		if !s.searching() && !s.search.hasCandidate() {
			// There is nothing to confirm, so the other variants are measured without the tuner's.
			untuned := slices.DeleteFunc(slices.Clone(s.scenario.Variants), plan.IsTuned)
			s.scenario = &matrix.Scenario{Name: s.scenario.Name, Variants: untuned}
		}
	}
	return others
}

// advance opens as many proposals as could start. If none is open after that, it asks for the candidate.
func (s *search) advance(outOfTime bool) {
	finished, unused := s.sortProposals()
	if s.hasCandidate() {
		return
	}
	in, scenario := s.proposals.Input, s.proposals.scenario.Name
	budget := in.Plan.Search.Proposals
	maxOpen := min(max(1, budget/minRounds), in.parallelism())
	wanted := min(maxOpen-len(s.open), max(1, in.FreeGroups), budget-s.used)
	for _, b := range unused[:max(0, wanted)] {
		// A search makes one proposal even if it has no time.
		if outOfTime && s.used > 0 {
			break
		}
		knobs, ok := in.Tuner.Propose(scenario, finished, s.pendingKnobs())
		if !ok {
			break
		}
		b.choice = plan.Choice{Knobs: knobs, Searching: true}
		s.open = append(s.open, b)
		s.used++
	}
	if len(s.open) == 0 {
		s.candidate = in.Tuner.Recommend(scenario, finished)
	}
}

// sortProposals fills in open and used. It returns the last trial of each
// proposal that succeeded or failed, and the blocks that have no proposal yet.
func (s *search) sortProposals() (finished []*v1alpha1.Trial, unused []*block) {
	for number := range max(len(s.proposals.trialsByBlock), s.proposals.Plan.Search.Proposals) {
		b := newBlock(s.proposals, number)
		if len(b.history) == 0 {
			unused = append(unused, b)
			continue
		}
		s.used++
		b.choice = plan.Choice{Knobs: b.last().Spec.Knobs, Searching: true}
		runsAgain := b.remaining() > 0 && !s.hasCandidate()
		if b.running() || runsAgain {
			s.open = append(s.open, b)
		} else if gaveNumber(b.last()) || b.last().Status.Outcome == v1alpha1.OutcomeFailed {
			finished = append(finished, b.last())
		}
	}
	return finished, unused
}

func (s *search) pendingKnobs() []v1alpha1.Settings {
	var pending []v1alpha1.Settings
	for _, b := range s.open {
		pending = append(pending, b.choice.Knobs)
	}
	return pending
}

// searchIsOutOfTime reports whether the closing comparisons, at the pace so far, need the rest of tuning.duration.
func (in *Input) searchIsOutOfTime(proposals []*v1alpha1.Trial, scenarios int) bool {
	budget := in.Plan.Search.Duration.Or(0)
	tally := count(proposals, in.Plan.Edition)
	if budget == 0 || tally.Finished() == 0 {
		return false
	}
	start := firstCreated(proposals)
	timePerTrial := tally.lastEnd.Sub(start) / time.Duration(tally.Finished())
	closingTrials := in.Plan.Search.ClosingBlocks * (len(in.Plan.Variants) + scenarios*in.Plan.UnmeasuredPerBlock())
	trialsToCome := closingTrials + int(tally.Active) + 1
	return in.Now.Add(timePerTrial * time.Duration(trialsToCome)).After(start.Add(budget))
}

// firstCreated needs at least one trial.
func firstCreated(trials []*v1alpha1.Trial) time.Time {
	return slices.MinFunc(trials, func(a, b *v1alpha1.Trial) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	}).CreationTimestamp.Time
}

func (s *series) searching() bool { return s.search != nil && len(s.search.open) > 0 }

// trialsNotYetInBlocks counts the trials that a search is expected to need beyond its open proposals.
func (s *series) trialsNotYetInBlocks() int {
	if !s.searching() {
		return 0
	}
	unmeasured := s.Plan.UnmeasuredPerBlock()
	proposalsLeft := max(0, s.Plan.Search.Proposals-s.search.used)
	return proposalsLeft*(1+unmeasured) + s.Plan.Rule.Min*(len(s.scenario.Variants)+unmeasured)
}

// budgetAllows reports whether tuning.trials and tuning.duration allow so many blocks of the closing comparison.
func (s *series) budgetAllows(blocks int) bool {
	if s.search == nil {
		return true
	}
	duration := s.Plan.Search.Duration.Or(0)
	if duration > 0 && s.Now.Sub(firstCreated(s.Trials)) > duration {
		return false
	}
	return s.search.used+2*blocks <= s.Plan.Search.Budget
}

// addChoice gives a slot of the tuner's variant its knobs and its purpose.
func (b *block) addChoice(slot *plan.Slot) {
	slot.Choice = b.choice
	purpose := v1alpha1.PurposeSearch
	// Only the series of the closing comparison has a search. That of the proposals has none.
	if b.search != nil {
		slot.Choice = b.search.candidate
		purpose = v1alpha1.PurposeConfirm
	}
	if slot.Purpose == v1alpha1.PurposeMeasure {
		slot.Purpose = purpose
	}
}
