// Package cache keeps a placement.Pool current from the API server's watches
// and the sources of measured usage. It keeps only what placement reads, so that
// a large cluster stays small in memory.
//
// The cache may be behind the API server. It is good enough to refuse a node,
// but whatever gives a node to a pod must be confirmed with the API server.
package cache

import (
	"cmp"
	"context"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/config"
)

const (
	defaultMaxHold       = 6 * time.Hour
	defaultStartDeadline = 2 * time.Minute
)

// Options configure a Cache or a Store. Every field is optional.
type Options struct {
	Pool config.Pool
	// Clock defaults to the real clock.
	Clock clock.WithTicker
	// OnNode is called with each node whose hold may need attention. It must not block or use the cache.
	OnNode func(name string)
}

func (o Options) clock() clock.WithTicker {
	if o.Clock == nil {
		return clock.RealClock{}
	}
	return o.Clock
}

// LimitsOf returns the administrator's limits, with their defaults.
func LimitsOf(options config.Pool) placement.Limits {
	return placement.Limits{
		MaxHold:           cmp.Or(options.MaxHold, defaultMaxHold),
		StartDeadline:     cmp.Or(options.StartDeadline, defaultStartDeadline),
		AgentWait:         options.AgentWait,
		NodesPerPool:      options.NodesPerPool,
		NodesPerNamespace: options.NodesPerNamespace,
	}
}

// Cache is a Store with the watches and the poller that fill it.
type Cache struct {
	*Store
	watches []watch
	usage   *usagePoller
}

// New prepares a cache. It makes no request until Start.
func New(cfg *rest.Config, options Options) (*Cache, error) {
	store := NewStore(options)
	usage, err := newUsagePoller(cfg, options.Pool, store)
	if err != nil {
		return nil, err
	}
	watches, err := newWatches(cfg)
	if err != nil {
		return nil, err
	}
	return &Cache{Store: store, watches: watches, usage: usage}, nil
}

// Start runs the watches and the poller until ctx ends.
func (c *Cache) Start(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	var synced []toolscache.InformerSynced
	for _, w := range c.watches {
		if w.isUnavailable(ctx) {
			continue
		}
		informer := w.newInformer(c.Store)
		running.Go(func() { informer.RunWithContext(ctx) })
		synced = append(synced, informer.HasSynced)
	}
	if !toolscache.WaitForCacheSync(ctx.Done(), synced...) {
		return nil
	}
	c.usage.poll(ctx)
	c.MarkReady()
	c.usage.keepPolling(ctx)
	return nil
}

// NeedLeaderElection returns false, so that every replica keeps its own cache.
func (*Cache) NeedLeaderElection() bool { return false }

// Load reads the pool once, for a command. Unlike Start, it fails if it may not list something.
func Load(ctx context.Context, cfg *rest.Config, options config.Pool) (*placement.Pool, error) {
	c, err := New(cfg, Options{Pool: options})
	if err != nil {
		return nil, err
	}
	for _, w := range c.watches {
		if err := w.checkAccess(ctx); err != nil {
			return nil, err
		}
	}
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = c.Start(ctx) })
	err = c.WaitFor(ctx, func(*placement.Pool) bool { return c.Ready() })
	stop()
	running.Wait()
	return c.pool, err
}
