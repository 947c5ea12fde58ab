package cache

import (
	"context"
	"sync"
	"sync/atomic"

	"k8s.io/utils/clock"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/selector"
)

// Store owns a placement.Pool: it applies changes to it, and lets others read it and wait for it.
// It makes no requests, and is safe for concurrent use.
type Store struct {
	clock  clock.WithTicker
	onNode func(name string)
	ready  atomic.Bool

	mu   sync.RWMutex
	pool *placement.Pool
	// nodes also has names known only from pods or a BenchNode, because watches deliver in any order.
	nodes map[string]*nodeEntry
	// changed is closed and replaced at each change.
	changed chan struct{}
	// meanUsage maps a placement.MeanUsageKey to a []float64. Readers fill it, and update empties it.
	meanUsage sync.Map
}

// nodeEntry keeps a node next to its match cache in memory, since the filter reads both.
type nodeEntry struct {
	matches selector.MatchCache
	placement.Node
}

// NewStore returns an empty store that is not yet ready.
func NewStore(options Options) *Store {
	s := &Store{
		clock:   options.clock(),
		onNode:  options.OnNode,
		pool:    placement.NewPool(LimitsOf(options.Pool)),
		nodes:   map[string]*nodeEntry{},
		changed: make(chan struct{}),
	}
	s.pool.CachedMeanUsage = s.cachedMeanUsage
	return s
}

func (s *Store) cachedMeanUsage(key placement.MeanUsageKey, compute func() []float64) []float64 {
	if known, ok := s.meanUsage.Load(key); ok {
		return known.([]float64)
	}
	means := compute()
	s.meanUsage.Store(key, means)
	return means
}

// MarkReady records that the first list of every kind has been applied.
func (s *Store) MarkReady() {
	s.update(func() {
		s.ready.Store(true)
		for name := range s.nodes {
			s.notify(name)
		}
	})
}

// Ready reports whether the first list of every kind has been applied.
func (s *Store) Ready() bool { return s.ready.Load() }

// Read calls f with the pool, which f must neither change nor keep.
// It returns a channel that is closed at the next change.
func (s *Store) Read(f func(*placement.Pool)) <-chan struct{} {
	s.mu.RLock()
	defer s.mu.RUnlock()
	f(s.pool)
	return s.changed
}

// WaitFor returns nil once the condition is true, or ctx's error.
func (s *Store) WaitFor(ctx context.Context, condition func(*placement.Pool) bool) error {
	for {
		var met bool
		changed := s.Read(func(pool *placement.Pool) { met = condition(pool) })
		if met {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Claim keeps the nodes that choose returns for the group until release is called,
// so that pods which arrive together see each other's choice before it is written.
func (s *Store) Claim(choose func(*placement.Pool) (placement.GroupKey, []string)) (release func()) {
	var claimed []*placement.Node
	var group placement.GroupKey
	s.update(func() {
		var names []string
		group, names = choose(s.pool)
		for _, name := range names {
			if node := s.pool.Nodes[name]; node != nil && node.Claimant == (placement.GroupKey{}) {
				node.Claimant = group
				claimed = append(claimed, node)
			}
		}
	})
	return func() {
		s.update(func() {
			for _, node := range claimed {
				if node.Claimant == group {
					node.Claimant = placement.GroupKey{}
				}
			}
		})
	}
}

// update makes any change under the lock.
func (s *Store) update(change func()) {
	s.updateKeepingUsage(func() {
		change()
		s.meanUsage.Clear()
	})
}

// updateKeepingUsage is update for a change that leaves every node's usage as it is. Every change goes through it.
func (s *Store) updateKeepingUsage(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// notify calls OnNode for a node that has a BenchNode or the reservation taint.
// It does nothing until the store is ready: a hold must not end because its pods are not yet known.
func (s *Store) notify(name string) {
	if s.onNode == nil || !s.Ready() {
		return
	}
	if node := s.nodes[name]; node != nil && (node.Bench != nil || node.Reserved()) {
		s.onNode(name)
	}
}

// notifyGroup calls notify for the nodes that the group holds or is nominated for.
func (s *Store) notifyGroup(key placement.GroupKey) {
	for name, bench := range s.pool.Held {
		holds := bench.Spec.Hold != nil && placement.Holder(bench.Spec.Hold) == key
		nominated := bench.Spec.Next != nil && placement.Nominee(bench.Spec.Next) == key
		if holds || nominated {
			s.notify(name)
		}
	}
}
