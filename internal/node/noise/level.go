package noise

import (
	"cmp"
	"slices"
)

// An idle level is the lowest average over one period, among the last periods. With windows of 2 s a period is
// a minute, which evens out the daemons' housekeeping, and a level can rise only after an hour.
const (
	windowsPerPeriod = 30
	periodsKept      = 60
)

// maxIdleIOPS leaves room for an etcd.
const maxIdleIOPS = 200

// maxIdleCores keeps a neighbour that is always there from passing for the idle level.
func maxIdleCores(cpus int) float64 { return min(1, 0.25+float64(cpus)/100) }

// Level is what a node uses when nothing happens on it.
type Level struct{ cores, iops load }

// load is the use of one resource in a second.
type load struct {
	total float64
	// system is the part of the total that is not used by pods.
	system float64
}

// within returns how much of a measured load the idle load explains. The allowances for a benchmark's own work
// can take away the system's idle use too, and that must not leave more room for a neighbouring pod.
func (idle load) within(measured load) float64 {
	return idle.total - max(0, idle.system-measured.system)
}

// LevelTracker learns a node's idle level from windows in which no benchmark ran.
type LevelTracker struct{ cores, iops lowestAverage }

// Level is zero until a window has been low enough to learn from.
func (t *LevelTracker) Level() Level { return Level{cores: t.cores.level(), iops: t.iops.level()} }

// Learn takes one window. It leaves out users' pods, and the kernel threads that work by their own schedule.
func (t *LevelTracker) Learn(from, to Sample, pods Pods, limits Limits) {
	s := newSpan()
	s.add(from, to)
	use := s.idleUse(pods, limits)
	belongsToNode := func(source Source) bool { return !pods.of(source).isUsers && !isSelfDriven(source) }
	t.cores.add(s.load(use.cpu.only(belongsToNode)), maxIdleCores(to.CPUs), limits.cores(to.CPUs))
	t.iops.add(s.load(use.disk.only(belongsToNode)), maxIdleIOPS, limits.ForeignIOPS)
}

type lowestAverage struct {
	// sum and count are of the period that is under way.
	sum      load
	count    int
	averages []load
	ceiling  float64
}

// add leaves out a window that would be noisy at any level: it says nothing about the idle node.
func (l *lowestAverage) add(window load, ceiling, margin float64) {
	l.ceiling = ceiling
	if window.total > ceiling+margin {
		return
	}
	l.sum.total += window.total
	l.sum.system += window.system
	l.count++
	if l.count < windowsPerPeriod {
		return
	}
	l.averages = append(l.averages, l.averageSoFar())
	l.averages = l.averages[max(0, len(l.averages)-periodsKept):]
	l.sum = load{}
	l.count = 0
}

func (l *lowestAverage) averageSoFar() load {
	windows := float64(max(1, l.count))
	return load{total: l.sum.total / windows, system: l.sum.system / windows}
}

func (l *lowestAverage) level() load {
	lowest := l.averageSoFar()
	if len(l.averages) > 0 {
		lowest = slices.MinFunc(l.averages, func(a, b load) int { return cmp.Compare(a.total, b.total) })
	}
	return load{total: min(l.ceiling, lowest.total), system: min(l.ceiling, lowest.system)}
}
