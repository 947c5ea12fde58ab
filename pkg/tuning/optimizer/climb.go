package optimizer

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/quietbench/quietbench/internal/node/searchspace"
)

// approach returns the target if the rules allow it. Otherwise it goes there from
// an allowed point, one knob at a time, and skips the steps that they forbid.
func approach(rules *searchspace.Rules, from, target point, rng *rand.Rand) point {
	if settled, allowed := rules.Settle(target); allowed {
		return settled
	}
	for _, j := range rng.Perm(len(from)) {
		if settled, allowed := rules.Settle(from.with(j, target[j])); allowed {
			from = settled
		}
	}
	return from
}

// hillClimb maximizes a function from each start, by changing a knob or two at a time, mostly those that matter.
// The starts must be allowed, and so is the result.
func (m *model) hillClimb(starts []point, objective func(point) float64, rng *rand.Rand) (point, float64) {
	// A knob is listed more often the more likely it is to matter.
	var knobs []int
	for j := range m.space {
		knobs = append(knobs, slices.Repeat([]int{j}, 1+int(8*m.relevance(j)))...)
	}
	var best point
	bestValue := math.Inf(-1)
	for _, p := range starts {
		value := objective(p)
		for range 70 + 2*len(m.space) {
			q, allowed := m.repair(m.space.neighbour(p, knobs, rng), rng)
			if !allowed || p.equal(q) {
				continue
			}
			if next := objective(q); next > value {
				p = q
				value = next
			}
		}
		if value > bestValue {
			best = p
			bestValue = value
		}
	}
	return best, bestValue
}

// repair settles p. If a constraint forbids it, it moves one knob as little as is needed. That lets
// a hill climb go along the edge of a constraint, and keep one such as a + b == 100.
func (m *model) repair(p point, rng *rand.Rand) (settled point, allowed bool) {
	settled, allowed = m.rules.Settle(p)
	if allowed {
		return settled, true
	}
	j := rng.IntN(len(p))
	levels := len(m.space[j].Levels)
	for distance := 1; distance < levels; distance++ {
		for _, level := range []int{p[j] - distance, p[j] + distance} {
			if level < 0 || level >= levels {
				continue
			}
			settled, allowed = m.rules.Settle(p.with(j, level))
			if allowed {
				return settled, true
			}
		}
	}
	return nil, false
}

// bestOfRandom returns the best of many points that take some knobs from the incumbent and the others at random.
// A hill climb would not get to a value that works only together with several others.
func (m *model) bestOfRandom(incumbent point, objective func(point) float64, rng *rand.Rand) point {
	best := incumbent
	bestValue := math.Inf(-1)
	for range 100 {
		p := m.space.random(rng)
		kept := rng.Float64()
		for j := range p {
			if rng.Float64() < kept {
				p[j] = incumbent[j]
			}
		}
		p = approach(m.rules, incumbent, p, rng)
		if value := objective(p); value > bestValue {
			best = p
			bestValue = value
		}
	}
	return best
}
