package results

import (
	"slices"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Standing is what the runs so far show of one result of one variant. The stopping rule decides on it.
type Standing struct {
	Variant string
	// Ratio is the estimate that is printed. A variant that is compared with nothing has that of its trimmed mean.
	Ratio stats.Ratio
	// Results is the number that verdicts are corrected for.
	Results int
	// Gated is false if there is no limit that more runs could decide.
	Gated bool
	// Gate is GateUnclear for as long as more runs could change the answer.
	Gate GateStatus
	// MoreRuns forecasts how many would decide it. It is 0 if there is no forecast.
	MoreRuns int
	// IsTuningLimit is true for a relative limit on the tuner's candidate. It can ask for more runs, never for fewer.
	IsTuningLimit bool
}

// Question is what a Benchmark is to find out.
type Question struct {
	Metrics []v1alpha1.ComparedMetric
	// DefaultLimit is as in Document.WithDefaultLimit, or nil.
	DefaultLimit *float64
	// Verdicts are corrected for the results of all the Benchmark's Scenarios. KnownResults are those
	// that have been measured so far. Until all have run, they are taken to be like the one in question.
	Scenarios, KnownResults int
}

// Gated reports whether there is any limit.
func (q Question) Gated() bool {
	return q.DefaultLimit != nil || slices.ContainsFunc(q.Metrics, hasLimits)
}

// Standings has what a Document of one scenario's runs would show, without the cost of the rest of it.
// Variants that have given no value are left out, and so is a result that the baseline lacks.
func (q Question) Standings(runs []RunRecord) []Standing {
	measured := q.measuredResults(runs)
	results := max(q.KnownResults, q.Scenarios*len(measured))
	gate := &Document{defaultLimit: q.DefaultLimit}
	var standings []Standing
	for _, s := range measured {
		if gate.gates(&s) {
			s.summarize()
		}
		for _, v := range s.standingVariants() {
			standings = append(standings, gate.standingOf(&s, v, results))
		}
	}
	return append(standings, relativeLimitStandings(runs)...)
}

// CountResults gives KnownResults, from the runs of all scenarios.
func (q Question) CountResults(runs []RunRecord) int { return len(q.measuredResults(runs)) }

func (q Question) measuredResults(runs []RunRecord) []Scenario {
	var measured []Scenario
	for _, group := range byScenario(runs) {
		measured = append(measured, newScenarios(group, q.Metrics)...)
	}
	return slices.DeleteFunc(measured, func(s Scenario) bool { return len(s.standingVariants()) == 0 })
}

// standingVariants are the contenders that have values or, if the baseline is left alone, the baseline.
func (s *Scenario) standingVariants() []*Variant {
	if s.baseline().Runs == 0 {
		return nil
	}
	var variants []*Variant
	for i := 1; i < len(s.Variants); i++ {
		if s.Variants[i].Runs > 0 {
			variants = append(variants, &s.Variants[i])
		}
	}
	isGone := slices.ContainsFunc(s.contenders(), func(v Variant) bool { return v.lacksResult() })
	if len(variants) == 0 && !isGone {
		return []*Variant{s.baseline()}
	}
	return variants
}

func (d *Document) standingOf(s *Scenario, v *Variant, results int) Standing {
	standing := Standing{Variant: v.Name, Results: results}
	if v == s.baseline() {
		standing.Ratio = stats.OneSample(Values(v.Points))
	} else {
		standing.Ratio = s.pair(v).ratio
	}
	if len(s.limits.bounds) > 0 {
		standing.Gated = true
		standing.Gate = s.boundsStatus(v)
	}
	limit := d.lossLimit(s)
	if limit == nil || v.Comparison == nil {
		return standing
	}
	v.Comparison.decide(results)
	loss := d.checkLoss(s, v, *limit)
	if loss.status == GateBroken {
		return standing
	}
	standing.Gated = true
	standing.Gate = max(standing.Gate, loss.status)
	standing.MoreRuns = loss.moreRuns
	if standing.Gate == GatePassed && v.lost() > 0 {
		// The gate also refuses too large a share of lost runs. Stopping when that share is low would let flaky builds pass.
		standing.Gate = GateUnclear
	}
	return standing
}

// boundsStatus is unclear unless the whole interval of the median is on one side of the absolute limits.
func (s *Scenario) boundsStatus(v *Variant) GateStatus {
	if v.Low == nil || v.High == nil {
		return GateUnclear
	}
	status := GatePassed
	for _, bound := range s.limits.bounds {
		low := bound.brokenBy(*v.Low)
		high := bound.brokenBy(*v.High)
		switch {
		case low && high:
			return GateWorse
		case low || high:
			status = GateUnclear
		}
	}
	return status
}
