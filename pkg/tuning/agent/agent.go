// Package agent tunes one node for benchmarks: it applies the settings that the
// node's BenchNode asks for, reads them back, measures noise, and puts them back.
//
// The settings are restored when the run is removed, when the hold expires, when
// the agent is stopped and when it starts. None of the last three needs the API server.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/agent/internal/kernel"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
)

// Options configure an agent. Start from DefaultOptions.
type Options struct {
	// Node is the name of the node that the agent runs on.
	Node string
	// ProcDir and SysDir are where the node's /proc and /sys are mounted.
	ProcDir, SysDir string
	// CgroupDir is the cgroup mount point whose root is the node. By default it is fs/cgroup in SysDir.
	CgroupDir string
	// StateDir holds the journal. It must outlive the agent's pod.
	StateDir string

	// IdleWindow is how long the node is measured before each run.
	IdleWindow time.Duration
	// The limits on noise are percentages, as in v1alpha1.Noise. 100 turns one off.
	MaxForeignCPU, MaxSteal, MaxPressure, MaxThrottled float64

	// MetricsAddress and HealthAddress serve nothing if empty.
	MetricsAddress, HealthAddress string
}

// DefaultOptions lacks only the node's name.
func DefaultOptions() Options {
	return Options{
		ProcDir:       "/proc",
		SysDir:        "/sys",
		StateDir:      "/var/lib/quietbench",
		IdleWindow:    2 * time.Second,
		MaxForeignCPU: 5,
		MaxSteal:      5,
		MaxPressure:   10,
		MaxThrottled:  10,
	}
}

func (o Options) validate() error {
	if o.Node == "" {
		return errors.New("the node's name is not set")
	}
	if o.IdleWindow <= 0 {
		return fmt.Errorf("the idle window is %v, and must be longer than 0", o.IdleWindow)
	}
	for _, limit := range []float64{o.MaxForeignCPU, o.MaxSteal, o.MaxPressure, o.MaxThrottled} {
		if inRange := limit >= 0 && limit <= 100; !inRange {
			return fmt.Errorf("a limit on noise is %v, and must be a percentage from 0 to 100", limit)
		}
	}
	return nil
}

// Run serves the node until the context ends, and then restores it. It logs to the context's logger.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	if err := options.validate(); err != nil {
		return err
	}
	tuner, err := kernel.Open(options.ProcDir, options.SysDir, options.StateDir)
	if err != nil {
		return err
	}
	defer tuner.Close()
	// Whatever goes wrong from here on, the node is put back.
	err = serve(ctx, config, options, tuner)
	if restoreErr := tuner.Restore(); restoreErr != nil {
		return errors.Join(err, fmt.Errorf("restoring the node: %w", restoreErr))
	}
	return err
}

type agent struct {
	protocol *protocol.Protocol
	view     *view
	reporter *reporter
}

func serve(ctx context.Context, config *rest.Config, options Options, tuner *kernel.Tuner) error {
	meter, err := noise.NewMeter(options.ProcDir, cmp.Or(options.CgroupDir, filepath.Join(options.SysDir, "fs", "cgroup")))
	if err != nil {
		return err
	}
	protocol.RegisterMetrics()
	mgr, err := kube.NewManager(config, options.MetricsAddress, options.HealthAddress, managerOptions(options.Node))
	if err != nil {
		return err
	}
	view, err := watch(ctx, mgr.GetCache())
	if err != nil {
		return err
	}
	a := &agent{
		view:     view,
		reporter: &reporter{client: mgr.GetClient(), name: options.Node, changed: newSignal()},
		protocol: &protocol.Protocol{
			Backend:    tuner,
			Meter:      meter,
			Pods:       &view.pods,
			Limits:     noise.Limits{ForeignCPU: options.MaxForeignCPU, Steal: options.MaxSteal, Pressure: options.MaxPressure, Throttled: options.MaxThrottled},
			IdleWindow: options.IdleWindow,
			Log:        logr.FromContextOrDiscard(ctx),
			Status:     v1alpha1.BenchNodeStatus{Backend: v1alpha1.BackendAgent, BootID: tuner.BootID},
		},
	}
	a.takeOver(ctx, mgr.GetAPIReader())

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return mgr.Start(running) })
	reporting := make(chan struct{})
	go func() {
		defer close(reporting)
		a.reporter.run(running)
	}()
	a.loop(running)
	<-reporting
	a.leave(context.WithoutCancel(ctx))
	return group.Wait()
}

// takeOver restores what an earlier agent left. If it can, it first takes back
// that agent's Ready, so that no pod is bound to settings that are about to go.
func (a *agent) takeOver(ctx context.Context, reader client.Reader) {
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	node := &v1alpha1.BenchNode{}
	if reader.Get(limited, client.ObjectKey{Name: a.reporter.name}, node) == nil {
		a.protocol.Resume(node)
		if node.Status.Run != nil && node.Status.Run.Phase == v1alpha1.RunReady {
			a.reportNow(limited, node)
		}
	}
	_ = a.protocol.RestoreNow() // The loop tries again, and the condition reports it.
}

func (a *agent) loop(ctx context.Context) {
	const syncPollInterval = 20 * time.Millisecond
	for ctx.Err() == nil {
		pause := syncPollInterval
		if a.view.complete() {
			node := a.view.node.Load()
			a.protocol.Step(node)
			a.reporter.submit(node, &a.protocol.Status)
			pause = time.Until(a.protocol.Wake)
		} else {
			a.protocol.Restore()
		}
		select {
		case <-ctx.Done():
		case <-a.view.changed:
		case <-time.After(pause):
		}
	}
}

// leave takes back Ready, restores the node, and says so.
func (a *agent) leave(ctx context.Context) {
	node := a.view.node.Load()
	if a.protocol.Phase() == v1alpha1.RunReady {
		a.protocol.Withdraw("the agent was stopped")
		a.reportNow(ctx, node)
	}
	_ = a.protocol.Leave() // Run tries once more, and returns the error.
	a.reportNow(ctx, node)
}

// reportNow makes one attempt, and does not bring back a BenchNode that is gone.
func (a *agent) reportNow(ctx context.Context, node *v1alpha1.BenchNode) {
	if node.UID == "" || !a.protocol.Resumed {
		return
	}
	if err := a.reporter.write(ctx, report{node, &a.protocol.Status}); err != nil {
		a.protocol.Log.Error(err, "Cannot report")
	}
}
