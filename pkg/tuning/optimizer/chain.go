package optimizer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// expectedKnobs is about how many knobs matter, however many there are. Of few knobs, half are expected to.
	expectedKnobs = 7.0
	// jumpRate is the share of ranges whose effect is expected to jump somewhere.
	jumpRate = 0.25
	// outlierRate is the share of runs expected to be slow for a reason other than their settings.
	outlierRate = 0.05
	// burnInSamples bounds the samples used during burn-in, since a step costs their cube.
	burnInSamples = 64
)

// chain draws hypotheses by how well they explain the samples (Metropolis within Gibbs).
type chain struct {
	space   space
	samples []sample
	// spread is the samples' standard deviation, which scales the priors.
	spread float64
	// earlierSpread is that of an earlier search's samples, or 0 without any.
	earlierSpread     float64
	severalNodes      bool
	rng               *rand.Rand
	current, proposed *process
}

// fit returns processes drawn from the posterior. The samples are centred on zero.
func fit(s space, own, earlier []sample, rng *rand.Rand) []*process {
	c := chain{
		space:    s,
		rng:      rng,
		spread:   spreadOf(own),
		current:  &process{},
		proposed: &process{},
	}
	// Burn-in sees only the first samples, and needs some of both searches.
	first := min(len(own), burnInSamples/2)
	samples := slices.Concat(own[:first], earlier, own[first:])
	if len(earlier) > 0 {
		c.earlierSpread = spreadOf(earlier)
		// A few runs say little of how much this system varies, so the earlier ones stand in for three more.
		c.spread = (float64(len(own))*c.spread + 3*c.earlierSpread) / float64(len(own)+3)
	}
	c.severalNodes = slices.ContainsFunc(samples, func(s sample) bool { return s.node != samples[0].node })
	chains, burnIn, kept := chainLengths(len(samples))
	var drawn []*process
	for range chains {
		c.samples = samples[:min(len(samples), burnInSamples)]
		c.current.condition(c.start(len(samples)), c.samples)
		for range burnIn {
			c.sweep()
		}
		if len(c.samples) < len(samples) {
			c.samples = samples
			c.current.condition(c.current.hypothesis, samples)
			c.drawOutliers()
			c.sweep()
		}
		for range kept {
			c.sweep()
			p := &process{}
			p.condition(c.current.clone(), samples)
			drawn = append(drawn, p)
		}
	}
	return drawn
}

// spreadOf is the samples' standard deviation, with one sample more that is 10 % off. A few
// runs that happen to be alike then do not make the model expect that nothing has an effect.
func spreadOf(samples []sample) float64 {
	values := make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = sample.value
	}
	return math.Hypot(stat.PopStdDev(values, nil), 0.1/math.Sqrt(float64(len(samples))))
}

// chainLengths returns the number of chains, and of the sweeps that each discards and keeps.
// Few samples have many explanations, and are cheap.
// No clock bounds it, so that answers can be repeated.
func chainLengths(samples int) (chains, burnIn, kept int) {
	switch {
	case samples <= burnInSamples/2:
		return 5, 12, 4
	case samples <= 2*burnInSamples:
		return 2, 6, 6
	}
	return 1, 6, 4
}

// start returns the first hypothesis. It has many knobs,
// since a chain drops a needless knob more readily than it finds a needed pair.
func (c *chain) start(samples int) hypothesis {
	h := hypothesis{
		space:       c.space,
		interaction: c.spread / 3,
		noise:       math.Exp(c.noisePrior().Mu),
		outlier:     make([]bool, samples),
	}
	if c.severalNodes {
		h.nodes = c.spread / 2
	}
	if c.earlierSpread > 0 {
		h.kinship = kinship{correlation: c.drawCorrelation(), scale: 1, noise: c.earlierSpread / 3}
	}
	for _, j := range c.rng.Perm(len(c.space))[:min(len(c.space), 12)] {
		h.terms = append(h.terms, c.newTerm(j))
	}
	return h
}

func (c *chain) sizePrior(share, width float64) distuv.Normal {
	return distuv.Normal{Mu: math.Log(share * c.spread), Sigma: width}
}

func (c *chain) termPrior() distuv.Normal { return c.sizePrior(0.4, 0.9) }

// noisePrior expects 1 to 10 %, and less if the samples differ by less.
func (c *chain) noisePrior() distuv.Normal {
	return distuv.Normal{Mu: math.Log(min(0.035, c.spread/1.5)), Sigma: 1}
}

func (c *chain) newTerm(j int) term {
	prior := c.termPrior()
	t := term{knob: j, size: math.Exp(prior.Mu + prior.Sigma*c.rng.NormFloat64())}
	c.reshape(&t)
	if c.mayJump(j) && c.rng.Float64() < jumpRate {
		t.jump = 1 + c.rng.IntN(resolution)
	}
	return t
}

