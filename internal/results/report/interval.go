package report

import (
	"math"

	"github.com/samber/lo"
)

// estimate is a ratio and its interval, whose ends may be nil.
type estimate struct {
	ratio     float64
	low, high *float64
}

// interval is an estimate's place on an axis of changes.
type interval struct {
	Estimate, Low, High float64
	// CutLow and CutHigh are set where the interval goes on beyond the axis. That end gets an arrow.
	CutLow, CutHigh bool
}

// estimateAxis spans all estimates. A very wide interval runs off its end, so that the others stay readable.
func estimateAxis(estimates []estimate) axis {
	var changes []float64
	widest := 0.1
	for _, e := range estimates {
		changes = append(changes, e.ratio-1)
		widest = max(widest, 2*math.Abs(e.ratio-1))
	}
	for _, e := range estimates {
		for _, end := range []*float64{e.low, e.high} {
			if end != nil && math.Abs(*end-1) <= widest {
				changes = append(changes, *end-1)
			}
		}
	}
	return changeAxis(changes)
}

// on places the estimate. A missing end is beyond the axis.
func (e estimate) on(changes axis) *interval {
	low := lo.FromPtrOr(e.low, math.Inf(-1)) - 1
	high := lo.FromPtrOr(e.high, math.Inf(1)) - 1
	return &interval{
		Estimate: changes.at(e.ratio - 1),
		Low:      changes.at(low),
		High:     changes.at(high),
		CutLow:   low < changes.low,
		CutHigh:  high > changes.high,
	}
}
