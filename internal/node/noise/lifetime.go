package noise

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxContainers is the API's limit.
const maxContainers = 64

// moment is a time that is only known to lie between two samples.
type moment struct{ after, before time.Time }

func (m moment) width() time.Duration { return m.before.Sub(m.after) }

func (m moment) middle() time.Time { return m.after.Add(m.width() / 2) }

// lifetime is when a container's cgroup appeared and went. end is zero while it is there.
type lifetime struct{ start, end moment }

// lifetimes are by the container's ID.
type lifetimes map[string]lifetime

func (l lifetimes) add(from, to Sample) {
	between := moment{after: from.Time, before: to.Time}
	for _, id := range to.Containers {
		if known, seen := l[id]; seen {
			l[id] = lifetime{start: known.start}
		} else if !slices.Contains(from.Containers, id) {
			l[id] = lifetime{start: between}
		}
	}
	for _, id := range from.Containers {
		if known, seen := l[id]; seen && !slices.Contains(to.Containers, id) {
			l[id] = lifetime{start: known.start, end: between}
		}
	}
}

// ContainerTimes lists the containers that the samples have shown both to start and to end.
func (a *Accumulator) ContainerTimes() []v1alpha1.ContainerTimes {
	var times []v1alpha1.ContainerTimes
	for _, id := range slices.Sorted(maps.Keys(a.lifetimes)) {
		l := a.lifetimes[id]
		if l.end.before.IsZero() || len(times) == maxContainers {
			continue
		}
		worstError := (l.start.width() + l.end.width()) / 2
		start := l.start.middle()
		// Sub uses the monotonic clock, so the length stays right if the time of day is set meanwhile.
		length := l.end.middle().Sub(start)
		times = append(times, v1alpha1.ContainerTimes{
			ID:         id,
			Start:      metav1.NewMicroTime(start),
			End:        metav1.NewMicroTime(start.Add(length)),
			Resolution: worstError.Round(time.Millisecond).Seconds(),
		})
	}
	return times
}
