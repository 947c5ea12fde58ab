package localrun

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// stopTimeout is how long a command has to end after an interrupt.
const stopTimeout = time.Second

// shellCommand is a line for sh, and the variables to add to its environment.
type shellCommand struct {
	text string
	env  []string
}

// endedCommand is what one run of a command did. The caller closes the log.
type endedCommand struct {
	termination *outcome.Termination
	log         *commandLog
	// The CPU time and the memory include the children that the command has waited for.
	duration, cpuTime time.Duration
	// startup is the shell's CPU time before the command.
	startup   time.Duration
	peakBytes int64
	// These include the start of the shell.
	userTime, systemTime time.Duration
	pageFaults           int64
}

// run runs the command to its end, and then ends whatever it has left running, as a container's end would.
func (c shellCommand) run(ctx context.Context, timeout time.Duration) (*endedCommand, error) {
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	log, err := newCommandLog(stop)
	if err != nil {
		return nil, err
	}
	sh, err := startShell(c, log.input)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting a shell: %w", err), log.Close())
	}
	errTimeout := fmt.Errorf("the command had not ended after %s", timeout)
	defer time.AfterFunc(timeout, func() { stop(errTimeout) }).Stop()

	exit, err := sh.runUntil(limited)
	sh.endChildren()
	err = errors.Join(err, log.finish(), ctx.Err())
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return &endedCommand{
		termination: terminationOf(exit.status, context.Cause(limited)),
		log:         log,
		duration:    exit.duration,
		cpuTime:     time.Duration(exit.usage.Utime.Nano()+exit.usage.Stime.Nano()) - exit.startup,
		startup:     exit.startup,
		peakBytes:   int64(exit.usage.Maxrss) * maxRSSUnit, //nolint:unconvert // It is an int32 on some platforms.
		userTime:    time.Duration(exit.usage.Utime.Nano()),
		systemTime:  time.Duration(exit.usage.Stime.Nano()),
		pageFaults:  int64(exit.usage.Minflt + exit.usage.Majflt), //nolint:unconvert // As above.
	}, nil
}

// terminationOf takes the reason for which the command was stopped, or nil if it ended by itself.
func terminationOf(status syscall.WaitStatus, stopped error) *outcome.Termination {
	switch {
	case errors.Is(stopped, errLogTooLong):
		return outcome.Failed(v1alpha1.ReasonLogUnavailable, "%v", stopped)
	case stopped != nil:
		return outcome.Failed(v1alpha1.ReasonTimeout, "%v", stopped)
	case status.Signaled():
		return outcome.Failed(v1alpha1.ReasonWorkloadFailed, "the command was ended by a signal: %v", status.Signal())
	case status.ExitStatus() != 0:
		return outcome.Failed(v1alpha1.ReasonWorkloadFailed, "the command exited with %d", status.ExitStatus())
	}
	return &outcome.Termination{Outcome: v1alpha1.OutcomeSucceeded}
}

func (e *endedCommand) metrics() []v1alpha1.Metric {
	// The kernel splits CPU time into user and system time by ticks.
	const microsecond, tick, page = 1e-6, 0.01, 4096
	seconds := func(d time.Duration) float64 { return d.Round(time.Microsecond).Seconds() }
	used := func(name v1alpha1.UsageName, value, resolution float64) v1alpha1.Metric {
		return results.UsageMetric(v1alpha1.Amount{Name: name, Value: value, Resolution: resolution}, nil)
	}
	duration := v1alpha1.Metric{
		Name: results.DurationMetric, Value: seconds(e.duration), Unit: "s", Better: v1alpha1.Lower,
		Resolution: new(microsecond),
	}
	return []v1alpha1.Metric{
		duration,
		used(v1alpha1.UsageCPUTime, seconds(e.cpuTime), microsecond),
		used(v1alpha1.UsageUserTime, seconds(e.userTime), tick),
		used(v1alpha1.UsageSystemTime, seconds(e.systemTime), tick),
		used(v1alpha1.UsageMemoryPeak, float64(e.peakBytes), page),
		used(v1alpha1.UsagePageFaults, float64(e.pageFaults), 1),
	}
}
