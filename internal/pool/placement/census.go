package placement

import "time"

// Census counts the pool for monitoring.
type Census struct {
	Classes     map[Bucket]int
	Holds       map[Bucket]int
	Waiting     int
	LongestWait time.Duration
}

// Bucket is the nodes of one pool in one state.
type Bucket struct{ Pool, State string }

// Census classifies by the default thresholds. Each pool has all its buckets, so that series do not come and go.
func (p *Pool) Census(now time.Time) Census {
	const active, releasing, stuck = "Active", "Releasing", "RestoreFailed"
	census := Census{Classes: map[Bucket]int{}, Holds: map[Bucket]int{}}
	defaults, _ := withDefaults(nil)
	gauge := newGauge(p, defaults, GroupKey{}, now)
	for _, node := range p.Nodes {
		for _, class := range classes {
			census.Classes[Bucket{node.Pool(), string(class)}] += 0
		}
		for _, state := range []string{active, releasing, stuck} {
			census.Holds[Bucket{node.Pool(), state}] += 0
		}
		class, _ := gauge.classify(node)
		census.Classes[Bucket{node.Pool(), string(class)}]++
	}
	// A held node may have left the pool.
	for _, bench := range p.Held {
		switch hold := bench.Spec.Hold; {
		case hold == nil:
		case RestoreFailure(bench) != "":
			census.Holds[Bucket{hold.Pool, stuck}]++
		case hold.Releasing:
			census.Holds[Bucket{hold.Pool, releasing}]++
		default:
			census.Holds[Bucket{hold.Pool, active}]++
		}
	}
	if waiting := p.Waiting(); len(waiting) > 0 {
		census.Waiting, census.LongestWait = len(waiting), now.Sub(waiting[0].Created)
	}
	return census
}
