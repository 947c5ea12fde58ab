// Package noise measures what requests cannot show: CPU and disk use that is not a benchmark's own, and
// who caused it; steal, pressure and throttling. A Meter reads the kernel's counters, on cgroup v1 or v2.
// All else is arithmetic on its Samples.
package noise

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"k8s.io/utils/cpuset"

	"github.com/quietbench/quietbench/internal/node/cgroup"
)

// Sample is the kernel's counters at one time.
type Sample struct {
	Time time.Time
	// CPUs is how many the node has.
	CPUs int
	// Processes is the CPU time of all the node's processes, and AllPods that of its pods, past ones included.
	Processes, AllPods time.Duration
	// Outside is the CPU time of the rest of the machine, if the node is a container.
	Outside time.Duration
	// Stolen is the part of the machine's CPU time, Elapsed, that the hypervisor gave to others.
	Stolen, Elapsed time.Duration
	// The time for which some task has waited, if HasPressure.
	CPUWait, MemoryWait, IOWait time.Duration
	HasPressure                 bool
	// Throttling is by cgroup, for the held pods and their containers.
	Throttling map[string]Throttling
	// CPUSet is the narrowest among the held pods' containers. A pod's sandbox is never pinned.
	CPUSet cpuset.CPUSet
	// Containers has the ID of each of the held pods' containers that has a cgroup.
	Containers []string

	sources map[Source]counters
	// logSizes is by file, for the held pods.
	logSizes map[string]int64
}

// Throttling counts a cgroup's scheduling periods, and those in which it hit its limit.
type Throttling struct {
	Periods, Throttled int64
}

// Dirs say where a Meter reads.
type Dirs struct {
	// Proc and Cgroups are mount points. The root of the cgroups is taken to be the node.
	Proc, Cgroups string
	// PodLogs is the kubelet's directory of logs.
	PodLogs string
}

// Meter reads a node's counters.
type Meter struct {
	clock   clock.PassiveClock
	proc    procfs.FS
	procDir fs.FS
	podLogs fs.FS
	cgroups cgroups
	threads threadReader
	podRoot string
}

// NewMeter fails if it cannot take a first sample.
func NewMeter(dirs Dirs, clock clock.PassiveClock) (*Meter, error) {
	proc, err := procfs.NewFS(dirs.Proc)
	if err != nil {
		return nil, err
	}
	m := &Meter{
		clock:   clock,
		proc:    proc,
		procDir: os.DirFS(dirs.Proc),
		podLogs: os.DirFS(dirs.PodLogs),
		cgroups: openCgroups(dirs.Cgroups),
		threads: threadReader{proc: proc, dir: os.DirFS(dirs.Proc)},
	}
	if _, err := m.Sample(nil); err != nil {
		return nil, fmt.Errorf("measuring CPU use in %s and %s: %w", dirs.Proc, dirs.Cgroups, err)
	}
	return m, nil
}

// Sample reads the counters of the node and of each source, and more of them for the held pods.
func (m *Meter) Sample(held sets.Set[types.UID]) (Sample, error) {
	if m.podRoot == "" {
		m.podRoot = m.cgroups.FindPodRoot()
	}
	s := Sample{sources: map[Source]counters{}, Throttling: map[string]Throttling{}}
	if err := m.readNode(&s); err != nil {
		return Sample{}, err
	}
	s.Time = m.clock.Now()
	if err := m.readPods(&s, held); err != nil {
		return Sample{}, err
	}
	m.readServices(&s)
	m.readPressure(&s)
	if held.Len() > 0 {
		s.logSizes = logSizes(m.podLogs, held)
	}
	return s, nil
}

// Containers reads only what vanishes with the held pods' containers. It costs a fraction of a Sample.
func (m *Meter) Containers(held sets.Set[types.UID]) Sample {
	s := Sample{Time: m.clock.Now(), Throttling: map[string]Throttling{}}
	if m.podRoot == "" {
		return s
	}
	for uid, group := range m.cgroups.PodGroups(m.podRoot) {
		if held.Has(uid) {
			m.readContainers(&s, group)
		}
	}
	return s
}

