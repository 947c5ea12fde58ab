package agent

import (
	"context"
	"time"

	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
)

// syncPollInterval is how often the loop looks whether the watches have synced.
const syncPollInterval = 20 * time.Millisecond

// agent connects the protocol to the API server: it feeds it the watched objects, and reports its status.
type agent struct {
	protocol *protocol.Protocol
	watcher  *watcher
	reporter *reporter
	clock    clock.Clock
}

// takeOver restores what an earlier agent left. If it can, it first reports that agent's
// Ready run as interrupted, so that no pod is bound to settings that are about to go.
func (a *agent) takeOver(ctx context.Context, reader client.Reader) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	bench := &v1alpha1.BenchNode{}
	if err := reader.Get(ctx, client.ObjectKey{Name: a.reporter.name}, bench); err == nil {
		a.protocol.Resume(bench)
		if bench.Status.Run != nil && bench.Status.Run.Phase == v1alpha1.RunReady {
			a.reportNow(ctx, bench)
		}
	}
	_ = a.protocol.RestoreNow() // The loop tries again, and the condition reports the error.
}

// loop steps the protocol at each change and whenever it is due, until ctx ends.
func (a *agent) loop(ctx context.Context) {
	for ctx.Err() == nil {
		pause := syncPollInterval
		if a.watcher.hasSynced() {
			bench := a.watcher.bench.Load()
			a.protocol.Step(bench)
			a.reporter.submit(bench, &a.protocol.Status)
			pause = a.protocol.NextStep.Sub(a.clock.Now())
		} else {
			a.protocol.Restore()
		}
		select {
		case <-ctx.Done():
		case <-a.watcher.changed:
		case <-a.clock.After(pause):
		}
	}
}

// shutDown reports a Ready run as interrupted, then restores the node and reports that.
func (a *agent) shutDown(ctx context.Context) {
	bench := a.watcher.bench.Load()
	if a.protocol.Phase() == v1alpha1.RunReady {
		a.protocol.InterruptIfReady("the agent was stopped")
		a.reportNow(ctx, bench)
	}
	_ = a.protocol.Shutdown() // Run tries once more, and returns the error.
	a.reportNow(ctx, bench)
}

// reportNow makes one attempt to write the status. It does not create a BenchNode that is gone.
func (a *agent) reportNow(ctx context.Context, bench *v1alpha1.BenchNode) {
	if bench.UID == "" || !a.protocol.Resumed {
		return
	}
	if err := a.reporter.write(ctx, report{bench: bench, status: &a.protocol.Status}); err != nil {
		a.protocol.Log.Error(err, "Cannot report")
	}
}
