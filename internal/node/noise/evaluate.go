package noise

import (
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/cpuset"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Limits are the most noise that is accepted, in the percentages of v1alpha1.Noise.
type Limits struct {
	ForeignCPU, Steal float64
	// Pressure applies to an idle node only: a benchmark makes pressure of its own.
	Pressure float64
	// Throttled applies to a run only.
	Throttled float64
}

const (
	// teardownAllowance is CPU time outside pods that each held pod may cause.
	// The kubelet dismantles a pod before it reports that the pod has ended.
	teardownAllowance = 500 * time.Millisecond
	// shortestRun is the least time for which pods must be seen running for only that time to count.
	shortestRun = time.Second
	// startupThrottling is how many throttled periods a pod may have just from being started.
	startupThrottling = 5
	// throttlingName starts the sentence about throttling. The planner knows that sentence by these words.
	throttlingName = "throttling by the pod's CPU limit"
)

// EvaluateIdle returns the noise between two samples, in which nothing should
// have run, and a sentence for each limit that was exceeded.
func EvaluateIdle(from, to Sample, limits Limits) (v1alpha1.Noise, []string) {
	var s span
	s.add(from, to)
	measured := s.noise(s.system + s.allPods)
	var exceeded exceededLimits
	exceeded.check("foreign CPU use", measured.ForeignCPUPercent, limits.ForeignCPU)
	exceeded.check("CPU steal", measured.StealPercent, limits.Steal)
	exceeded.check("CPU pressure", measured.CPUPressurePercent, limits.Pressure)
	exceeded.check("memory pressure", measured.MemoryPressurePercent, limits.Pressure)
	exceeded.check("I/O pressure", measured.IOPressurePercent, limits.Pressure)
	return measured, exceeded
}

// Accumulator adds up the samples of one run.
//
// Foreign CPU use is that outside all pods plus that of the other pods. It is
// not the node's less the held pods', whose cgroups may come and go between samples.
type Accumulator struct {
	last       Sample
	wasRunning bool
	// running is the part of whole in which the held pods had all started.
	whole, running span
	throttling     map[string]Throttling
	cpus           cpuset.CPUSet
	lifetimes      lifetimes
}

// NewAccumulator starts at a run's first sample.
func NewAccumulator(first Sample) *Accumulator {
	return &Accumulator{last: first, throttling: map[string]Throttling{}, lifetimes: lifetimes{}}
}

// Add takes the next sample. running is true if some held pod runs, and none is starting.
func (a *Accumulator) Add(sample Sample, running bool) {
	a.whole.add(a.last, sample)
	if a.wasRunning {
		a.running.add(a.last, sample)
	}
	maps.Copy(a.throttling, sample.Throttling)
	a.cpus = narrower(a.cpus, sample.CPUSet)
	a.lifetimes.add(a.last, sample)
	a.last = sample
	a.wasRunning = running
}

// Evaluate returns the run's noise, and a sentence for each limit that was exceeded.
func (a *Accumulator) Evaluate(held sets.Set[types.UID], limits Limits) (v1alpha1.Noise, []string) {
	// Pulling images and starting containers is the runtime's work for the held pods. In
	// a very short run that cannot be told from other work outside pods, so none counts.
	counted := a.whole
	var foreign time.Duration
	if a.running.wall >= shortestRun {
		counted = a.running
		allowance := time.Duration(max(1, a.countSeen(held))) * teardownAllowance
		foreign = max(0, counted.system-allowance)
	}
	for uid, used := range counted.pods {
		if !held.Has(uid) {
			foreign += used
		}
	}
	throttling := a.worstThrottling()
	measured := counted.noise(foreign)
	measured.CPUSet = a.cpus.String()
	measured.ThrottledPercent = percent(throttling.Throttled, throttling.Periods)

	var exceeded exceededLimits
	exceeded.check("foreign CPU use", measured.ForeignCPUPercent, limits.ForeignCPU)
	exceeded.check("CPU steal", measured.StealPercent, limits.Steal)
	if throttling.Throttled > startupThrottling {
		exceeded.check(throttlingName, measured.ThrottledPercent, limits.Throttled)
	}
	return measured, exceeded
}

// countSeen returns how many of the held pods appear in a sample.
func (a *Accumulator) countSeen(held sets.Set[types.UID]) int {
	return sets.KeySet(a.whole.pods).Intersection(held).Len()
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

// exceededLimits has a sentence for each limit that was exceeded.
type exceededLimits []string

func (e *exceededLimits) check(what string, percent, limit float64) {
	if percent > limit {
		*e = append(*e, fmt.Sprintf("%s was %g percent (the limit is %g)", what, percent, limit))
	}
}