func (m *Meter) readNode(s *Sample) error {
	stat, err := m.proc.Stat()
	if err != nil {
		return err
	}
	cpu := stat.CPUTotal
	interrupts := seconds(cpu.IRQ + cpu.SoftIRQ)
	busy := seconds(cpu.User+cpu.Nice+cpu.System) + interrupts
	s.Stolen = seconds(cpu.Steal)
	s.Elapsed = busy + seconds(cpu.Idle+cpu.Iowait) + s.Stolen
	s.CPUs = m.cgroups.cpus(".").Size()
	if s.CPUs == 0 {
		s.CPUs = max(1, len(stat.CPU))
	}
	if !m.cgroups.isMachineRoot() {
		s.Processes, err = m.cgroups.processUsage(0)
		s.Outside = busy - s.Processes
		return err
	}
	s.sources[Source{Kind: KindInterrupts}] = counters{cpu: interrupts}
	threads, err := m.threads.read(s.sources)
	if err != nil {
		return err
	}
	s.Processes, err = m.cgroups.processUsage(threads + interrupts)
	return err
}

func (m *Meter) readPods(s *Sample, held sets.Set[types.UID]) (err error) {
	if m.podRoot == "" {
		return nil
	}
	if s.AllPods, err = m.cgroups.usage(m.podRoot); err != nil {
		return err
	}
	for uid, group := range m.cgroups.PodGroups(m.podRoot) {
		var system time.Duration
		if held.Has(uid) {
			system = m.cgroups.systemTime(group)
			m.readContainers(s, group)
		}
		m.readSource(s, Source{Kind: KindPod, Name: string(uid)}, group, system)
	}
	return nil
}

func (m *Meter) readServices(s *Sample) {
	for _, group := range m.cgroups.services(".", m.podRoot) {
		m.readSource(s, Source{Kind: KindService, Name: path.Base(group)}, group, 0)
		owner := m.cgroups.diskOwner(group)
		countsPodsToo := owner == "." || strings.HasPrefix(m.podRoot, owner+"/")
		if owner != group && !countsPodsToo {
			s.sources[Source{Kind: KindService, Name: path.Base(owner)}] = counters{disk: m.cgroups.diskCounts(owner)}
		}
	}
}

// readSource leaves out a group that has just been removed.
func (m *Meter) readSource(s *Sample, source Source, group string, system time.Duration) {
	disk := m.cgroups.diskCounts(group)
	if used, err := m.cgroups.usage(group); err == nil {
		s.sources[source] = counters{cpu: used, system: system, disk: disk}
	}
}

func (m *Meter) readContainers(s *Sample, pod string) {
	for _, group := range append(m.cgroups.Children(pod), pod) {
		// An error means that the container has just ended.
		if throttling, err := m.cgroups.throttling(group); err == nil {
			s.Throttling[group] = throttling
		}
		if id := cgroup.ContainerID(group); id != "" {
			s.Containers = append(s.Containers, id)
		}
		s.CPUSet = narrower(s.CPUSet, m.cgroups.cpus(group))
	}
}

func (m *Meter) readPressure(s *Sample) {
	s.CPUWait, s.HasPressure = m.pressure("cpu")
	s.MemoryWait, _ = m.pressure("memory")
	s.IOWait, _ = m.pressure("io")
}

// pressure returns how long some task has waited for the resource, if the kernel reports it.
// It prefers the cgroup's figure, which is the node's even where the node is a container.
func (m *Meter) pressure(resource string) (time.Duration, bool) {
	waited, err := readNumber(m.cgroups, resource+".pressure", "total")
	if err != nil {
		waited, err = readNumber(m.procDir, "pressure/"+resource, "total")
	}
	return time.Duration(waited) * time.Microsecond, err == nil
}

// narrower returns the smaller of two CPU sets. An empty set stands for an unknown one.
func narrower(a, b cpuset.CPUSet) cpuset.CPUSet {
	if a.IsEmpty() || (!b.IsEmpty() && b.Size() < a.Size()) {
		return b
	}
	return a
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
