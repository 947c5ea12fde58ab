package optimizer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quietbench/quietbench/internal/node/searchspace"
)

// resolution is the number of steps in which the distance between two levels is measured.
const resolution = 512

// correlation is a table of how alike two levels act, by their distance.
type correlation [2*resolution + 1]float64

// correlations has Matérn 3/2 tables from rough to smooth. In the first, no two levels are alike.
var correlations = func() []correlation {
	lengths := []float64{1e-9, 0.15, 0.3, 0.5, 0.8, 1.4}
	tables := make([]correlation, len(lengths))
	for i, length := range lengths {
		for d := range resolution + 1 {
			r := math.Sqrt(3) * float64(d) / resolution / length
			tables[i][d] = (1 + r) * math.Exp(-r)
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

// covariance is the sum of one term a knob, and a product over the knobs that interact.
func (h *hypothesis) covariance(a, b []int) float64 {
	const level = 1 // The overall level is unknown.
	sum := 0.0
	product := h.interaction * h.interaction
	for i := range h.terms {
		t := &h.terms[i]
		d := a[t.knob] - b[t.knob]
		c := correlations[t.smoothness][max(d, -d)]
		sum += t.size * t.size * c
		if t.jump > 0 && (a[t.knob] < t.jump) == (b[t.knob] < t.jump) {
			sum += 4 * t.size * t.size
		}
		if t.interacts {
			product *= 0.25 + 0.75*c
		}
	}
	return level + sum + product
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
	factor  []float64
	// whitened are the samples' values, solved by the factor.
	whitened      []float64
	logLikelihood float64
}

// condition fits the process afresh, and reuses its memory.
func (p *process) condition(h hypothesis, samples []sample) {
	*p = process{hypothesis: h, samples: p.samples[:0], factor: p.factor[:0], whitened: p.whitened[:0]}
	for i, s := range samples {
		p.add(s, h.outlier[i])
	}
}

func (p *process) add(s sample, outlier bool) {
	start := len(p.factor)
	for i := range p.samples {
		c := p.covariance(s.coordinates, p.samples[i].coordinates)
		if s.node == p.samples[i].node {
			c += p.nodes * p.nodes
		}
		p.factor = append(p.factor, c)
	}
	row := p.factor[start:]
	p.solve(row, 0)
	variance := p.covariance(s.coordinates, s.coordinates) + p.nodes*p.nodes + p.noise*p.noise + s.extraNoise*s.extraNoise
	residual := s.value - p.priorMean(s.coordinates) - floats.Dot(row, p.whitened)
	if outlier {
		mean, spread := p.outlierShift()
		residual += mean
		variance += spread
	}
	deviation := math.Sqrt(max(variance-floats.Dot(row, row), 1e-14))
	z := residual / deviation
	p.samples = append(p.samples, s)
	p.factor = append(p.factor, deviation)
	p.whitened = append(p.whitened, z)
	p.logLikelihood -= z*z/2 + math.Log(deviation)
}

// solve divides v by the factor. The entries before from must be zero.
func (p *process) solve(v []float64, from int) {
	for i := from; i < len(v); i++ {
		row := p.factor[i*(i+1)/2:]
		v[i] = (v[i] - floats.Dot(row[from:i], v[from:i])) / row[i]
	}
}

// project returns what the samples say about a point, on an average node.
func (p *process) project(x []int) []float64 {
	v := make([]float64, len(p.samples))
	for i := range v {
		v[i] = p.covariance(x, p.samples[i].coordinates)
	}
	p.solve(v, 0)
	return v
}

// reference is a point to measure gains from. A gain is better known than a
// level, which depends on the nodes.
type reference struct {
	coordinates []int
	projection  []float64
}

func (p *process) reference(x []int) reference {
	return reference{coordinates: x, projection: p.project(x)}
}

// gain predicts how much better a point is than the reference, without noise.
func (p *process) gain(x []int, over reference) (mean, deviation float64) {
	v := p.project(x)
	floats.Sub(v, over.projection)
	variance := 2*(p.covariance(x, x)-p.covariance(x, over.coordinates)) - floats.Dot(v, v)
	mean = p.priorMean(x) - p.priorMean(over.coordinates) + floats.Dot(v, p.whitened)
	return mean, math.Sqrt(max(variance, 1e-18))
}

// predict is the value at a point, without noise.
func (p *process) predict(x []int) (mean, deviation float64) {
	v := p.project(x)
	variance := p.covariance(x, x) - floats.Dot(v, v)
	return p.priorMean(x) + floats.Dot(v, p.whitened), math.Sqrt(max(variance, 1e-18))
}

// leaveOut predicts a sample from the others: how far above the prediction it
// lies, and the variance of that, were it no outlier.
func (p *process) leaveOut(i int) (residual, variance float64) {
	v := make([]float64, len(p.samples))
	v[i] = 1
	p.solve(v, i)
	variance = 1 / floats.Dot(v, v)
	residual = variance * floats.Dot(v, p.whitened)
	if p.outlier[i] {
		mean, spread := p.outlierShift()
		residual -= mean
		variance -= spread
	}
	return residual, max(variance, p.noise*p.noise)
}
