package optimizer

import (
	"math"
	"slices"
)

// Real systems have settings that fail or are slow although all around them are
// fine. So a candidate that has been run is worth more than one that is only predicted.

const (
	// worthOfCheck is the largest share of the gain that is given up for a candidate that has been run.
	worthOfCheck = 0.02
	// A search ends with one check for every proposalsPerCheck, and at most maxChecks.
	// One in which runs failed or broke a limit has at least one.
	proposalsPerCheck = 25
	maxChecks         = 2
)

// isCheck reports whether the proposal with this index is one of the last, which check the candidate.
func (o *Optimizer) isCheck(index int, runs []Run) bool {
	checks := min(o.proposals/proposalsPerCheck, maxChecks)
	unsafe := func(run Run) bool { return !run.succeeded() || run.brokeLimit() }
	if o.proposals > initialPoints && slices.ContainsFunc(runs, unsafe) {
		checks = max(checks, 1)
	}
	return index >= o.proposals-checks && index < o.proposals
}

// uncheckedCandidate returns the candidate if no run, finished or pending, bears it out. Otherwise it returns nil.
// A knob that is changed only to be on the safe side is put back, so that the run shows whether it is needed.
func (o *Optimizer) uncheckedCandidate(runs []Run, pending []point) point {
	m, best := o.choose(runs, worthATry)
	if m.checked(best) || slices.ContainsFunc(pending, best.equal) {
		return nil
	}
	return best
}

// preferChecked returns a point that has been run in place of p, if that is about as good and changes no more knobs.
func (m *model) preferChecked(p point, utility func(point) float64) point {
	if m.checked(p) {
		return p
	}
	gain, _, _ := m.forecast(p, m.references(m.space.defaults()))
	best := p
	bestUtility := utility(p) - min(worthOfCheck*math.Abs(gain), m.noise()/2)
	for _, q := range m.ranked() {
		if m.space.changes(q) > m.space.changes(p) || !m.checked(q) {
			continue
		}
		if u := utility(q); u > bestUtility {
			best = q
			bestUtility = u
		}
	}
	return best
}

// checked reports whether a run at p came out about as well as the model predicts.
func (m *model) checked(p point) bool {
	return slices.ContainsFunc(m.succeeded, p.equal) && m.unexplainedLoss(p) == 0
}

// unexplainedLoss is half of what the best run at p fell short of the prediction, beyond what noise explains: a slow
// run may be an accident, or the fault of these very settings. It is 0 without a run.
func (m *model) unexplainedLoss(p point) float64 {
	shortfall := math.Inf(1)
	for i, s := range m.samples {
		if m.succeeded[i].equal(p) {
			predicted := average(m.value, func(_ int, draw *process) float64 { return draw.predictRun(s) })
			shortfall = min(shortfall, max(0, predicted-s.value-3*m.noise()))
		}
	}
	if math.IsInf(shortfall, 1) {
		return 0
	}
	return shortfall / 2
}

// refutedBy reports whether a run of the candidate failed, or lost much of its gain and more than noise explains.
func (c Candidate) refutedBy(run Run) bool {
	return !run.succeeded() || c.score(run.Value) < c.level-max(c.gain/2, 4*c.noise)
}
