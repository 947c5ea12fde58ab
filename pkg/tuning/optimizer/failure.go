package optimizer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/sampleuv"

	"github.com/quietbench/quietbench/internal/node/searchspace"
)

// Runs fail beyond an edge: too much memory, too many threads for a pool. A
// smooth model blurs that edge, and the best settings often lie right at it. So
// failures are explained by sharp regions, each drawn with its edge somewhere
// between the last success and the first failure, which makes the search bisect.

const (
	shapesTried  = 1500
	explanations = 32
	// flakeOdds weighs a failure that no region explains.
	flakeOdds = 0.04
	// regionOdds weighs one more region.
	regionOdds = 0.5
)

// side says how far a point lies towards one end of a range, or whether it has one value of a list.
type side struct {
	knob, level int
	low         bool
}

func (d side) of(s space, p point) float64 {
	position := s.position(p, d.knob)
	switch {
	case !s[d.knob].Ordered && p[d.knob] == d.level:
		return 1
	case !s[d.knob].Ordered || position == searchspace.NoPosition:
		return 0
	case d.low:
		return 1 - position
	}
	return position
}

// region holds the points whose depth is beyond its edge.
type region struct {
	first, second side
	// corner needs both sides to be far out. Otherwise they add up.
	corner bool
	// balance is the weight of the first side, from 0 to 1.
	balance float64
	// safe is the depth of the deepest success.
	safe, edge float64
}

func (r region) depth(s space, p point) float64 {
	a, b := r.first.of(s, p), r.second.of(s, p)
	if r.corner {
		return min(a+r.balance-0.5, b+0.5-r.balance)
	}
	return r.balance*a + (1-r.balance)*b
}

// hazard is a set of explanations of the failures, each a union of regions.
type hazard struct {
	space        space
	explanations [][]region
}

func fitHazard(s space, succeeded, failed []point, rng *rand.Rand) hazard {
	h := hazard{space: s}
	if len(failed) == 0 {
		return h
	}
	type option struct {
		region
		gap    float64
		covers []int
	}
	var options []option
	for range shapesTried {
		r := randomRegion(s, rng)
		for _, p := range succeeded {
			r.safe = max(r.safe, r.depth(s, p))
		}
		// An edge in the gap below some failure explains that one and all deeper ones.
		depths := make([]float64, len(failed))
		for i, p := range failed {
			depths[i] = r.depth(s, p)
		}
		nearest := math.Inf(1)
		var covers []int
		for i, depth := range depths {
			if depth > r.safe {
				nearest, covers = min(nearest, depth), append(covers, i)
			}
		}
		if covers != nil {
			options = append(options, option{r, nearest - r.safe, covers})
		}
	}
	for range explanations {
		var regions []region
		explained := make([]bool, len(failed))
		for {
			weights := make([]float64, len(options), len(options)+1)
			for i, o := range options {
				if news := count(o.covers, func(i int) bool { return !explained[i] }); news > 0 {
					weights[i] = regionOdds * o.gap / shapesTried * math.Pow(flakeOdds, -float64(min(news, 100)))
				}
			}
			i, _ := sampleuv.NewWeighted(append(weights, flakeWeight(explained)), rng).Take()
			if i >= len(options) {
				break
			}
			o := options[i]
			o.edge = o.safe + o.gap*rng.Float64()
			regions = append(regions, o.region)
			for _, i := range o.covers {
				explained[i] = true
			}
		}
		h.explanations = append(h.explanations, regions)
	}
	return h
}

func flakeWeight(explained []bool) float64 {
	if slices.Contains(explained, false) {
		return 0.2
	}
	return 1
}

func randomRegion(s space, rng *rand.Rand) region {
	randomSide := func() side {
		j := rng.IntN(len(s))
		return side{knob: j, level: rng.IntN(len(s[j].Levels)), low: rng.IntN(3) == 0}
	}
	r := region{first: randomSide(), second: randomSide(), balance: 1, safe: -1}
	if rng.IntN(3) > 0 {
		r.corner, r.balance = rng.IntN(2) == 0, 0.15+0.7*rng.Float64()
	}
	return r
}

// survival is the probability that a point is in no failing region.
func (h hazard) survival(p point) float64 {
	return h.share(func(r region) bool { return r.depth(h.space, p) > r.edge })
}

// proven is the probability that a point is well clear of all failing regions,
// or on neither side further out than one success. A real edge may be curved.
func (h hazard) proven(p point, succeeded []point) float64 {
	const margin = 0.1
	return h.share(func(r region) bool {
		return r.depth(h.space, p) > r.safe-margin && !slices.ContainsFunc(succeeded, func(q point) bool {
			return r.first.of(h.space, p) <= r.first.of(h.space, q) && (r.balance == 1 || r.second.of(h.space, p) <= r.second.of(h.space, q))
		})
	})
}

func (h hazard) share(inside func(region) bool) float64 {
	doomed := count(h.explanations, func(regions []region) bool { return slices.ContainsFunc(regions, inside) })
	return 1 - float64(doomed)/explanations
}
