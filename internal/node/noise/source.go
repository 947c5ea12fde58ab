package noise

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Kind is a kind of Source.
type Kind int

// The kinds of source.
const (
	// KindPod is named by the UID in its cgroup's name.
	KindPod Kind = iota
	// KindService is a systemd unit, or another cgroup outside the pods'.
	KindService
	// KindThread is one of the kernel's threads.
	KindThread
	// KindInterrupts is all interrupts, hard and soft.
	KindInterrupts
	// KindUnnamed is the processes that are in no pod and no service that a sample shows.
	KindUnnamed
	// KindEndedPods is what pods used between their last sample and the removal of their cgroup.
	KindEndedPods
)

// Source is something that uses the node's CPUs or disks.
type Source struct {
	Kind Kind
	Name string
	// pid tells threads of one name apart within a sample.
	pid int
}

// counters are what a source has used since it began.
type counters struct {
	cpu time.Duration
	// system is the part of cpu that was spent in the kernel. It is read for held pods only.
	system time.Duration
	disk   diskCounts
}

// name returns the name by which users know a source.
func (s Source) name(pods Pods) string {
	switch s.Kind {
	case KindPod:
		return cmp.Or(pods[types.UID(s.Name)].Name, s.Name)
	case KindInterrupts:
		return "interrupts"
	}
	return s.Name
}

func (s Source) describe(pods Pods) string {
	switch s.Kind {
	case KindPod:
		return "pod " + s.name(pods)
	case KindService:
		return "service " + s.Name
	case KindThread:
		return "kernel thread " + s.Name
	case KindUnnamed:
		return "processes outside any pod or service"
	case KindEndedPods:
		return "pods that have just ended"
	}
	return s.name(pods)
}
