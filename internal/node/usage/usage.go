// Package usage records what a run's own pods and containers use, on cgroup v1 or v2.
//
// A container's counters vanish with it, while its pod's keep the totals a little longer. So a Recorder reads a pod
// whenever one of its containers comes or goes, and works out what an ended container used after its last reading.
// Each amount comes with the most by which it can be wrong. One that cannot be told closely is left out.
package usage

import (
	"math"
	"runtime"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Pod is what a Recorder needs to know of a pod.
type Pod struct {
	// Containers counts those of the spec, init containers included.
	Containers  int
	HostNetwork bool
	// IsServer is true for a pod whose use counts only from when it IsReady.
	IsServer, IsReady bool
}

// counters are in seconds, bytes or counts. They lack what the kernel does not give.
type counters map[v1alpha1.UsageName]float64

// estimate is a value that is wrong by at most its doubt.
type estimate struct{ value, doubt float64 }

// estimates lack what cannot be told.
type estimates map[v1alpha1.UsageName]estimate

func (c counters) asEstimates() estimates {
	exact := estimates{}
	for name, value := range c {
		exact[name] = estimate{value: value}
	}
	return exact
}

// relation says what a pod's counter tells about those of its containers.
type relation int

const (
	// isSum is a counter that adds up the containers', those of removed ones included.
	isSum relation = iota
	// isPeak is at least each container's, and at most their sum.
	isPeak
	// isOverlap is a time in which any container waited. It grows at least as much as each, and at most as their sum.
	isOverlap
	// isOwn says nothing about the containers.
	isOwn
)

// resource describes one counter.
type resource struct {
	name     v1alpha1.UsageName
	relation relation
	// step is how far the kernel's own count can be off.
	step float64
	// negligible is a doubt that is accepted however small the value is.
	negligible float64
}

const (
	mebibyte = 1 << 20
	// maxDoubt is the share of a value up to which a doubt is accepted.
	maxDoubt = 0.05
	// tickError is two of the ticks by which the kernel splits CPU time into user and system time.
	tickError = 0.02
)

// batchedPages is how many pages or faults the CPUs can have counted, and not yet added to a cgroup's total.
var batchedPages = float64(64 * runtime.NumCPU())

// resources are in the order in which they are reported.
var resources = []resource{
	{name: v1alpha1.UsageCPUTime, relation: isSum, step: 0.001, negligible: 0.02},
	{name: v1alpha1.UsageUserTime, relation: isSum, step: tickError, negligible: 2 * tickError},
	{name: v1alpha1.UsageSystemTime, relation: isSum, step: tickError, negligible: 2 * tickError},
	{name: v1alpha1.UsageCPUWait, relation: isOverlap, step: 0.01, negligible: 0.05},
	{name: v1alpha1.UsageThrottledPeriods, relation: isOwn, step: 1, negligible: 10},
	{name: v1alpha1.UsageMemoryPeak, relation: isPeak, step: 256 << 10, negligible: 16 * mebibyte},
	{name: v1alpha1.UsagePageFaults, relation: isSum, step: batchedPages, negligible: 2 * batchedPages},
	{name: v1alpha1.UsageDiskRead, relation: isSum, step: 512, negligible: mebibyte},
	{name: v1alpha1.UsageDiskWritten, relation: isSum, step: 512, negligible: mebibyte},
	{name: v1alpha1.UsageNetworkReceived, relation: isOwn, step: 1},
	{name: v1alpha1.UsageNetworkSent, relation: isOwn, step: 1},
}

// since subtracts the counters at the start of a measurement. A peak stays that of the whole life.
func (e estimates) since(start counters) estimates {
	grown := estimates{}
	for _, r := range resources {
		end, hasEnd := e[r.name]
		before, hasStart := start[r.name]
		switch {
		case hasEnd && r.relation == isPeak:
			grown[r.name] = end
		case hasEnd && hasStart && end.value >= before:
			grown[r.name] = estimate{value: end.value - before, doubt: end.doubt}
		}
	}
	return grown
}

// amounts leaves out the estimates that are too doubtful.
func (e estimates) amounts() []v1alpha1.Amount {
	round := func(value float64) float64 { return math.Round(value*1e6) / 1e6 }
	var amounts []v1alpha1.Amount
	for _, r := range resources {
		used, known := e[r.name]
		if known && used.doubt <= max(r.negligible, maxDoubt*used.value) {
			resolution := max(r.step, round(used.doubt))
			amounts = append(amounts, v1alpha1.Amount{Name: r.name, Value: round(used.value), Resolution: resolution})
		}
	}
	return amounts
}
