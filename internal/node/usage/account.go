package usage

import (
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/node/cgroup"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// reading is the counters of one pod at one time.
type reading struct {
	time time.Time
	// children are by group, and were read before the pod.
	children map[string]counters
	pod      counters
	// childrenAfter were read after the pod. They are needed only if a child has gone.
	childrenAfter map[string]counters
}

// account adds up the readings of one pod.
type account struct {
	last reading
	// ended has what each child that has gone used in all, by group.
	ended map[string]estimates
	// start is the reading from which a server's use counts. It is nil until the server is ready.
	start *reading
}

// gone returns the children of the last reading that are not among these.
func (a *account) gone(children map[string]counters) []string {
	return slices.Collect(maps.Keys(lo.OmitByKeys(a.last.children, lo.Keys(children))))
}

func (a *account) add(next reading) {
	gone := a.gone(next.children)
	settled := map[string]estimates{}
	for _, group := range gone {
		settled[group] = ending{group: group, gone: gone, earlier: a.ended, from: a.last, to: next}.settle()
	}
	a.ended = lo.OmitByKeys(lo.Assign(a.ended, settled), lo.Keys(next.children))
	a.last = next
}

// isOver reports whether all the pod's containers have ended, so that the last reading is final.
func (a *account) isOver(pod Pod) bool {
	isContainer := func(group string) bool { return cgroup.ContainerID(group) != "" }
	return lo.CountBy(lo.Keys(a.ended), isContainer) >= pod.Containers
}

// report gives the use up to the last reading. It lists each container that was seen, even if nothing is known of it.
func (a *account) report(pod Pod) v1alpha1.PodUsage {
	if pod.IsServer && a.start == nil {
		return v1alpha1.PodUsage{}
	}
	shared := a.sharedUse()
	var report v1alpha1.PodUsage
	totals := a.totals(pod)
	for _, group := range slices.Sorted(maps.Keys(totals)) {
		id := cgroup.ContainerID(group)
		if id == "" {
			continue
		}
		used := a.measuredPart(group, totals[group])
		if pod.Containers == 1 {
			used.includeThrottling(shared)
		}
		report.Containers = append(report.Containers, v1alpha1.ContainerUsage{ID: id, Used: used.amounts()})
	}
	if pod.Containers == 1 {
		delete(shared, v1alpha1.UsageMemoryPeak)
		delete(shared, v1alpha1.UsageThrottledPeriods)
	}
	report.Used = shared.amounts()
	return report
}

// totals returns what each child has used in its life. It leaves out the sandbox of a pod that is over.
func (a *account) totals(pod Pod) map[string]estimates {
	totals := lo.Assign(a.ended)
	if !a.isOver(pod) {
		for group, running := range a.last.children {
			totals[group] = running.asEstimates()
		}
	}
	return totals
}

func (a *account) measuredPart(group string, total estimates) estimates {
	// A runtime such as gVisor leaves a container's cgroup empty, and its zeros mean nothing.
	if total[v1alpha1.UsageCPUTime].value == 0 {
		return nil
	}
	if a.start != nil && lo.HasKey(a.start.children, group) {
		return total.since(a.start.children[group])
	}
	return maps.Clone(total)
}

// sharedUse returns the pod's counters that are no sums of its containers'.
func (a *account) sharedUse() estimates {
	shared := lo.PickByKeys(a.last.pod, []v1alpha1.UsageName{
		v1alpha1.UsageThrottledPeriods, v1alpha1.UsageMemoryPeak,
		v1alpha1.UsageNetworkReceived, v1alpha1.UsageNetworkSent,
	}).asEstimates()
	if a.start != nil {
		return shared.since(a.start.pod)
	}
	return shared
}

// includeThrottling is for a pod's only container. The pod has the same limit, and either can be hit first.
func (e estimates) includeThrottling(pod estimates) {
	const name = v1alpha1.UsageThrottledPeriods
	if own, known := e[name]; known {
		e[name] = estimate{value: max(own.value, pod[name].value), doubt: own.doubt}
	}
}
