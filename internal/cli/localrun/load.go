package localrun

import (
	"context"
	"math"
	"runtime"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/host"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// shortestLoadWindow is many of the 10 ms ticks in which the system counts CPU time.
const shortestLoadWindow = 200 * time.Millisecond

// loadMeter measures how much CPU time other processes use beside the commands.
type loadMeter struct {
	machine v1alpha1.NodeRecord
	// first is nil if the system does not tell its CPU use.
	first *loadSample
	// commands is the CPU time of those that have ended.
	commands time.Duration
}

// loadSample has CPU seconds: those of the whole machine, and those of this process.
type loadSample struct {
	time      time.Time
	busy, own float64
}

func newLoadMeter(ctx context.Context) *loadMeter {
	m := &loadMeter{machine: v1alpha1.NodeRecord{Name: "local", Unreserved: true}}
	// Both only describe the results, and are left out where they cannot be had.
	m.machine.Kernel, _ = host.KernelVersionWithContext(ctx)
	if cpus, _ := cpu.InfoWithContext(ctx); len(cpus) > 0 {
		m.machine.Machine.CPUModel = cpus[0].ModelName
	}
	m.first = sampleLoad(ctx)
	return m
}

func sampleLoad(ctx context.Context) *loadSample {
	times, err := cpu.TimesWithContext(ctx, false)
	var own syscall.Rusage
	if err != nil || len(times) == 0 || syscall.Getrusage(syscall.RUSAGE_SELF, &own) != nil {
		return nil
	}
	return &loadSample{
		time: time.Now(),
		// Interrupts are left out, since the commands' own input and output cause them.
		busy: times[0].User + times[0].Nice + times[0].System + times[0].Steal,
		own:  time.Duration(own.Utime.Nano() + own.Stime.Nano()).Seconds(),
	}
}

func (m *loadMeter) addOwn(used time.Duration) { m.commands += used }

// record describes the machine. It has no noise if too little time has passed to tell.
func (m *loadMeter) record(ctx context.Context) v1alpha1.NodeRecord {
	record := m.machine
	last := sampleLoad(ctx)
	if m.first == nil || last == nil || last.time.Sub(m.first.time) < shortestLoadWindow {
		return record
	}
	foreign := (last.busy - m.first.busy) - (last.own - m.first.own) - m.commands.Seconds()
	cores := max(0, foreign/last.time.Sub(m.first.time).Seconds())
	record.Noise = &v1alpha1.Noise{
		ForeignCores:      math.Round(100*cores) / 100,
		ForeignCPUPercent: math.Round(100 * cores / float64(runtime.NumCPU())),
		PressureUnknown:   true,
	}
	return record
}
