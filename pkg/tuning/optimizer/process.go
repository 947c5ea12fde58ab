package optimizer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quietbench/quietbench/internal/node/searchspace"
)

// resolution is the number of steps in which the distance between two levels is measured.
const resolution = 512

// correlation is a table of how alike two levels act, by maxDistance plus the difference of their coordinates.
type correlation [2*maxDistance + 1]float64

// maxDistance is that from the top of a scale to a level that is not on it.
const maxDistance = 2 * resolution

// correlations has Matérn 3/2 tables from rough to smooth. In the first, no two levels are alike.
var correlations = func() []correlation {
	lengths := []float64{1e-9, 0.15, 0.3, 0.5, 0.8, 1.4}
	tables := make([]correlation, len(lengths))
	for i, length := range lengths {
		for d := range resolution + 1 {
			r := math.Sqrt(3) * float64(d) / resolution / length
			tables[i][maxDistance+d] = (1 + r) * math.Exp(-r)
			tables[i][maxDistance-d] = tables[i][maxDistance+d]
		}
	}
	return tables
}()

// coordinates returns a point's positions as indexes into a correlation.
func (s space) coordinates(p point) []int {
	x := make([]int, len(p))
	for j := range p {
		// NoPosition is -1, so such a level is at least resolution away from any other.
		x[j] = int(s.position(p, j) * resolution)
	}
	return x
}

// sample is a successful run as the model sees it: higher is better, and 0.01 is about 1 %.
type sample struct {
	coordinates []int
	node        string
	value       float64
	// extraNoise is a standard deviation that adds to that of the noise.
	extraNoise float64
	// earlier is true for a run of an earlier search.
	earlier bool
}

// term is the effect of one knob that matters.
type term struct {
	knob int
	// size is the standard deviation of the effect.
	size float64
	// smoothness indexes correlations.
	smoothness int
	// interacts makes the knob part of the product term as well.
	interacts bool
	// jump is the coordinate at which the effect jumps, if it is not 0.
	jump int
}

// hypothesis is one explanation of the samples. Its numbers are standard deviations.
type hypothesis struct {
	space                     space
	terms                     []term
	interaction, nodes, noise float64
	kinship                   kinship
	// outlier marks the samples that are outliers.
	outlier []bool
}

func (h hypothesis) clone() hypothesis {
	h.terms = slices.Clone(h.terms)
	h.outlier = slices.Clone(h.outlier)
	return h
}

// outlierShift is the mean and the variance of how much worse an outlier is.
func (h hypothesis) outlierShift() (mean, variance float64) {
	mean = max(0.18, 4*h.noise)
	return mean, 0.4 * mean * mean
}

// levelVariance is that of a system's overall level, which is unknown.
const levelVariance = 1

// covariances sets sums to the covariance of x with each of the others, whose coordinates follow each other.
// That is the sum of one term a knob, and a product over the knobs that interact. products is memory to work in.
// Most of the tuner's time goes here, which is why the inner loops are over the points.
func (h *hypothesis) covariances(x, others []int, sums, products []float64) {
	products = products[:len(sums)]
	for i := range sums {
		sums[i] = 0
		products[i] = h.interaction * h.interaction
	}
	for _, t := range h.terms {
		table := correlations[t.smoothness][maxDistance-x[t.knob]-resolution:]
		variance := t.size * t.size
		share := 0.0
		if t.interacts {
			share = 0.75
		}
		at := t.knob
		for i := range sums {
			c := table[others[at]+resolution]
			sums[i] += variance * c
			products[i] *= 1 - share + share*c
			at += len(x)
		}
		if t.jump == 0 {
			continue
		}
		for i := range sums {
			if (x[t.knob] < t.jump) == (others[i*len(x)+t.knob] < t.jump) {
				sums[i] += 4 * variance
			}
		}
	}
	for i := range sums {
		sums[i] += products[i]
	}
}

func (h *hypothesis) covariance(a, b []int) float64 {
	var sum, product [1]float64
	h.covariances(a, b, sum[:], product[:])
	return sum[0]
}

// priorMean falls with the distance from the defaults, which were chosen with care.
func (h *hypothesis) priorMean(x []int) (mean float64) {
	for _, t := range h.terms {
		k := &h.space[t.knob]
		defaultAt := k.Levels[k.Default].Position
		if k.Ordered && defaultAt != searchspace.NoPosition {
			distance := float64(x[t.knob])/resolution - defaultAt
			mean -= t.size * distance * distance
		}
	}
	return mean
}

// process is a Gaussian process: a hypothesis, conditioned on samples. It
// keeps its Cholesky factor by rows, since adding a sample and predicting are
// both one forward substitution, and mat.Cholesky is slow at this size.
type process struct {
	hypothesis
	samples []sample
	// coordinates has those of all samples, one after another.
	coordinates []int
	factor      []float64
	// products is memory for covariances.
	products []float64
	// variance is that of any one point.
	variance float64
	// whitened are the samples' values, solved by the factor.
	whitened      []float64
	logLikelihood float64
}

// condition fits the process afresh, and reuses its memory.
func (p *process) condition(h hypothesis, samples []sample) {
	*p = process{
		hypothesis: h, variance: h.covariance(samples[0].coordinates, samples[0].coordinates),
		samples: p.samples[:0], coordinates: p.coordinates[:0],
		factor: p.factor[:0], products: p.products[:0], whitened: p.whitened[:0],
	}
	for i, s := range samples {
		p.add(s, h.outlier[i])
	}
}

