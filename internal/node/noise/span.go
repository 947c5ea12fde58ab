package noise

import (
	"math"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// span is how much the counters grew over some intervals.
type span struct {
	wall time.Duration
	// capacity is the CPU time that the node had to give.
	capacity time.Duration
	// system is the CPU time used outside all pods.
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

// noise returns the span in percentages, given the CPU time in it that was not the benchmark's.
func (s *span) noise(foreign time.Duration) v1alpha1.Noise {
	return v1alpha1.Noise{
		ForeignCPUPercent:     percent(foreign, s.capacity),
		StealPercent:          percent(s.stolen, s.elapsed),
		CPUPressurePercent:    percent(s.cpuWait, s.wall),
		MemoryPressurePercent: percent(s.memoryWait, s.wall),
		IOPressurePercent:     percent(s.ioWait, s.wall),
	}
}

// percent is rounded to a tenth. Counters are not read at one instant, so it is also kept from 0 to 100.
func percent[T ~int64](part, whole T) float64 {
	if whole <= 0 {
		return 0
	}
	fraction := min(1, max(0, float64(part)/float64(whole)))
	return math.Round(1000*fraction) / 10
}
