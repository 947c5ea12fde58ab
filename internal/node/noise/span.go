package noise

import (
	"math"
	"time"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// span is how much the counters grew over some intervals.
type span struct {
	wall                        time.Duration
	cpus                        int
	outside                     time.Duration
	stolen, elapsed             time.Duration
	cpuWait, memoryWait, ioWait time.Duration
	hasPressure                 bool
	// cpu and system are in seconds, and disk is in operations.
	cpu, system, disk usage
	logBytes          int64
}

func newSpan() span { return span{cpu: usage{}, system: usage{}, disk: usage{}} }

func (s *span) add(from, to Sample) {
	s.wall += to.Time.Sub(from.Time)
	s.cpus = to.CPUs
	s.outside += to.Outside - from.Outside
	s.stolen += to.Stolen - from.Stolen
	s.elapsed += to.Elapsed - from.Elapsed
	s.cpuWait += to.CPUWait - from.CPUWait
	s.memoryWait += to.MemoryWait - from.MemoryWait
	s.ioWait += to.IOWait - from.IOWait
	s.hasPressure = to.HasPressure
	s.addSources(from, to)
	for file, size := range to.logSizes {
		// A log that has shrunk was rotated.
		if earlier := from.logSizes[file]; size >= earlier {
			size -= earlier
		}
		s.logBytes += size
	}
}

func (s *span) addSources(from, to Sample) {
	// The counters are not read at one instant, so these two can be negative. The next interval makes up for it.
	endedPods := to.AllPods - from.AllPods
	unnamed := to.Processes - from.Processes - endedPods
	for source, now := range to.sources {
		earlier := from.sources[source]
		if now.cpu < earlier.cpu {
			earlier = counters{} // A service that restarts gets a new cgroup of the same name.
		}
		used := now.cpu - earlier.cpu
		switch source.Kind {
		case KindPod:
			endedPods -= used
		case KindService:
			unnamed -= used
		}
		source.pid = 0
		s.cpu[source] += used.Seconds()
		s.system[source] += max(0, now.system-earlier.system).Seconds()
		s.disk[source] += now.disk.operationsSince(earlier.disk)
	}
	s.cpu[Source{Kind: KindEndedPods}] += endedPods.Seconds()
	s.cpu[Source{Kind: KindUnnamed}] += unnamed.Seconds()
}

// noise returns the span as rates, given the use in it that was not the benchmark's.
func (s *span) noise(foreign foreignUse) v1alpha1.Noise {
	cores := s.perSecond(foreign.cpu.total())
	return v1alpha1.Noise{
		ForeignCPUPercent:     percent(cores, float64(s.cpus)),
		ForeignCores:          roundTo(cores, 1000),
		HelperCores:           roundTo(s.perSecond(foreign.helperSeconds), 1000),
		OutsideCores:          roundTo(s.perSecond(max(0, s.outside.Seconds())), 1000),
		ForeignIOPS:           math.Round(s.perSecond(foreign.disk.total())),
		StealPercent:          percent(s.stolen, s.elapsed),
		CPUPressurePercent:    percent(s.cpuWait, s.wall),
		MemoryPressurePercent: percent(s.memoryWait, s.wall),
		IOPressurePercent:     percent(s.ioWait, s.wall),
		PressureUnknown:       !s.hasPressure,
	}
}

func (s *span) load(used usage) load {
	isSystem := func(source Source) bool { return source.Kind != KindPod && !isSelfDriven(source) }
	return load{total: s.perSecond(used.total()), system: s.perSecond(used.only(isSystem).total())}
}

func (s *span) perSecond(amount float64) float64 {
	if s.wall <= 0 {
		return 0
	}
	return amount / s.wall.Seconds()
}

// percent is rounded to a tenth. Counters are not read at one instant, so it is also kept from 0 to 100.
func percent[T ~int64 | float64](part, whole T) float64 {
	if whole <= 0 {
		return 0
	}
	fraction := min(1, max(0, float64(part)/float64(whole)))
	return roundTo(100*fraction, 10)
}

// roundTo rounds to so many parts of one.
func roundTo(value, parts float64) float64 { return math.Round(value*parts) / parts }
