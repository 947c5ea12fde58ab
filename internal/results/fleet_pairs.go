package results

import (
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// A run on several nodes is as slow as the slowest of them. So a node that did well with any one
// partner is cleared, and one that did badly with all of them is a suspect.

// blameEnds finds the suspects, and takes the runs that they spoilt out of their partners' samples.
func (t *FleetTest) blameEnds(samples []*nodeSample) {
	samples = lo.Filter(samples, func(s *nodeSample, _ int) bool { return len(s.partners()) > 0 })
	byName := lo.KeyBy(samples, func(s *nodeSample) string { return s.node })
	for _, s := range samples {
		s.keepLikePartners(byName)
	}
	for _, like := range lo.PartitionBy(samples, func(s *nodeSample) string { return s.hardware }) {
		t.findSuspects(like)
	}

	isSuspect := func(node string) bool { return byName[node].isSuspect }
	// A suspect is at fault if it did badly even among nodes that are cleared.
	atFault := map[string]bool{}
	for _, s := range samples {
		amongCleared := func(r nodeRun) bool { return !slices.ContainsFunc(r.partners, isSuspect) }
		atFault[s.node] = s.isSuspect && slices.ContainsFunc(s.runs, amongCleared)
	}
	for _, s := range samples {
		isToBlame := isSuspect
		if s.isSuspect && !atFault[s.node] {
			isToBlame = func(node string) bool { return atFault[node] }
		}
		kept := lo.Reject(s.runs, func(r nodeRun, _ int) bool { return slices.ContainsFunc(r.partners, isToBlame) })
		s.excused = len(s.runs) - len(kept)
		s.runs = kept
		if s.isSuspect && !atFault[s.node] {
			s.sharesBlameWith = s.partners()
		}
	}
}

func (s *nodeSample) partners() []string {
	names := lo.FlatMap(s.runs, func(r nodeRun, _ int) []string { return r.partners })
	slices.Sort(names)
	return slices.Compact(names)
}

// keepLikePartners drops the runs with other hardware, which may be slower by design, unless there are no others.
func (s *nodeSample) keepLikePartners(byName map[string]*nodeSample) {
	isLike := func(node string) bool { return byName[node].hardware == s.hardware }
	like := lo.Filter(s.runs, func(r nodeRun, _ int) bool { return lo.EveryBy(r.partners, isLike) })
	s.hasOnlyUnlikePartners = len(like) == 0
	if len(like) > 0 {
		s.runs = like
	}
}

// findSuspects goes by what each of some like nodes reached with its best partner.
func (t *FleetTest) findSuspects(like []*nodeSample) {
	best := lo.Map(like, func(s *nodeSample, _ int) *float64 { return t.bestWithAPartner(s) })
	usual := stats.Median(lo.FromSlicePtr(lo.Compact(best))).Median
	direction := Comparison{better: t.Better}
	for i, s := range like {
		s.isSuspect = best[i] == nil || t.describeBreach(*best[i]) != "" || direction.exceeds(*best[i]/usual, t.Margin)
		s.isCleared = !s.isSuspect
	}
}

// bestWithAPartner is the best of the node's medians with each partner. It is nil if no run has a value.
func (t *FleetTest) bestWithAPartner(s *nodeSample) *float64 {
	var medians []float64
	for _, partner := range s.partners() {
		shared := lo.Filter(s.runs, func(r nodeRun, _ int) bool { return slices.Contains(r.partners, partner) })
		if median := medianOf(shared); median != nil {
			medians = append(medians, *median)
		}
	}
	switch {
	case len(medians) == 0:
		return nil
	case t.Better == v1alpha1.Lower:
		return new(slices.Min(medians))
	}
	return new(slices.Max(medians))
}