// reshape draws a term's form. A list may or may not be in a meaningful order.
func (c *chain) reshape(t *term) {
	t.interacts = c.rng.Float64() < 0.4
	t.smoothness = 1 + c.rng.IntN(len(correlations)-1)
	mayHaveOrder := len(c.space[t.knob].Levels) >= 4 && c.rng.IntN(2) == 0
	if !c.space.hasOrder(t.knob) && !mayHaveOrder {
		t.smoothness = 0
	}
}

// mayJump reports whether knob j is a range, with enough samples to tell a jump from a slope.
func (c *chain) mayJump(j int) bool { return c.space[j].Ordered && len(c.samples) >= 28 }

// moveJump adds, shifts or removes a term's jump, and returns the log of the odds for that.
func (c *chain) moveJump(t *term) float64 {
	const removals = 0.25
	odds := math.Log(jumpRate / (1 - jumpRate) * removals)
	switch {
	case t.jump == 0:
		t.jump = 1 + c.rng.IntN(resolution)
		return odds
	case c.rng.Float64() < removals:
		t.jump = 0
		return -odds
	}
	t.jump += int(resolution / 12 * c.rng.NormFloat64())
	if t.jump < 1 || t.jump > resolution {
		t.jump = 0
		return math.Inf(-1)
	}
	return 0
}

// inclusionOdds is the log of the prior odds that one more knob matters, when so many others do (beta-binomial).
func (c *chain) inclusionOdds(others int) float64 {
	const weight = 2
	knobs := float64(len(c.space))
	against := weight * max(1, knobs/expectedKnobs-1)
	return math.Log((weight + float64(others)) / (against + knobs - 1 - float64(others)))
}

// sweep proposes a change to each part of the hypothesis.
func (c *chain) sweep() {
	for _, j := range c.rng.Perm(len(c.space)) {
		c.toggle(j)
	}
	for i := range c.current.terms {
		c.try(func(h *hypothesis) float64 { return c.rescale(&h.terms[i].size, c.termPrior()) })
		c.try(func(h *hypothesis) float64 {
			c.reshape(&h.terms[i])
			return 0
		})
		if c.mayJump(c.current.terms[i].knob) {
			for range 2 {
				c.try(func(h *hypothesis) float64 { return c.moveJump(&h.terms[i]) })
			}
		}
	}
	c.try(func(h *hypothesis) float64 { return c.rescale(&h.interaction, c.sizePrior(0.3, 1)) })
	for range 2 {
		c.try(func(h *hypothesis) float64 { return c.rescale(&h.noise, c.noisePrior()) })
	}
	if c.severalNodes {
		c.try(func(h *hypothesis) float64 { return c.rescale(&h.nodes, c.sizePrior(0.5, 1.5)) })
	}
	if c.earlierSpread > 0 {
		c.moveKinship()
	}
	c.drawOutliers()
}

// toggle proposes to add knob j to the model, or to remove it.
func (c *chain) toggle(j int) {
	c.try(func(h *hypothesis) float64 {
		if i := slices.IndexFunc(h.terms, func(t term) bool { return t.knob == j }); i >= 0 {
			h.terms = slices.Delete(h.terms, i, i+1)
			return -c.inclusionOdds(len(h.terms))
		}
		h.terms = append(h.terms, c.newTerm(j))
		return c.inclusionOdds(len(h.terms) - 1)
	})
}

// rescale takes a random step in a number's logarithm, and returns the log of the prior odds.
func (c *chain) rescale(number *float64, prior distuv.Normal) float64 {
	from := math.Log(*number)
	to := from + 0.6*c.rng.NormFloat64()
	if to < prior.Mu-3*prior.Sigma {
		return math.Inf(-1) // Runs without noise would drive it to zero.
	}
	*number = math.Exp(to)
	return prior.LogProb(to) - prior.LogProb(from)
}

// try keeps a change with the Metropolis probability. The change returns the log of its prior odds.
func (c *chain) try(change func(*hypothesis) float64) {
	h := c.current.clone()
	odds := change(&h)
	c.proposed.condition(h, c.samples)
	if math.Log(c.rng.Float64()) < odds+c.proposed.logLikelihood-c.current.logLikelihood {
		c.current, c.proposed = c.proposed, c.current
	}
}

// drawOutliers draws for each sample whether it is an outlier.
func (c *chain) drawOutliers() {
	p := c.current
	mean, spread := p.outlierShift()
	for i := range c.samples {
		residual, variance := p.leaveOut(i)
		odds := outlierRate / (1 - outlierRate) *
			math.Exp(logDensity(residual+mean, variance+spread)-logDensity(residual, variance))
		outlier := c.rng.Float64() > 1/(1+odds)
		if outlier != p.outlier[i] {
			p.outlier[i] = outlier
			p.condition(p.hypothesis, c.samples)
		}
	}
}

func logDensity(x, variance float64) float64 {
	return distuv.Normal{Sigma: math.Sqrt(variance)}.LogProb(x)
}
