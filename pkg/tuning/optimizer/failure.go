package optimizer

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// Runs fail beyond an edge, such as too many threads for the memory, or where two values do not go together.
// A smooth model blurs that edge, and the best settings often lie right at it. So failures are explained by
// sharp regions, each drawn with its edge somewhere between the last success and the first failure, which makes
// the search bisect. Several small regions are as good an explanation as one large one, so that a value which has
// only failed so far is tried again beside other values.

const (
	regionsTried = 5000
	// maxFailures is the number of the latest failures that are explained. Each is one bit of a cover.
	maxFailures   = 64
	failureChains = 8
	drawsPerChain = 24
	// randomFailureOdds weighs a failure that no region explains.
	randomFailureOdds = 0.04
	// regionOdds weighs one more region.
	regionOdds = 0.8
)

// failureModel is a set of explanations of the failures, each a union of regions.
type failureModel struct {
	space        space
	succeeded    []point
	explanations [][]region
}

// candidateRegion is a region that holds no success. Its edge is anywhere from edge to edge + gap.
type candidateRegion struct {
	region
	gap float64
	// cover has a bit for each failure that the region holds.
	cover uint64
}

func fitFailureModel(s space, succeeded, failed []point, rng *rand.Rand) failureModel {
	f := failureModel{space: s, succeeded: succeeded}
	if len(failed) == 0 {
		return f
	}
	failed = failed[max(0, len(failed)-maxFailures):]
	var candidates []candidateRegion
	for range regionsTried {
		candidates = append(candidates, placeEdge(s, randomRegion(s, rng), succeeded, failed)...)
	}
	for range failureChains {
		c := failureChain{candidates: candidates, rng: rng, weights: make([]float64, len(candidates)+1)}
		// Failures count for little at first. Otherwise each chain would take the largest region, and keep it.
		const burnIn = 60
		for i := range burnIn {
			c.step(math.Pow(randomFailureOdds, float64(i+1)/burnIn))
		}
		for range drawsPerChain {
			for range 3 {
				c.step(randomFailureOdds)
			}
			f.explanations = append(f.explanations, c.regions())
		}
	}
	return f
}

// placeEdge returns the region with its edge before the nearest failure, and with its edge beyond all runs.
// It leaves out either if there is no room for that edge.
func placeEdge(s space, r region, succeeded, failed []point) []candidateRegion {
	deepest := r.depthOf(1, 1)
	r.safe = r.depthOf(0, 0)
	for _, p := range succeeded {
		r.safe = max(r.safe, r.depth(s, p))
		if r.safe >= deepest {
			return nil
		}
	}
	r.edge = r.safe
	explaining := candidateRegion{region: r, gap: deepest - r.safe}
	untried := candidateRegion{region: r}
	for i, p := range failed {
		if depth := r.depth(s, p); depth > r.safe {
			explaining.gap = min(explaining.gap, depth-r.safe)
			explaining.cover |= 1 << i
			untried.edge = max(untried.edge, depth)
		}
	}
	untried.gap = deepest - untried.edge
	if explaining.cover == 0 || untried.gap <= 0 {
		return []candidateRegion{explaining}
	}
	return []candidateRegion{explaining, untried}
}

// failureChain draws sets of regions by how well they explain the failures (Gibbs sampling).
type failureChain struct {
	candidates, current []candidateRegion
	rng                 *rand.Rand
	// weights is memory for step.
	weights []float64
}

// step takes out a region half of the time, and then draws one to add, or none.
func (c *failureChain) step(unexplainedOdds float64) {
	if c.rng.IntN(2) == 0 && len(c.current) > 0 {
		i := c.rng.IntN(len(c.current))
		c.current = slices.Delete(c.current, i, i+1)
	}
	var explained uint64
	for _, r := range c.current {
		explained |= r.cover
	}
	// odds are those of one more region, by the failures that it newly explains.
	odds := [maxFailures + 1]float64{regionOdds / regionsTried}
	for added := 1; added <= maxFailures; added++ {
		odds[added] = odds[added-1] / unexplainedOdds
	}
	for i := range c.candidates {
		r := &c.candidates[i]
		c.weights[i] = r.gap * odds[bits.OnesCount64(r.cover&^explained)]
	}
	none := len(c.candidates)
	c.weights[none] = 1
	floats.CumSum(c.weights, c.weights)
	if drawn := sort.SearchFloat64s(c.weights, c.rng.Float64()*c.weights[none]); drawn != none {
		c.current = append(c.current, c.candidates[drawn])
	}
}

// regions draws an edge for each of the current regions.
func (c *failureChain) regions() []region {
	regions := make([]region, len(c.current))
	for i, r := range c.current {
		regions[i] = r.region
		regions[i].edge += r.gap * c.rng.Float64()
	}
	return regions
}

// successProbability is the probability that a point is in no failing region.
func (f failureModel) successProbability(p point) float64 {
	return f.shareOutside(func(r region) bool { return r.depth(f.space, p) > r.edge })
}

// safeProbability is like successProbability, but a point must be well clear of a region between two scales,
// or on neither side further out than one success. A real edge may be curved.
func (f failureModel) safeProbability(p point) float64 {
	const margin = 0.1
	return f.shareOutside(func(r region) bool {
		depth := r.depth(f.space, p)
		if !r.first.onScale() || !r.second.onScale() {
			return depth > r.safe
		}
		covered := func(q point) bool { return r.noFurtherOut(f.space, p, q) }
		return depth > r.safe-margin && !slices.ContainsFunc(f.succeeded, covered)
	})
}

// shareOutside is the share of explanations with no region for which inside is true.
func (f failureModel) shareOutside(inside func(region) bool) float64 {
	failing := count(f.explanations, func(regions []region) bool { return slices.ContainsFunc(regions, inside) })
	return 1 - float64(failing)/(failureChains*drawsPerChain)
}
