// Package cache keeps a placement.Pool current from the API server's
// watches. It holds only what placement reads, so that a large cluster stays
// small in memory. It may lag: use it to refuse, and the API server to grant.
package cache

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/config"
)

// Inventory is a live view of the pool.
type Inventory struct {
	watches []watched
	usage   *usagePoller
	ready   atomic.Bool
	// onNode hears of each node whose hold may need attention.
	onNode func(name string)

	mu   sync.RWMutex
	pool *placement.Pool
	// nodes also has names known only from pods or a BenchNode, because watches arrive in any order.
	nodes   map[string]*placement.Node
	changed chan struct{}
}

// New prepares the watches. onNode may be nil; it must not block or call back.
func New(cfg *rest.Config, options config.Pool, onNode func(name string)) (*Inventory, error) {
	inv := &Inventory{
		onNode: onNode, pool: placement.NewPool(LimitsOf(options)),
		nodes: map[string]*placement.Node{}, changed: make(chan struct{}),
	}
	var err error
	if inv.usage, err = newUsagePoller(cfg, options, inv); err != nil {
		return nil, err
	}
	inv.watches, err = inv.newWatches(cfg)
	return inv, err
}

// LimitsOf fills in the default limits.
func LimitsOf(options config.Pool) placement.Limits {
	return placement.Limits{
		MaxHold: cmp.Or(options.MaxHold, 6*time.Hour), StartDeadline: cmp.Or(options.StartDeadline, 2*time.Minute),
		NodesPerPool: options.NodesPerPool, NodesPerNamespace: options.NodesPerNamespace,
	}
}

// Start runs the watches until ctx ends.
func (inv *Inventory) Start(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	var synced []cache.InformerSynced
	for _, w := range inv.watches {
		running.Go(func() { w.informer.RunWithContext(ctx) })
		synced = append(synced, w.informer.HasSynced)
	}
	if !cache.WaitForCacheSync(ctx.Done(), synced...) {
		return nil
	}
	inv.usage.poll(ctx)
	inv.update(func() {
		inv.ready.Store(true)
		for name := range inv.nodes {
			inv.notify(name)
		}
	})
	inv.usage.keepPolling(ctx)
	return nil
}

// NeedLeaderElection lets every replica keep its own view.
func (*Inventory) NeedLeaderElection() bool { return false }

// Load reads the pool once, for a command. Unlike Start it gives up if it may not read something.
func Load(ctx context.Context, cfg *rest.Config, options config.Pool) (*placement.Pool, error) {
	inv, err := New(cfg, options, nil)
	if err != nil {
		return nil, err
	}
	for _, w := range inv.watches {
		if err := w.probe(ctx); err != nil {
			return nil, err
		}
	}
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = inv.Start(ctx) })
	err = inv.WaitFor(ctx, func(*placement.Pool) bool { return inv.Ready() })
	stop()
	running.Wait()
	return inv.pool, err
}

// Ready reports whether the first lists have arrived.
func (inv *Inventory) Ready() bool { return inv.ready.Load() }

// Read calls f with the pool, which f must neither change nor keep. The
// channel is closed at the next change.
func (inv *Inventory) Read(f func(*placement.Pool)) <-chan struct{} {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	f(inv.pool)
	return inv.changed
}

// WaitFor returns once the condition holds, or with ctx's error.
func (inv *Inventory) WaitFor(ctx context.Context, condition func(*placement.Pool) bool) error {
	for {
		var holds bool
		changed := inv.Read(func(pool *placement.Pool) { holds = condition(pool) })
		if holds {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Claim keeps the nodes that choose returns for the group until done is called,
// so that pods which arrive together see each other's choice before it is written.
func (inv *Inventory) Claim(choose func(*placement.Pool) (placement.GroupKey, []string)) (done func()) {
	var claimed []*placement.Node
	var group placement.GroupKey
	inv.update(func() {
		var names []string
		group, names = choose(inv.pool)
		for _, name := range names {
			if node := inv.pool.Nodes[name]; node != nil && node.Claimant == (placement.GroupKey{}) {
				node.Claimant = group
				claimed = append(claimed, node)
			}
		}
	})
	return func() {
		inv.update(func() {
			for _, node := range claimed {
				if node.Claimant == group {
					node.Claimant = placement.GroupKey{}
				}
			}
		})
	}
}

func (inv *Inventory) update(change func()) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	change()
	close(inv.changed)
	inv.changed = make(chan struct{})
}

// notify is silent until all lists have arrived: a hold must not end because its pods are not yet known.
func (inv *Inventory) notify(name string) {
	node := inv.nodes[name]
	if inv.onNode != nil && inv.Ready() && node != nil && (node.Bench != nil || node.Tainted) {
		inv.onNode(name)
	}
}
