package noise

import (
	"fmt"
	"maps"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/cpuset"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Limits are the most noise that is accepted, in the percentages of v1alpha1.Noise.
type Limits struct {
	ForeignCPU, Steal float64
	// Pressure holds for an idle node only: a benchmark makes pressure of its own.
	Pressure float64
	// Throttled holds for a run only.
	Throttled float64
}

const (
	// teardownAllowance is CPU time outside pods that each held pod may cause.
	// The kubelet dismantles a pod before it reports that the pod has ended.
	teardownAllowance = 500 * time.Millisecond
	// shortestRun is the least time for which pods must be seen running for that time to be judged alone.
	shortestRun = time.Second
	// startupThrottling is how many throttled periods a pod may owe to being started.
	startupThrottling = 5
)

// Idle judges the time between two samples, in which nothing should have run.
// It returns a sentence for each limit that was passed.
func Idle(from, to Sample, limits Limits) (v1alpha1.Noise, []string) {
	var s span
	s.add(from, to)
	n := s.noise(s.system + s.allPods)
	var found excesses
	found.check("foreign CPU use", n.ForeignCPUPercent, limits.ForeignCPU)
	found.check("CPU steal", n.StealPercent, limits.Steal)
	found.check("CPU pressure", n.CPUPressurePercent, limits.Pressure)
	found.check("memory pressure", n.MemoryPressurePercent, limits.Pressure)
	found.check("I/O pressure", n.IOPressurePercent, limits.Pressure)
	return n, found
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
}

// NewAccumulator starts a run at a sample.
func NewAccumulator(first Sample) *Accumulator {
	return &Accumulator{last: first, throttling: map[string]Throttling{}}
}

// Add takes the next sample. running says that some held pod runs, and none is starting.
func (r *Accumulator) Add(s Sample, running bool) {
	r.whole.add(r.last, s)
	if r.wasRunning {
		r.running.add(r.last, s)
	}
	maps.Copy(r.throttling, s.Throttling)
	r.last, r.wasRunning, r.cpus = s, running, narrower(r.cpus, s.CPUSet)
}

// Judge returns the run's noise, and a sentence for each limit that was passed.
func (r *Accumulator) Judge(held sets.Set[types.UID], limits Limits) (v1alpha1.Noise, []string) {
	// Pulling images and starting containers is the runtime's work for the held pods. In
	// a very short run that cannot be told from other work outside pods, so none counts.
	s, foreign, seen := r.whole, time.Duration(0), 0
	for uid := range r.whole.pods {
		if held.Has(uid) {
			seen++
		}
	}
	if r.running.wall >= shortestRun {
		s = r.running
		foreign = max(0, s.system-time.Duration(max(1, seen))*teardownAllowance)
	}
	for uid, used := range s.pods {
		if !held.Has(uid) {
			foreign += used
		}
	}
	n := s.noise(foreign)
	n.CPUSet = r.cpus.String()

	var found excesses
	found.check("foreign CPU use", n.ForeignCPUPercent, limits.ForeignCPU)
	found.check("CPU steal", n.StealPercent, limits.Steal)
	var worst Throttling
	for _, t := range r.throttling {
		if t.Throttled > worst.Throttled {
			worst = t
		}
	}
	n.ThrottledPercent = percent(worst.Throttled, worst.Periods)
	if worst.Throttled > startupThrottling {
		found.check("throttling by the pod's CPU limit", n.ThrottledPercent, limits.Throttled)
	}
	return n, found
}

// span is how much the counters grew over some intervals.
type span struct {
	wall, capacity              time.Duration
	system, allPods             time.Duration
	stolen, elapsed             time.Duration
	cpuWait, memoryWait, ioWait time.Duration
	pods                        map[types.UID]time.Duration
}

func (s *span) add(from, to Sample) {
	wall := to.Time.Sub(from.Time)
	s.wall += wall
	s.capacity += wall * time.Duration(to.CPUs)
	s.allPods += to.AllPods - from.AllPods
	s.system += (to.Node - to.AllPods) - (from.Node - from.AllPods)
	s.stolen += to.Stolen - from.Stolen
	s.elapsed += to.Elapsed - from.Elapsed
	s.cpuWait += to.CPUWait - from.CPUWait
	s.memoryWait += to.MemoryWait - from.MemoryWait
	s.ioWait += to.IOWait - from.IOWait
	if s.pods == nil {
		s.pods = map[types.UID]time.Duration{}
	}
	for uid, used := range to.Pods {
		s.pods[uid] += max(0, used-from.Pods[uid])
	}
}

func (s *span) noise(foreign time.Duration) v1alpha1.Noise {
	return v1alpha1.Noise{
		ForeignCPUPercent:     percent(foreign, s.capacity),
		StealPercent:          percent(s.stolen, s.elapsed),
		CPUPressurePercent:    percent(s.cpuWait, s.wall),
		MemoryPressurePercent: percent(s.memoryWait, s.wall),
		IOPressurePercent:     percent(s.ioWait, s.wall),
	}
}

// percent is rounded to a tenth. Counters are not read at one instant, so it is also kept in range.
func percent[T ~int64](part, whole T) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(1000*min(1, max(0, float64(part)/float64(whole)))) / 10
}

type excesses []string

func (e *excesses) check(what string, percent, limit float64) {
	if percent > limit {
		*e = append(*e, fmt.Sprintf("%s was %g percent (the limit is %g)", what, percent, limit))
	}
}
