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
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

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

// DefaultOptions returns options that lack only the node's name.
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
		inRange := limit >= 0 && limit <= 100 // False for NaN.
		if !inRange {
			return fmt.Errorf("a limit on noise is %v, and must be a percentage from 0 to 100", limit)
		}
	}
	return nil
}

func (o Options) limits() noise.Limits {
	return noise.Limits{ForeignCPU: o.MaxForeignCPU, Steal: o.MaxSteal, Pressure: o.MaxPressure, Throttled: o.MaxThrottled}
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
	err = serve(ctx, config, options, tuner, clock.RealClock{})
	if restoreErr := tuner.Restore(); restoreErr != nil {
		return errors.Join(err, fmt.Errorf("restoring the node: %w", restoreErr))
	}
	return err
}

func serve(ctx context.Context, config *rest.Config, options Options, tuner *kernel.Tuner, clock clock.Clock) error {
	cgroupDir := cmp.Or(options.CgroupDir, filepath.Join(options.SysDir, "fs", "cgroup"))
	meter, err := noise.NewMeter(options.ProcDir, cgroupDir, clock)
	if err != nil {
		return err
	}
	protocol.RegisterMetrics()
	mgr, err := kube.NewManager(config, options.MetricsAddress, options.HealthAddress, managerOptions(options.Node))
	if err != nil {
		return err
	}
	watcher, err := newWatcher(ctx, mgr.GetCache())
	if err != nil {
		return err
	}
	a := &agent{
		clock:    clock,
		watcher:  watcher,
		reporter: &reporter{client: mgr.GetClient(), clock: clock, name: options.Node, changed: newSignal()},
		protocol: &protocol.Protocol{
			Backend:    tuner,
			Meter:      meter,
			Pods:       &watcher.pods,
			Limits:     options.limits(),
			IdleWindow: options.IdleWindow,
			Clock:      clock,
			Log:        logr.FromContextOrDiscard(ctx),
			Status:     v1alpha1.BenchNodeStatus{Backend: v1alpha1.BackendAgent, BootID: tuner.BootID},
		},
	}
	a.takeOver(ctx, mgr.GetAPIReader())

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return mgr.Start(running) })
	var reporting sync.WaitGroup
	reporting.Go(func() { a.reporter.run(running) })
	a.loop(running)
	// A report that is still on its way must not overwrite the last one.
	reporting.Wait()
	a.shutDown(context.WithoutCancel(ctx))
	return group.Wait()
}
