package planner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/pool/placement"
)

const (
	// A busy pool changes all the time. After each look at it comes a pause of
	// at least minPoolPause, and of so many times as long as the look took.
	minPoolPause    = time.Second
	poolPauseFactor = 100
)

// lastAvailability is the nodes from which a Benchmark's last decision was made.
type lastAvailability struct {
	plan      *plan.Plan
	available plan.Availability
}

// availabilityFor returns the nodes that could run a plan. Its Benchmark is reconciled when they change.
func (p *planner) availabilityFor(current *plan.Plan, now time.Time) (available plan.Availability, err error) {
	p.pool.Read(func(pool *placement.Pool) {
		available, err = current.Availability(pool, now)
		// Under the pool's lock, no change can come between the reading and the record.
		key := client.ObjectKeyFromObject(current.Benchmark)
		p.availability.Store(key, lastAvailability{plan: current, available: available})
	})
	return available, err
}

// watchAvailability is the source of the Benchmarks whose nodes have changed.
func (p *planner) watchAvailability(
	ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request],
) error {
	go func() {
		for ctx.Err() == nil {
			changed := p.pool.Read(func(*placement.Pool) {})
			started := p.clock.Now()
			for _, benchmark := range p.withChangedAvailability() {
				queue.Add(reconcile.Request{NamespacedName: benchmark})
			}
			pause := max(minPoolPause, poolPauseFactor*p.clock.Since(started))
			select {
			case <-p.clock.After(min(pause, slowPollInterval)):
			case <-ctx.Done():
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}()
	return nil
}

func (p *planner) withChangedAvailability() []client.ObjectKey {
	var benchmarks []client.ObjectKey
	for key, value := range p.availability.Range {
		last := value.(lastAvailability)
		p.pool.Read(func(pool *placement.Pool) {
			available, err := last.plan.Availability(pool, p.clock.Now())
			if err == nil && !offerTheSame(last.available, available) {
				benchmarks = append(benchmarks, key.(client.ObjectKey))
			}
		})
	}
	return benchmarks
}

// offerTheSame ignores the holders. Each new one would otherwise be a write to the status of every waiting Benchmark.
func offerTheSame(a, b plan.Availability) bool {
	return a.FreeGroups == b.FreeGroups &&
		slices.EqualFunc(a.Pools, b.Pools, slices.Equal) &&
		slices.Equal(a.Unusable, b.Unusable) &&
		fmt.Sprint(a.Shortage) == fmt.Sprint(b.Shortage)
}
