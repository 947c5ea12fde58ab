package noise

import (
	"maps"
	"math"
	"time"

	"k8s.io/utils/cpuset"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// shortestRun is the least time for which pods must be seen running for only that time to count.
	shortestRun = time.Second
	// startupThrottling is how many throttled periods a pod may have just from being started.
	startupThrottling = 5
	// throttlingName starts the sentence about throttling. The planner knows that sentence by these words.
	throttlingName = "throttling by the pod's CPU limit"
)

// EvaluateIdle returns the noise between two samples, in which nothing should
// have run, and a sentence for each limit that was exceeded.
func EvaluateIdle(from, to Sample, pods Pods, idle Level, limits Limits) (v1alpha1.Noise, []string) {
	s := newSpan()
	s.add(from, to)
	j := judge(&s, s.idleUse(pods, limits), pods, idle, limits)
	j.checkPercent("CPU pressure", j.noise.CPUPressurePercent, limits.Pressure, j.cpuUsers)
	j.checkPercent("memory pressure", j.noise.MemoryPressurePercent, limits.Pressure, j.cpuUsers)
	j.checkPercent("I/O pressure", j.noise.IOPressurePercent, limits.Pressure, j.diskUsers)
	return j.noise, j.exceeded
}

// Accumulator adds up the samples of one run.
//
// Foreign use is the sum over the other sources. It is not the node's less
// the held pods', whose cgroups may come and go between samples.
type Accumulator struct {
	// last is the latest whole sample, and lastContainers the latest of any kind.
	last, lastContainers Sample
	wasRunning           bool
	// running is the part of whole in which the held pods had all started.
	whole, running span
	throttling     map[string]Throttling
	cpus           cpuset.CPUSet
	lifetimes      lifetimes
}

// NewAccumulator starts at a run's first sample.
func NewAccumulator(first Sample) *Accumulator {
	return &Accumulator{
		last:           first,
		lastContainers: first,
		whole:          newSpan(),
		running:        newSpan(),
		throttling:     map[string]Throttling{},
		lifetimes:      lifetimes{},
	}
}

// Add takes the next sample. running is true if some held pod runs, and none is starting.
func (a *Accumulator) Add(sample Sample, running bool) {
	a.whole.add(a.last, sample)
	if a.wasRunning {
		a.running.add(a.last, sample)
	}
	a.last = sample
	a.wasRunning = running
	a.AddContainers(sample)
}

// AddContainers takes a sample from Meter.Containers.
func (a *Accumulator) AddContainers(sample Sample) {
	maps.Copy(a.throttling, sample.Throttling)
	a.cpus = narrower(a.cpus, sample.CPUSet)
	a.lifetimes.add(a.lastContainers, sample)
	a.lastContainers = sample
}

// Evaluate returns the run's noise, and a sentence for each limit that was exceeded.
func (a *Accumulator) Evaluate(pods Pods, idle Level, limits Limits) (v1alpha1.Noise, []string) {
	// Pulling images and starting containers is the runtime's work for the held pods. In a
	// very short run that cannot be told from the work of other services, so none counts.
	counted := &a.whole
	teardowns := math.Inf(1)
	if a.running.wall >= shortestRun {
		counted = &a.running
		teardowns = float64(max(1, a.countSeen(pods)))
	}
	j := judge(counted, counted.runUse(pods, limits, teardowns), pods, idle, limits)
	throttling := a.worstThrottling()
	j.noise.CPUSet = a.cpus.String()
	j.noise.ThrottledPercent = percent(throttling.Throttled, throttling.Periods)
	if throttling.Throttled > startupThrottling {
		j.checkPercent(throttlingName, j.noise.ThrottledPercent, limits.Throttled, func() string { return "" })
	}
	return j.noise, j.exceeded
}

// EvaluateAsIdle judges all of a run's time by the limits for an idle node. It excuses only the held pods' CPU use,
// and the runtime's work to start and end them. Their disk use counts, because write-back can outlast them.
func (a *Accumulator) EvaluateAsIdle(pods Pods, idle Level, limits Limits) (v1alpha1.Noise, []string) {
	use := a.whole.idleUse(pods, limits)
	delete(use.cpu, Source{Kind: KindEndedPods})
	maps.Copy(use.disk, a.whole.disk.only(func(source Source) bool { return pods.of(source).Held }))
	count := float64(max(1, a.countSeen(pods)))
	use.deduct(count*teardownSeconds, count*teardownOperations, isRuntime, isDemandDriven)
	j := judge(&a.whole, use, pods, idle, limits)
	j.checkPercent("memory pressure", j.noise.MemoryPressurePercent, limits.Pressure, j.cpuUsers)
	j.checkPercent("I/O pressure", j.noise.IOPressurePercent, limits.Pressure, j.diskUsers)
	return j.noise, j.exceeded
}

// Duration is the time from the first sample to the latest.
func (a *Accumulator) Duration() time.Duration { return a.whole.wall }

// countSeen returns how many of the held pods appear in a sample.
func (a *Accumulator) countSeen(pods Pods) int {
	seen := 0
	for source := range a.whole.cpu {
		if pods.of(source).Held {
			seen++
		}
	}
	return seen
}

func (a *Accumulator) worstThrottling() Throttling {
	var worst Throttling
	for _, throttling := range a.throttling {
		if throttling.Throttled > worst.Throttled {
			worst = throttling
		}
	}
	return worst
}
