package usage

import (
	"math"
	"time"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// cfsPeriod is the kubelet's default period for CPU limits.
const cfsPeriod = 100 * time.Millisecond

// ending is the removal of one of a pod's children between two readings.
type ending struct {
	group string
	// gone has all the children that went between these readings, and earlier those that had gone before.
	gone     []string
	earlier  map[string]estimates
	from, to reading
}

// settle works out what the child used in all.
func (e ending) settle() estimates {
	used := estimates{}
	for _, r := range resources {
		var total estimate
		var known bool
		switch r.relation {
		case isSum:
			total, known = e.restOfSum(r)
		case isPeak:
			total, known = e.peak(r.name)
		case isOverlap:
			total, known = e.overlap(r.name)
		case isOwn:
			total, known = e.periods(r.name)
		}
		if known {
			used[r.name] = total
		}
	}
	return used
}

// restOfSum gives the child what the pod has counted, and no child was seen to use.
func (e ending) restOfSum(r resource) (estimate, bool) {
	rest, known := e.to.pod[r.name]
	doubt := 0.0
	for group, sibling := range e.to.children {
		before, hasBefore := sibling[r.name]
		after, hasAfter := e.to.childrenAfter[group][r.name]
		known = known && hasBefore && hasAfter
		rest -= before
		doubt += math.Abs(after - before)
	}
	for _, sibling := range e.earlier {
		used, hasUsed := sibling[r.name]
		known = known && hasUsed
		rest -= used.value
		doubt += used.doubt
	}
	for _, group := range e.gone {
		rest -= e.from.children[group][r.name]
	}
	// Some kernels take a removed child's count out of its parent's.
	podHasForgotten := rest < -(r.negligible + doubt)
	if !known || podHasForgotten {
		return estimate{}, false
	}
	rest = max(0, rest)
	seen := e.from.children[e.group][r.name]
	if len(e.gone) > 1 {
		// The rest can be any one's.
		return estimate{value: seen, doubt: doubt + rest}, true
	}
	return estimate{value: seen + rest, doubt: doubt}, true
}

// peak is at most the pod's, and at least what the other children's peaks do not explain of that.
// It gives the upper end, so that no limit is passed with a peak that is too low.
func (e ending) peak(name v1alpha1.UsageName) (estimate, bool) {
	highest, known := e.to.pod[name]
	unexplained := highest
	for _, sibling := range e.to.children {
		peak, hasPeak := sibling[name]
		known = known && hasPeak
		unexplained -= peak
	}
	for _, sibling := range e.earlier {
		peak, hasPeak := sibling[name]
		known = known && hasPeak
		unexplained -= peak.value
	}
	lowest := e.from.children[e.group][name]
	if len(e.gone) == 1 {
		lowest = max(lowest, unexplained)
	}
	return estimate{value: max(lowest, highest), doubt: max(0, highest-lowest)}, known
}

// overlap has grown by at most as much as the pod's, and at least by what the other children do not explain of that.
func (e ending) overlap(name v1alpha1.UsageName) (estimate, bool) {
	seen, hasSeen := e.from.children[e.group][name]
	podBefore, hasBefore := e.from.pod[name]
	podAfter, hasAfter := e.to.pod[name]
	most := max(0, podAfter-podBefore)
	least := most
	for group, sibling := range e.to.children {
		least -= sibling[name] - e.from.children[group][name]
	}
	if len(e.gone) > 1 {
		least = 0
	}
	least = min(max(0, least), most)
	return estimate{value: seen + least, doubt: most - least}, hasSeen && hasBefore && hasAfter
}

// periods can have grown by all that began between the readings.
func (e ending) periods(name v1alpha1.UsageName) (estimate, bool) {
	seen, known := e.from.children[e.group][name]
	unseen := math.Ceil(e.to.time.Sub(e.from.time).Seconds() / cfsPeriod.Seconds())
	return estimate{value: seen, doubt: unseen}, known
}
