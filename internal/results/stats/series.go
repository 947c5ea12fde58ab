package stats

import (
	"math"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat"
)

const (
	// minForScatter is the fewest builds whose differences tell how noisy a level is.
	minForScatter = 8
	// leastNoise keeps the sums of squares of exact values within the precision of a float64.
	leastNoise = 1e-6
	// medianVariance is that of a normal sample's median, in multiples of that of its mean.
	medianVariance = math.Pi / 2
)

// Series is the level of one result in each build of a sequence.
//
// Five runs say little of one build, so the noise is estimated from all builds, and a step is judged by all the
// builds on each side of it.
type Series struct {
	levels []float64
	runs   []int
	// ownVariances has each level's by its own runs. It counts where it is more than variance.
	ownVariances []float64
	// variance is that of one level. Its degrees of freedom are 0 if it is not known.
	variance, freedom float64
	scale             scale
	// step is the measurement's, in the unit of the values.
	step float64
	// places is the number of places at which a step could be found, in all results.
	places int
}

// Step is a lasting change that has come about after the build From, and by the build At.
// These are neighbours, unless a slope fits the levels better than a jump.
type Step struct {
	From, At int
	Ratio
}

// Alone pairs each value with 1, for values that share no blocks with others.
func Alone(values []float64) []Pair {
	return lo.Map(values, func(value float64, _ int) Pair { return Pair{Baseline: 1, Value: value} })
}

// NewSeries takes each build's pairs with one reference. Its intervals hold together with those of so many results.
func NewSeries(builds [][]Pair, step float64, results int) Series {
	all := slices.Concat(builds...)
	baseline := lo.Map(all, func(p Pair, _ int) float64 { return p.Baseline })
	values := lo.Map(all, func(p Pair, _ int) float64 { return p.Value })
	size := magnitude(values)
	s := Series{scale: rescale(baseline, values), step: step, places: results * (len(builds) - 1)}
	if !s.scale.linear {
		s.scale.size = size
	}

	var samples []trimmed
	for _, pairs := range builds {
		differences := make([]float64, len(pairs))
		for i := range differences {
			differences[i] = values[i] - baseline[i]
		}
		baseline, values = baseline[len(pairs):], values[len(pairs):]
		sample := trim(differences)
		samples = append(samples, sample)
		s.levels = append(s.levels, sample.mean)
		s.runs = append(s.runs, sample.n)
		s.ownVariances = append(s.ownVariances, sample.variance)
	}
	s.variance, s.freedom = levelVariance(samples)
	if scatter := s.scatter(); len(builds) >= minForScatter && scatter >= s.variance {
		s.variance = scatter
		s.freedom = float64(len(builds)-1) / 2
	}
	noise := max(leastNoise, step/s.scale.size/2)
	s.variance = max(s.variance, noise*noise)
	return s
}

// levelVariance is that of a level, by the spread of the runs within the builds.
// It leaves out the builds with a wild run, which would hide the steps of all others.
func levelVariance(samples []trimmed) (variance, freedom float64) {
	const wild = 20
	typical, _ := typicalVariance(samples)
	var squares, meanInverse float64
	for _, sample := range samples {
		meanInverse += 1 / float64(sample.n*len(samples))
		ofRun := sample.variance * float64(sample.n)
		if typical == 0 || ofRun < wild*typical {
			squares += ofRun * sample.freedom
			freedom += sample.freedom
		}
	}
	return squares / max(1, freedom) * meanInverse, freedom
}

// scatter is the variance of a level, by the differences between neighbours. It includes what a build's runs share.
func (s Series) scatter() float64 {
	var distances []float64
	for i, level := range s.levels[1:] {
		distances = append(distances, math.Abs(level-s.levels[i]))
	}
	deviation := Median(distances).Median / 0.6745
	return deviation * deviation / 2
}

// Jump compares one build with the one before.
func (s Series) Jump(at int) Ratio { return s.across(at-1, at, at+1) }

// Resolution is the smallest relative change of a single build that could show. It is infinite if none could.
func (s Series) Resolution() float64 {
	if !s.hasNoise() || lo.Sum(s.runs) < 2*minRuns {
		return math.Inf(1)
	}
	return s.newRatio(0, 2*s.variance, minConstantRuns).Resolution()
}

