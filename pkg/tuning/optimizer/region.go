package optimizer

import (
	"math/rand/v2"

	"github.com/quietbench/quietbench/internal/node/searchspace"
)

// sideKind is what a side asks of its knob.
type sideKind int

const (
	high sideKind = iota
	low
	is
	isNot
)

// side says how far a point lies towards one end of a knob's scale, or whether it has one of the knob's values.
type side struct {
	knob  int
	kind  sideKind
	level int
}

func randomSide(s space, rng *rand.Rand) side {
	j := rng.IntN(len(s))
	hasScale := s[j].Ordered || s.hasOrder(j) && rng.IntN(2) == 0
	if hasScale {
		return side{knob: j, kind: []sideKind{high, high, low}[rng.IntN(3)]}
	}
	return side{knob: j, kind: []sideKind{is, is, isNot}[rng.IntN(3)], level: rng.IntN(len(s[j].Levels))}
}

func (d side) onScale() bool { return d.kind == high || d.kind == low }

// of runs from 0 to 1.
func (d side) of(s space, p point) float64 {
	position := s.position(p, d.knob)
	hasLevel := p[d.knob] == d.level
	switch {
	case d.kind == is && hasLevel, d.kind == isNot && !hasLevel:
		return 1
	case !d.onScale() || position == searchspace.NoPosition:
		return 0
	case d.kind == low:
		return 1 - position
	}
	return position
}

// region holds the points whose depth is beyond its edge. A region of one knob has the same side twice.
type region struct {
	first, second side
	// corner needs both sides to be far out. Otherwise they add up.
	corner bool
	// balance is the weight of the first side, from 0 to 1.
	balance float64
	// safe is the depth of the deepest success.
	safe, edge float64
}

// randomRegion has no edge yet.
func randomRegion(s space, rng *rand.Rand) region {
	r := region{first: randomSide(s, rng), second: randomSide(s, rng), corner: true, balance: 0.5}
	// A range may well go too far, but few users list a value that never works.
	alone := 0.08
	if s[r.first.knob].Ordered {
		alone = 1.0 / 3
	}
	switch {
	case r.first.knob == r.second.knob && len(s) > 1:
		return randomRegion(s, rng)
	case len(s) == 1 || rng.Float64() < alone:
		r.second = r.first
	case r.first.onScale() && r.second.onScale():
		r.corner = rng.IntN(2) == 0
		r.balance = 0.15 + 0.7*rng.Float64()
	}
	return r
}

func (r region) depth(s space, p point) float64 {
	return r.depthOf(r.first.of(s, p), r.second.of(s, p))
}

func (r region) depthOf(first, second float64) float64 {
	if r.corner {
		return min(first+r.balance-0.5, second+0.5-r.balance)
	}
	return r.balance*first + (1-r.balance)*second
}

// noFurtherOut reports whether p is no further out than q on both sides.
func (r region) noFurtherOut(s space, p, q point) bool {
	return r.first.of(s, p) <= r.first.of(s, q) && r.second.of(s, p) <= r.second.of(s, q)
}
