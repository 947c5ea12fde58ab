package placement

import (
	"math"
	"slices"
)

// MaxScore is the top of the scheduler's range for extenders.
const MaxScore = 10

// rank is what nodes are compared by. Lower usage wins, and having the profile already breaks a tie.
type rank struct {
	usage      float64
	hasProfile bool
}

// unusable is true for a node that is gone, taken, to be avoided, or of unknown usage.
func (r rank) unusable() bool { return math.IsInf(r.usage, 1) }

func (r rank) beats(other rank) bool {
	return r.usage < other.usage || (r.usage == other.usage && r.hasProfile)
}

// Scores ranks nodes against each other. Only the least used get MaxScore, and
// of those only the ones that have the profile already, if any has. The rest
// spread over the lower scores by utilization.
func (e *Evaluator) Scores(names []string) []int64 {
	ranks := make([]rank, len(names))
	best := rank{usage: math.Inf(1)}
	var highestUsage float64
	for i, node := range e.preferOtherZones(e.pool.lookUp(names)) {
		r := e.rankOf(node)
		if r.beats(best) {
			best = r
		}
		if !r.unusable() {
			highestUsage = max(highestUsage, r.usage)
		}
		ranks[i] = r
	}
	scores := make([]int64, len(names))
	for i, r := range ranks {
		switch {
		case r.unusable():
			scores[i] = 0
		case r == best:
			scores[i] = MaxScore
		case r.usage == best.usage:
			scores[i] = MaxScore - 1
		default:
			// From 1 for the most used to MaxScore-2.
			scores[i] = 1 + int64(math.Round((MaxScore-3)*(highestUsage-r.usage)/(highestUsage-best.usage)))
		}
	}
	return scores
}

// preferOtherZones replaces with nil the nodes that share a zone with an avoided one, if any
// other is usable. What rules out a node, such as a volume, often rules out its whole zone.
func (e *Evaluator) preferOtherZones(nodes []*Node) []*Node {
	var avoidedZones []string
	for _, node := range e.pool.lookUp(e.Avoid) {
		if node != nil {
			avoidedZones = append(avoidedZones, node.zone())
		}
	}
	if len(avoidedZones) == 0 {
		return nodes
	}
	elsewhere := make([]*Node, len(nodes))
	found := false
	for i, node := range nodes {
		if !e.rankOf(node).unusable() && !slices.Contains(avoidedZones, node.zone()) {
			elsewhere[i] = node
			found = true
		}
	}
	if !found {
		return nodes
	}
	return elsewhere
}

func (e *Evaluator) rankOf(node *Node) rank {
	// Another bind may have claimed the node since the filter passed it.
	if node == nil || e.takenByOther(node) || e.avoids(node) {
		return rank{usage: math.Inf(1)}
	}
	return rank{usage: e.usage.overall(node), hasProfile: e.hasProfile(node)}
}

// avoids reads the node's name only if it must, since that is a CPU cache miss.
func (e *Evaluator) avoids(node *Node) bool {
	return len(e.Avoid) > 0 && slices.Contains(e.Avoid, node.Name)
}

func (e *Evaluator) takenByOther(node *Node) bool {
	if hold := node.Hold(); hold != nil {
		return Holder(hold) != e.Group
	}
	return node.claimedByOther(e.Group)
}

func (e *Evaluator) hasProfile(node *Node) bool {
	if node.eventfulBench() == nil || node.Bench.Status.ActiveProfile == "" {
		return false
	}
	active := node.Bench.Status.ActiveProfile
	return active == e.Tuning.Profile || active == e.Tuning.TunedProfile
}
