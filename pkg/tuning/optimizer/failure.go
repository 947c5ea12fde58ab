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
	regionsTried = 1500
	explanations = 32
	// randomFailureOdds weighs a failure that no region explains.
	randomFailureOdds = 0.04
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
	a := r.first.of(s, p)
	b := r.second.of(s, p)
	if r.corner {
		return min(a+r.balance-0.5, b+0.5-r.balance)
	}
	return r.balance*a + (1-r.balance)*b
}

// failureModel is a set of explanations of the failures, each a union of regions.
type failureModel struct {
	space        space
	explanations [][]region
}

// candidateRegion is a region whose edge is not yet drawn. Any edge within gap of its deepest success explains
// the same failures.
type candidateRegion struct {
	region
	gap float64
	// covers has the indexes of those failures.
	covers []int
}

func fitFailureModel(s space, succeeded, failed []point, rng *rand.Rand) failureModel {
	f := failureModel{space: s}
	if len(failed) == 0 {
		return f
	}
	var candidates []candidateRegion
	for range regionsTried {
		if c := newCandidateRegion(s, randomRegion(s, rng), succeeded, failed); len(c.covers) > 0 {
			candidates = append(candidates, c)
		}
	}
	for range explanations {
		f.explanations = append(f.explanations, drawExplanation(candidates, len(failed), rng))
	}
	return f
}

func newCandidateRegion(s space, r region, succeeded, failed []point) candidateRegion {
	for _, p := range succeeded {
		r.safe = max(r.safe, r.depth(s, p))
	}
	nearest := math.Inf(1)
	var covers []int
	for i, p := range failed {
		if depth := r.depth(s, p); depth > r.safe {
			nearest = min(nearest, depth)
			covers = append(covers, i)
		}
	}
	return candidateRegion{region: r, gap: nearest - r.safe, covers: covers}
}

// drawExplanation draws regions, each more likely the more failures it newly explains, until it draws to stop.
func drawExplanation(candidates []candidateRegion, failures int, rng *rand.Rand) []region {
	var regions []region
	explained := make([]bool, failures)
	for {
		weights := make([]float64, len(candidates)+1)
		for i, c := range candidates {
			if added := count(c.covers, func(i int) bool { return !explained[i] }); added > 0 {
				weights[i] = regionOdds * c.gap / regionsTried * math.Pow(randomFailureOdds, -float64(min(added, 100)))
			}
		}
		stop := len(candidates)
		weights[stop] = stopWeight(explained)
		drawn, _ := sampleuv.NewWeighted(weights, rng).Take()
		if drawn == stop {
			return regions
		}
		c := candidates[drawn]
		c.edge = c.safe + c.gap*rng.Float64()
		regions = append(regions, c.region)
		for _, i := range c.covers {
			explained[i] = true
		}
	}
}

// stopWeight is the weight of adding no more regions, and taking the remaining failures for random.
func stopWeight(explained []bool) float64 {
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
		r.corner = rng.IntN(2) == 0
		r.balance = 0.15 + 0.7*rng.Float64()
	}
	return r
}

// successProbability is the probability that a point is in no failing region.
func (f failureModel) successProbability(p point) float64 {
	return f.shareOutside(func(r region) bool { return r.depth(f.space, p) > r.edge })
}

// safeProbability is the probability that a point is well clear of all failing regions,
// or on neither side further out than one success. A real edge may be curved.
func (f failureModel) safeProbability(p point, succeeded []point) float64 {
	const margin = 0.1
	return f.shareOutside(func(r region) bool {
		near := r.depth(f.space, p) > r.safe-margin
		return near && !slices.ContainsFunc(succeeded, func(q point) bool { return r.noFurtherOut(f.space, p, q) })
	})
}

// noFurtherOut reports whether p is no further out than q on each side that the region uses.
func (r region) noFurtherOut(s space, p, q point) bool {
	usesSecond := r.balance != 1
	return r.first.of(s, p) <= r.first.of(s, q) && (!usesSecond || r.second.of(s, p) <= r.second.of(s, q))
}

// shareOutside is the share of explanations with no region for which inside is true.
func (f failureModel) shareOutside(inside func(region) bool) float64 {
	failing := count(f.explanations, func(regions []region) bool { return slices.ContainsFunc(regions, inside) })
	return 1 - float64(failing)/explanations
}
