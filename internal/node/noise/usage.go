package noise

import (
	"cmp"
	"maps"
	"slices"
)

// usage is how much of one resource each source has used.
type usage map[Source]float64

func (u usage) total() float64 {
	var sum float64
	for _, used := range u {
		sum += used
	}
	return sum
}

// only returns a copy with the sources that match and have used something.
func (u usage) only(matches func(Source) bool) usage {
	matching := usage{}
	for source, used := range u {
		if used > 0 && matches(source) {
			matching[source] = used
		}
	}
	return matching
}

// deduct takes up to the amount from the sources that match, each in proportion to its use. It returns the rest.
func (u usage) deduct(amount float64, matches func(Source) bool) float64 {
	matching := u.only(matches)
	total := matching.total()
	taken := min(amount, total)
	for source, used := range matching {
		u[source] = used * (1 - taken/total)
	}
	return amount - taken
}

// largest returns up to three sources, the largest first. It leaves out those with under a quarter of the first.
func (u usage) largest() []Source {
	sources := slices.SortedFunc(maps.Keys(u), func(a, b Source) int {
		return cmp.Or(cmp.Compare(u[b], u[a]), cmp.Compare(a.Name, b.Name))
	})
	var largest []Source
	for _, source := range sources[:min(3, len(sources))] {
		if u[source] > 0 && u[source] >= u[sources[0]]/4 {
			largest = append(largest, source)
		}
	}
	return largest
}
