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
	"math"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/internal/node/usage"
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
	// PodLogDir is where the node's /var/log/pods is mounted. The logs' sizes show how much work a benchmark's
	// logging gives the runtime.
	PodLogDir string
	// StateDir holds the journal. It must outlive the agent's pod.
	StateDir string

	// IdleWindow is how long the node is measured before each run.
	IdleWindow time.Duration
	// MaxForeignCores is the most foreign CPU use above the node's idle level.
	// 0 stands for a twentieth of the node, and at most half a core.
	MaxForeignCores float64
	// MaxForeignIOPS is the most foreign disk use above the node's idle level. 0 turns the check off.
	MaxForeignIOPS float64
	// These limits on noise are percentages, as in v1alpha1.Noise. 100 turns one off.
	MaxForeignCPU, MaxSteal, MaxPressure, MaxThrottled float64
	// UseMaxForeignCPU makes MaxForeignCPU the limit in place of MaxForeignCores.
	// So does any MaxForeignCPU other than the default.
	UseMaxForeignCPU bool
	// IgnoreNoiseFrom has patterns for pods (NAMESPACE/NAME), services and kernel threads whose work never counts.
	// Commas separate them.
	IgnoreNoiseFrom string

	// MetricsAddress and HealthAddress serve nothing if empty.
	MetricsAddress, HealthAddress string
}

const defaultMaxForeignCPU = 5

// DefaultOptions returns options that lack only the node's name.
func DefaultOptions() Options {
	return Options{
		ProcDir:        "/proc",
		SysDir:         "/sys",
		PodLogDir:      "/var/log/pods",
		StateDir:       "/var/lib/quietbench",
		IdleWindow:     2 * time.Second,
		MaxForeignIOPS: 100,
		MaxForeignCPU:  defaultMaxForeignCPU,
		MaxSteal:       5,
		MaxPressure:    10,
		MaxThrottled:   10,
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
	for _, limit := range []float64{o.MaxForeignCores, o.MaxForeignIOPS} {
		if limit < 0 || math.IsNaN(limit) {
			return fmt.Errorf("a limit on noise is %v, and must be 0 or more", limit)
		}
	}
	for _, pattern := range o.limits().Ignored {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("cannot ignore noise from %q: %w", pattern, err)
		}
	}
	return nil
}

func (o Options) limits() noise.Limits {
	limits := noise.Limits{
		ForeignCores: o.MaxForeignCores,
		ForeignIOPS:  o.MaxForeignIOPS,
		Steal:        o.MaxSteal,
		Pressure:     o.MaxPressure,
		Throttled:    o.MaxThrottled,
		Ignored:      strings.Fields(strings.ReplaceAll(o.IgnoreNoiseFrom, ",", " ")),
	}
	if o.UseMaxForeignCPU || o.MaxForeignCPU != defaultMaxForeignCPU {
		limits.ForeignCPUPercent = &o.MaxForeignCPU
	}
	return limits
}

func (o Options) meterDirs() noise.Dirs {
	return noise.Dirs{
		Proc:    o.ProcDir,
		Cgroups: cmp.Or(o.CgroupDir, filepath.Join(o.SysDir, "fs", "cgroup")),
		PodLogs: o.PodLogDir,
	}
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
	meter, err := noise.NewMeter(options.meterDirs(), clock)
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
	usageDirs := usage.Dirs{Proc: options.ProcDir, Sys: options.SysDir, Cgroups: options.meterDirs().Cgroups}
	recorder := usage.NewRecorder(usageDirs, clock, logr.FromContextOrDiscard(ctx))
	defer recorder.Close()
	a := &agent{
		clock:    clock,
		watcher:  watcher,
		reporter: &reporter{client: mgr.GetClient(), clock: clock, name: options.Node, changed: newSignal()},
		protocol: &protocol.Protocol{
			Backend:    tuner,
			Meter:      meter,
			Usage:      recorder,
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
