package main

import (
	"slices"
)

// worstRegret is the score of a failing, invalid or very harmful recommendation.
const worstRegret = 2

// groups partitions the knobs that matter so that no effect or failure region
// spans two groups. Effects multiply, so each group can be optimised alone.
func (p *Problem) groups() [][]int {
	var groups [][]int
	link := func(when []Condition, of *Quantity) {
		var merged []int
		for _, c := range when {
			if c.Of == nil {
				merged = append(merged, c.knob)
			}
			merged = append(merged, c.Of.knobs()...)
		}
		merged = append(merged, of.knobs()...)
		groups = slices.DeleteFunc(groups, func(g []int) bool {
			overlaps := slices.ContainsFunc(g, func(k int) bool { return slices.Contains(merged, k) })
			if overlaps {
				merged = append(merged, g...)
			}
			return overlaps
		})
		slices.Sort(merged)
		groups = append(groups, slices.Compact(merged))
	}
	for _, e := range p.Effects {
		link(e.When, e.Of)
	}
	for _, f := range p.Failures {
		link(f.When, nil)
	}
	return groups
}

func (q *Quantity) knobs() []int {
	if q == nil {
		return nil
	}
	return slices.DeleteFunc([]int{q.knob, q.times, q.per}, func(k int) bool { return k < 0 })
}

// relevant returns the knobs that matter.
func (p *Problem) relevant() []int { return slices.Concat(p.groups()...) }

// optimum finds the best config by trying every grid point of every group.
func (p *Problem) optimum() config {
	best := p.defaults()
	bestSpeed := p.speed(best)
	var search func(c config, knobs []int)
	search = func(c config, knobs []int) {
		if len(knobs) == 0 {
			if s := p.speed(c); s > bestSpeed && !p.fails(c) {
				best = slices.Clone(c)
				bestSpeed = s
			}
			return
		}
		for i := range p.Knobs[knobs[0]].size {
			c[knobs[0]] = i
			search(c, knobs[1:])
		}
	}
	for _, g := range p.groups() {
		search(slices.Clone(best), g)
	}
	return best
}

// regret is 0 at the optimum, 1 at the defaults' value and at most worstRegret.
func (p *Problem) regret(c, optimum config) float64 {
	if p.fails(c) {
		return worstRegret
	}
	top := p.value(optimum)
	return max(0, min(worstRegret, (top-p.value(c))/(top-p.Base)))
}

// stray counts the knobs that c changes although they do not matter.
func (p *Problem) stray(c config) (n int) {
	relevant := p.relevant()
	for i := range p.Knobs {
		if c[i] != p.Knobs[i].def && !slices.Contains(relevant, i) {
			n++
		}
	}
	return n
}