func (p *process) add(s sample, outlier bool) {
	start := len(p.factor)
	p.factor = p.project(p.factor, &s, p.nodes)
	row := p.factor[start:]
	variance := levelVariance + p.kinship.factor(s.earlier, s.earlier)*p.variance + p.nodes*p.nodes
	variance += p.noise*p.noise + s.extraNoise*s.extraNoise
	if s.earlier {
		variance += p.kinship.noise * p.kinship.noise
	}
	residual := s.value - p.priorMean(s.coordinates) - floats.Dot(row, p.whitened)
	if outlier {
		mean, spread := p.outlierShift()
		residual += mean
		variance += spread
	}
	deviation := math.Sqrt(max(variance-floats.Dot(row, row), 1e-14))
	z := residual / deviation
	p.samples = append(p.samples, s)
	p.coordinates = append(p.coordinates, s.coordinates...)
	p.products = append(p.products, 0)
	p.factor = append(p.factor, deviation)
	p.whitened = append(p.whitened, z)
	p.logLikelihood -= z*z/2 + math.Log(deviation)
}

// solve divides v by the factor.
func (p *process) solve(v []float64) {
	row := func(i int) []float64 { return p.factor[i*(i+1)/2:] }
	i := 0
	// Four rows at a time are twice as fast, since their sums do not wait for each other.
	for ; i+4 <= len(v); i += 4 {
		a, b, c, d := row(i)[:i+1], row(i + 1)[:i+2], row(i + 2)[:i+3], row(i + 3)[:i+4]
		restA, restB, restC, restD := v[i], v[i+1], v[i+2], v[i+3]
		for k, solved := range v[:i] {
			restA -= a[k] * solved
			restB -= b[k] * solved
			restC -= c[k] * solved
			restD -= d[k] * solved
		}
		v[i] = restA / a[i]
		v[i+1] = (restB - b[i]*v[i]) / b[i+1]
		v[i+2] = (restC - c[i]*v[i] - c[i+1]*v[i+1]) / c[i+2]
		v[i+3] = (restD - d[i]*v[i] - d[i+1]*v[i+1] - d[i+2]*v[i+2]) / d[i+3]
	}
	for ; i < len(v); i++ {
		v[i] = (v[i] - floats.Dot(row(i)[:i], v[:i])) / row(i)[i]
	}
}

// project appends to memory what the samples say about a run. nodes is the
// standard deviation between nodes, or 0 for a run on an average node.
func (p *process) project(memory []float64, s *sample, nodes float64) []float64 {
	start := len(memory)
	memory = slices.Grow(memory, len(p.samples))[:start+len(p.samples)]
	v := memory[start:]
	p.covariances(s.coordinates, p.coordinates, v, p.products)
	for i := range v {
		other := &p.samples[i]
		v[i] *= p.kinship.factor(s.earlier, other.earlier)
		if s.earlier == other.earlier {
			v[i] += levelVariance
		}
		if nodes > 0 && s.node == other.node {
			v[i] += nodes * nodes
		}
	}
	p.solve(v)
	return memory
}

// projectPoint returns what the samples say about a point, on an average node.
func (p *process) projectPoint(x []int) []float64 { return p.project(nil, &sample{coordinates: x}, 0) }

// reference is a point to measure gains from. A gain is better known than a
// level, which depends on the nodes.
type reference struct {
	coordinates []int
	projection  []float64
}

func (p *process) reference(x []int) reference {
	return reference{coordinates: x, projection: p.projectPoint(x)}
}

// gain predicts how much better a point is than the reference, without noise.
func (p *process) gain(x []int, over reference) (mean, deviation float64) {
	v := p.projectPoint(x)
	floats.Sub(v, over.projection)
	variance := 2*(p.variance-p.covariance(x, over.coordinates)) - floats.Dot(v, v)
	mean = p.priorMean(x) - p.priorMean(over.coordinates) + floats.Dot(v, p.whitened)
	return mean, math.Sqrt(max(variance, 1e-18))
}

// predict is the value at a point, without noise.
func (p *process) predict(x []int) (mean, deviation float64) {
	v := p.projectPoint(x)
	variance := levelVariance + p.variance - floats.Dot(v, v)
	return p.priorMean(x) + floats.Dot(v, p.whitened), math.Sqrt(max(variance, 1e-18))
}

// leaveOut predicts a sample from the others: how far above the prediction it
// lies, and the variance of that, were it no outlier.
func (p *process) leaveOut(i int) (residual, variance float64) {
	v := make([]float64, len(p.samples))
	v[i] = 1
	p.solve(v)
	variance = 1 / floats.Dot(v, v)
	residual = variance * floats.Dot(v, p.whitened)
	if p.outlier[i] {
		mean, spread := p.outlierShift()
		residual -= mean
		variance -= spread
	}
	return residual, max(variance, p.noise*p.noise)
}

// predictRun is the value that a sample should have had on its node, without noise.
func (p *process) predictRun(s sample) float64 {
	return p.priorMean(s.coordinates) + floats.Dot(p.project(nil, &s, p.nodes), p.whitened)
}
