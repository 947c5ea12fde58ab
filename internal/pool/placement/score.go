package placement

import "math"

// MaxScore is the top of the scheduler's range for extenders.
const MaxScore = 10

// Scores ranks nodes against each other. Only the least used get MaxScore, and
// of those only the ones that have the profile already, if any has. The rest
// spread over the lower scores by utilization.
func (j *Judge) Scores(names []string) []int64 {
	type rank struct {
		usage float64
		tuned bool
	}
	ranks := make([]rank, len(names))
	best, worst := rank{usage: math.Inf(1)}, 0.0
	for i, node := range j.pool.lookUp(names) {
		r := rank{usage: math.Inf(1)}
		// Another bind may have claimed the node since the filter passed it.
		if node != nil && !j.taken(node) {
			r = rank{j.gauge.mean(node), j.hasProfile(node)}
		}
		if r.usage < best.usage || (r.usage == best.usage && r.tuned) {
			best = r
		}
		if !math.IsInf(r.usage, 1) {
			worst = max(worst, r.usage)
		}
		ranks[i] = r
	}
	scores := make([]int64, len(names))
	for i, r := range ranks {
		switch {
		case math.IsInf(r.usage, 1):
		case r == best:
			scores[i] = MaxScore
		case r.usage == best.usage:
			scores[i] = MaxScore - 1
		default:
			scores[i] = 1 + int64(math.Round((MaxScore-3)*(worst-r.usage)/(worst-best.usage)))
		}
	}
	return scores
}

func (j *Judge) taken(node *Node) bool {
	if hold := node.Hold(); hold != nil {
		return Holder(hold) != j.Group
	}
	return node.Claimant != GroupKey{} && node.Claimant != j.Group
}

func (j *Judge) hasProfile(node *Node) bool {
	if node.Bench == nil || node.Bench.Status.ActiveProfile == "" {
		return false
	}
	active := node.Bench.Status.ActiveProfile
	return active == j.Tuning.Profile || active == j.Tuning.TunedProfile
}