func (s Series) hasNoise() bool { return s.freedom >= minRuns-1 }

// across compares the builds from at up to end with those from start up to at.
func (s Series) across(start, at, end int) Ratio {
	before, after := s.levels[start:at], s.levels[at:end]
	runs := min(lo.Sum(s.runs[start:at]), lo.Sum(s.runs[at:end]))
	variance := s.varianceOfMedian(start, at) + s.varianceOfMedian(at, end)
	return s.newRatio(Median(after).Median-Median(before).Median, variance, runs)
}

func (s Series) varianceOfMedian(start, end int) float64 {
	variance := max(s.variance, Median(s.ownVariances[start:end]).Median)
	return min(1, medianVariance/float64(end-start)) * variance
}

func (s Series) newRatio(difference, variance float64, runs int) Ratio {
	if !s.hasNoise() {
		runs = 1
	}
	sample := trimmed{n: runs, mean: difference, variance: variance, freedom: s.freedom}
	return newRatio(sample, s.places, s.scale).NoFinerThan(s.step)
}

// Steps returns the changes whose intervals exclude 1, oldest first.
func (s Series) Steps() []Step {
	if !s.hasNoise() {
		return nil
	}
	edges := s.partition()
	ratioAt := func(i int) Ratio { return s.across(edges[i-1], edges[i], edges[i+1]) }
	for {
		// The medians can deny what the partition's means suggested, as around one wild build.
		doubtful := lo.Reject(lo.RangeFrom(1, len(edges)-2), func(i, _ int) bool { return ratioAt(i).Differs() })
		if len(doubtful) == 0 {
			break
		}
		weakest := lo.MinBy(doubtful, func(a, b int) bool {
			return math.Abs(ratioAt(a).center) < math.Abs(ratioAt(b).center)
		})
		edges = slices.Delete(edges, weakest, weakest+1)
	}

	var steps []Step
	for i := 1; i < len(edges)-1; i++ {
		step := Step{From: edges[i] - 1, At: edges[i], Ratio: ratioAt(i)}
		if s.isSlope(edges[i-1], edges[i], edges[i+1]) {
			// The ratio is that of the middles of the two sides.
			step.From = (edges[i-1] + edges[i] - 1) / 2
			step.At = (edges[i] + edges[i+1]) / 2
		}
		steps = append(steps, step)
	}
	return steps
}

// partition returns the edges of the level stretches that fit best, where each edge costs as much as a jump that
// is just significant gains. The first edge is 0, and the last is the number of builds.
func (s Series) partition() []int {
	critical := s.Jump(1).critical(s.freedom)
	penalty := critical * critical * s.variance
	// cost[end] is that of the best partition of the builds before end, whose last stretch begins at start[end].
	cost := make([]float64, len(s.levels)+1)
	start := make([]int, len(s.levels)+1)
	for end := 1; end <= len(s.levels); end++ {
		cost[end] = math.Inf(1)
		var sum, squares float64
		for from := end - 1; from >= 0; from-- {
			level := s.levels[from] - s.levels[end-1]
			sum += level
			squares += level * level
			if total := cost[from] + penalty + squares - sum*sum/float64(end-from); total < cost[end] {
				cost[end] = total
				start[end] = from
			}
		}
	}
	edges := []int{len(s.levels)}
	for edges[0] > 0 {
		edges = slices.Insert(edges, 0, start[edges[0]])
	}
	return edges
}

// isSlope reports whether a jump fits the builds from start up to end no better than a straight line, beyond chance.
func (s Series) isSlope(start, at, end int) bool {
	const chance = 4
	levels := s.levels[start:end]
	positions := lo.RangeFrom(0.0, len(levels))
	fit := stat.Correlation(positions, levels, nil)
	ofLine := squaresAboutMean(levels) * (1 - fit*fit)
	ofJump := squaresAboutMean(s.levels[start:at]) + squaresAboutMean(s.levels[at:end])
	return len(levels) > 3 && ofLine < ofJump+chance*s.variance
}

func squaresAboutMean(values []float64) float64 {
	return stat.PopVariance(values, nil) * float64(len(values))
}
