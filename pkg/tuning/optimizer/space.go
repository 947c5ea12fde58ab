package optimizer

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// space is the knobs of one search. The index of a knob is called j throughout.
type space []searchspace.Knob

// point holds the index of a level for each knob.
type point []int

func (p point) equal(q point) bool { return slices.Equal(p, q) }

// with returns a copy in which knob j has another level.
func (p point) with(j, level int) point {
	q := slices.Clone(p)
	q[j] = level
	return q
}

func (s space) defaults() point {
	p := make(point, len(s))
	for j, k := range s {
		p[j] = k.Default
	}
	return p
}

// point converts settings. A value that is not one of the levels counts as the default.
func (s space) point(settings v1alpha1.Settings) point {
	p := s.defaults()
	for j, k := range s {
		value := settings[k.Name]
		if i := slices.IndexFunc(k.Levels, func(l searchspace.Level) bool { return l.Value == value }); i >= 0 {
			p[j] = i
		}
	}
	return p
}

// changes counts the knobs that are not at their defaults.
func (s space) changes(p point) int { return len(s.settings(p)) }

func (s space) settings(p point) v1alpha1.Settings {
	settings := v1alpha1.Settings{}
	for j, k := range s {
		if p[j] != k.Default {
			settings[k.Name] = k.Levels[p[j]].Value
		}
	}
	return settings
}

// hasOrder reports whether near levels of knob j are likely to act alike.
func (s space) hasOrder(j int) bool { return s[j].Ordered || s[j].Numeric && len(s[j].Levels) > 2 }

func (s space) position(p point, j int) float64 { return s[j].Levels[p[j]].Position }

// levelAt returns the level of knob j at u, which runs from 0 to 1 evenly over a list, or along a range's scale.
func (s space) levelAt(j int, u float64) int {
	levels := s[j].Levels
	if !s[j].Ordered || len(levels) < 4 {
		return max(0, min(len(levels)-1, int(u*float64(len(levels)))))
	}
	i := sort.Search(len(levels), func(i int) bool { return levels[i].Position >= max(0, u) })
	i = min(i, len(levels)-1)
	if i > 0 && math.Abs(u-levels[i-1].Position) < math.Abs(levels[i].Position-u) {
		return i - 1
	}
	return i
}

func (s space) random(rng *rand.Rand) point {
	p := make(point, len(s))
	for j := range s {
		p[j] = s.levelAt(j, rng.Float64())
	}
	return p
}

// hypercube returns n points that cover each knob evenly.
func (s space) hypercube(n int, rng *rand.Rand) []point {
	points := make([]point, n)
	for j := range s {
		for i, stratum := range rng.Perm(n) {
			points[i] = append(points[i], s.levelAt(j, (float64(stratum)+rng.Float64())/float64(n)))
		}
	}
	return points
}

// neighbour returns p with one of these knobs moved, or one time in four with two.
func (s space) neighbour(p point, knobs []int, rng *rand.Rand) point {
	moves := 1
	if rng.IntN(4) == 3 {
		moves = 2
	}
	for range moves {
		j := knobs[rng.IntN(len(knobs))]
		p = p.with(j, s.move(p, j, rng))
	}
	return p
}

// move returns another level for a knob: a near one, the default or any.
func (s space) move(p point, j int, rng *rand.Rand) int {
	switch u := rng.Float64(); {
	case u < 0.1:
		return s[j].Default
	case u < 0.25:
		direction := 2*rng.IntN(2) - 1
		return max(0, min(len(s[j].Levels)-1, p[j]+direction))
	case u < 0.6 && s[j].Ordered:
		return s.levelAt(j, s.position(p, j)+0.1*rng.NormFloat64())
	}
	return s.levelAt(j, 1.1*rng.Float64()-0.05)
}

// minRuns is the number of runs before which the model may not end the search.
func (s space) minRuns() int {
	size := 1.0
	for _, k := range s {
		size *= float64(len(k.Levels))
	}
	return int(min(3*size, float64(40+3*len(s))))
}
