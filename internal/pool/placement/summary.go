package placement

import (
	"time"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The states of a hold in a Summary.
const (
	holdActive        = "Active"
	holdReleasing     = "Releasing"
	holdRestoreFailed = "RestoreFailed"
)

// Summary counts nodes, holds and waiting pods, for monitoring.
type Summary struct {
	NodesByClass map[PoolState]int
	HoldsByState map[PoolState]int
	WaitingPods  int
	LongestWait  time.Duration
}

// PoolState names a pool, and a usage class or a hold's state.
type PoolState struct{ Pool, State string }

// Summarize classifies nodes by the default thresholds.
// Every pool has a count for every state, so that time series do not come and go.
func (p *Pool) Summarize(now time.Time) Summary {
	summary := Summary{NodesByClass: map[PoolState]int{}, HoldsByState: map[PoolState]int{}}
	usage := newClassifier(p, withDefaults(nil), GroupKey{}, now)
	for _, node := range p.Nodes {
		for _, class := range classes {
			summary.NodesByClass[PoolState{Pool: node.Pool(), State: string(class)}] += 0
		}
		for _, state := range []string{holdActive, holdReleasing, holdRestoreFailed} {
			summary.HoldsByState[PoolState{Pool: node.Pool(), State: state}] = 0
		}
		class, _ := usage.classify(node)
		summary.NodesByClass[PoolState{Pool: node.Pool(), State: string(class)}]++
	}
	// Held also has the nodes that have left the pool.
	for _, bench := range p.Held {
		if hold := bench.Spec.Hold; hold != nil {
			summary.HoldsByState[PoolState{Pool: hold.Pool, State: holdState(bench)}]++
		}
	}
	if waiting := p.Waiting(); len(waiting) > 0 {
		summary.WaitingPods = len(waiting)
		summary.LongestWait = now.Sub(waiting[0].Created)
	}
	return summary
}

func holdState(bench *v1alpha1.BenchNode) string {
	switch {
	case benchnode.RestoreFailure(bench) != "":
		return holdRestoreFailed
	case bench.Spec.Hold.Releasing:
		return holdReleasing
	default:
		return holdActive
	}
}
