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

// place returns a point's positions as indexes into a correlation.
func (s space) place(p point) []int {
	place := make([]int, len(p))
	for j := range p {
		if place[j] = int(s.position(p, j) * resolution); s.position(p, j) == searchspace.NoPosition {
			place[j] = -resolution
		}
	}
	return place
}

// sample is a successful run as the model sees it: higher is better, and 0.01 is about 1 %.
type sample struct {
	place []int
	node  string
	value float64
	// doubt is a standard deviation that is added to the noise.
	doubt float64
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
	// cliff is a place at which the effect jumps, if it is not 0.
	cliff int
}

// hypothesis is one explanation of the samples. Its numbers are standard deviations.
type hypothesis struct {
	space                     space
	terms                     []term
	interaction, nodes, noise float64
	// slow marks the samples that an accident slowed down.
	slow []bool
}

func (h hypothesis) clone() hypothesis {
	h.terms, h.slow = slices.Clone(h.terms), slices.Clone(h.slow)
	return h
}

// slowdown is the mean and the variance of what an accident costs.
func (h hypothesis) slowdown() (mean, variance float64) {
	mean = max(0.18, 4*h.noise)
	return mean, 0.4 * mean * mean
}

// covariance is the sum of one term a knob, and a product over the knobs that interact.
func (h *hypothesis) covariance(a, b []int) float64 {
	const level = 1 // The overall level is unknown.
	sum, product := 0.0, h.interaction*h.interaction
	for i := range h.terms {
		t := &h.terms[i]
		d := a[t.knob] - b[t.knob]
		c := correlations[t.smoothness][max(d, -d)]
		sum += t.size * t.size * c
		if t.cliff > 0 && (a[t.knob] < t.cliff) == (b[t.knob] < t.cliff) {
			sum += 4 * t.size * t.size
		}
		if t.interacts {
			product *= 0.25 + 0.75*c
		}
	}
	return level + sum + product
}

// expected is the prior mean. Defaults were chosen with care, so going far from them tends to hurt.
func (h *hypothesis) expected(place []int) (mean float64) {
	for _, t := range h.terms {
		k := &h.space[t.knob]
		if home := k.Levels[k.Default].Position; k.Ordered && home != searchspace.NoPosition {
			distance := float64(place[t.knob])/resolution - home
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

// condition forgets what the process knew, and reuses its memory.
func (p *process) condition(h hypothesis, samples []sample) {
	*p = process{hypothesis: h, samples: p.samples[:0], factor: p.factor[:0], whitened: p.whitened[:0]}
	for i, s := range samples {
		p.add(s, h.slow[i])
	}
}

func (p *process) add(s sample, slow bool) {
	start := len(p.factor)
	for i := range p.samples {
		c := p.covariance(s.place, p.samples[i].place)
		if s.node == p.samples[i].node {
			c += p.nodes * p.nodes
		}
		p.factor = append(p.factor, c)
	}
	row := p.factor[start:]
	p.solve(row, 0)
	variance := p.covariance(s.place, s.place) + p.nodes*p.nodes + p.noise*p.noise + s.doubt*s.doubt
	residual := s.value - p.expected(s.place) - floats.Dot(row, p.whitened)
	if slow {
		mean, spread := p.slowdown()
		residual, variance = residual+mean, variance+spread
	}
	deviation := math.Sqrt(max(variance-floats.Dot(row, row), 1e-14))
	z := residual / deviation
	p.samples, p.factor, p.whitened = append(p.samples, s), append(p.factor, deviation), append(p.whitened, z)
	p.logLikelihood -= z*z/2 + math.Log(deviation)
}

// solve divides v by the factor. The entries before from must be zero.
func (p *process) solve(v []float64, from int) {
	for i := from; i < len(v); i++ {
		row := p.factor[i*(i+1)/2:]
		v[i] = (v[i] - floats.Dot(row[from:i], v[from:i])) / row[i]
	}
}

// project returns what the samples say about a place, on an average node.
func (p *process) project(place []int) []float64 {
	v := make([]float64, len(p.samples))
	for i := range v {
		v[i] = p.covariance(place, p.samples[i].place)
	}
	p.solve(v, 0)
	return v
}

// anchor is a place to measure gains from. A gain is better known than a
// level, which depends on the nodes.
type anchor struct {
	place      []int
	projection []float64
}

func (p *process) anchor(place []int) anchor { return anchor{place, p.project(place)} }

// gain predicts how much better a place is than the anchor, without noise.
func (p *process) gain(place []int, over anchor) (mean, deviation float64) {
	v := p.project(place)
	floats.Sub(v, over.projection)
	variance := 2*(p.covariance(place, place)-p.covariance(place, over.place)) - floats.Dot(v, v)
	return p.expected(place) - p.expected(over.place) + floats.Dot(v, p.whitened), math.Sqrt(max(variance, 1e-18))
}

// predict is the value at a place, without noise.
func (p *process) predict(place []int) (mean, deviation float64) {
	v := p.project(place)
	return p.expected(place) + floats.Dot(v, p.whitened), math.Sqrt(max(p.covariance(place, place)-floats.Dot(v, v), 1e-18))
}

// leaveOut predicts a sample from the others: how far above the prediction it
// lies, and the variance of that, were it no accident.
func (p *process) leaveOut(i int) (residual, variance float64) {
	v := make([]float64, len(p.samples))
	v[i] = 1
	p.solve(v, i)
	variance = 1 / floats.Dot(v, v)
	residual = variance * floats.Dot(v, p.whitened)
	if p.slow[i] {
		mean, spread := p.slowdown()
		residual, variance = residual-mean, variance-spread
	}
	return residual, max(variance, p.noise*p.noise)
}
