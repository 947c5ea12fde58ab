// Package noise measures what requests cannot show: CPU use that is not a
// benchmark's own, steal, pressure and throttling. A Meter reads the kernel's
// counters, on cgroup v1 or v2; all else is arithmetic on its Samples.
package noise

import (
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"k8s.io/utils/cpuset"
)

// Sample is the kernel's counters at one time.
type Sample struct {
	Time time.Time
	// CPUs is how many the node has.
	CPUs int
	// Node is the CPU time of all the node's processes, and AllPods that of its pods, past ones included.
	Node, AllPods time.Duration
	// Stolen is the part of the machine's CPU time, Elapsed, that the hypervisor gave to others.
	Stolen, Elapsed time.Duration
	// The time for which some task has waited. They stay 0 on a kernel that does not report pressure.
	CPUWait, MemoryWait, IOWait time.Duration
	// Pods is the CPU time of each pod.
	Pods map[types.UID]time.Duration
	// Throttling is by cgroup, for the held pods and their containers.
	Throttling map[string]Throttling
	// CPUSet is the narrowest among the held pods' containers. A pod's sandbox is never pinned.
	CPUSet cpuset.CPUSet
	// Containers has the ID of each of the held pods' containers that has a cgroup.
	Containers []string
}

// Throttling counts a cgroup's scheduling periods, and those in which it hit its limit.
type Throttling struct {
	Periods, Throttled int64
}

// Meter reads a node's counters.
type Meter struct {
	clock   clock.PassiveClock
	proc    procfs.FS
	procDir fs.FS
	cgroups cgroups
	podRoot string
}

// NewMeter reads from the mount points of proc and of the cgroups, whose root is taken to be the node.
func NewMeter(procDir, cgroupDir string, clock clock.PassiveClock) (*Meter, error) {
	proc, err := procfs.NewFS(procDir)
	if err != nil {
		return nil, err
	}
	m := &Meter{clock: clock, proc: proc, procDir: os.DirFS(procDir), cgroups: openCgroups(cgroupDir)}
	if _, err := m.Node(); err != nil {
		return nil, fmt.Errorf("measuring CPU use in %s and %s: %w", procDir, cgroupDir, err)
	}
	return m, nil
}

// Node reads the counters of the node as a whole.
func (m *Meter) Node() (Sample, error) {
	stat, err := m.proc.Stat()
	if err != nil {
		return Sample{}, err
	}
	cpu := stat.CPUTotal
	s := Sample{
		CPUs:       m.cgroups.cpus(".").Size(),
		Stolen:     seconds(cpu.Steal),
		Elapsed:    seconds(cpu.User + cpu.Nice + cpu.System + cpu.Idle + cpu.Iowait + cpu.IRQ + cpu.SoftIRQ + cpu.Steal),
		CPUWait:    m.pressure("cpu"),
		MemoryWait: m.pressure("memory"),
		IOWait:     m.pressure("io"),
	}
	if s.CPUs == 0 {
		s.CPUs = max(1, len(stat.CPU))
	}
	s.Node, err = m.cgroups.nodeUsage(seconds(cpu.IRQ + cpu.SoftIRQ))
	s.Time = m.clock.Now()
	return s, err
}

// Pods reads the node's counters and its pods'.
func (m *Meter) Pods(held sets.Set[types.UID]) (Sample, error) {
	if m.podRoot == "" {
		m.podRoot = m.cgroups.findPodRoot()
	}
	s, err := m.Node()
	if err != nil || m.podRoot == "" {
		return s, err
	}
	if s.AllPods, err = m.cgroups.usage(m.podRoot); err != nil {
		return Sample{}, err
	}
	s.Pods = map[types.UID]time.Duration{}
	s.Throttling = map[string]Throttling{}
	// From here on, an error means that a pod or a container has just ended.
	for uid, pod := range m.cgroups.podGroups(m.podRoot) {
		if used, err := m.cgroups.usage(pod); err == nil {
			s.Pods[uid] = used
		}
		if !held.Has(uid) {
			continue
		}
		for _, group := range append(m.cgroups.children(pod), pod) {
			if throttling, err := m.cgroups.throttling(group); err == nil {
				s.Throttling[group] = throttling
			}
			if match := containerGroup.FindStringSubmatch(group); match != nil {
				s.Containers = append(s.Containers, match[1])
			}
			s.CPUSet = narrower(s.CPUSet, m.cgroups.cpus(group))
		}
	}
	return s, nil
}

// pressure returns how long some task has waited for the resource.
// It prefers the cgroup's figure, which is the node's even where the node is a container.
func (m *Meter) pressure(resource string) time.Duration {
	waited, err := readNumber(m.cgroups, resource+".pressure", "total")
	if err != nil {
		waited, _ = readNumber(m.procDir, "pressure/"+resource, "total")
	}
	return time.Duration(waited) * time.Microsecond
}

// narrower returns the smaller of two CPU sets. An empty set stands for an unknown one.
func narrower(a, b cpuset.CPUSet) cpuset.CPUSet {
	if a.IsEmpty() || (!b.IsEmpty() && b.Size() < a.Size()) {
		return b
	}
	return a
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
