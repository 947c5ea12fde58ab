package stopping

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/perf/benchmath"

	"github.com/quietbench/quietbench/internal/results/stats"
)

// cluster simulates the throughput of runs on five unequal, drifting nodes.
type cluster struct {
	variants int
	// sigma is the spread of a run's log noise.
	sigma float64
	// gain is how much faster the first contender truly is.
	gain float64
	// A share of the runs is slower by between least and most.
	share, least, most float64
}

var (
	nodeSpeeds  = []float64{0.95, 0.975, 1, 1.025, 1.05}
	defaultRule = Rule{Min: 5, Max: 20, Precision: 0.02}
)

func (c cluster) run(rng *rand.Rand, variant, block, node int) float64 {
	const shape, drift = 0.5, 0.005
	mean := math.Exp(shape * shape / 2)
	noise := (math.Exp(shape*rng.NormFloat64()) - mean) / (mean * math.Sqrt(math.Expm1(shape*shape)))
	value := nodeSpeeds[node] * (1 + drift*float64(block)) * math.Exp(-c.sigma*noise)
	if rng.Float64() < c.share {
		value *= 1 - c.least - rng.Float64()*(c.most-c.least)
	}
	if variant == 1 {
		value *= 1 + c.gain
	}
	return value
}

// claims reports whether an experiment found the gain or, if there is none,
// claimed any difference.
func (c cluster) claims(judge func(variant int) (differs, higher bool)) bool {
	if c.gain > 0 {
		differs, higher := judge(1)
		return differs && higher
	}
	for variant := 1; variant < c.variants; variant++ {
		if differs, _ := judge(variant); differs {
			return true
		}
	}
	return false
}

// ours runs one experiment as the planner does: a block at a time, until the rule has settled every comparison.
func (c cluster) ours(rng *rand.Rand) (claimed bool, blocks int) {
	pairs := make([][]stats.Pair, c.variants)
	ratios := make([]stats.Ratio, c.variants)
	for settled := false; !settled; blocks++ {
		node := rng.IntN(len(nodeSpeeds))
		baseline := c.run(rng, 0, blocks, node)
		settled = true
		for variant := 1; variant < c.variants; variant++ {
			pairs[variant] = append(pairs[variant], stats.Pair{Baseline: baseline, Value: c.run(rng, variant, blocks, node)})
			ratios[variant] = stats.Paired(pairs[variant], c.variants-1)
			settled = settled && defaultRule.moreForPrecision(ratios[variant], 1) == 0
		}
	}
	claimed = c.claims(func(variant int) (bool, bool) { return ratios[variant].Differs(), ratios[variant].Estimate > 1 })
	return claimed, blocks
}

// usual puts each run on a random node and tests at 5 % with no correction.
func (c cluster) usual(rng *rand.Rand, runs int, test benchmath.Assumption) bool {
	sample := func(variant int) *benchmath.Sample {
		values := make([]float64, runs)
		for i := range values {
			values[i] = c.run(rng, variant, i, rng.IntN(len(nodeSpeeds)))
		}
		return benchmath.NewSample(values, &benchmath.DefaultThresholds)
	}
	baseline := sample(0)
	return c.claims(func(variant int) (bool, bool) {
		other := sample(variant)
		higher := stats.Median(other.Values).Median > stats.Median(baseline.Values).Median
		return test.Compare(baseline, other).P < 0.05, higher
	})
}

// simulate checks the promised rates, and returns the percentage of claims
// and each experiment's number of blocks.
func (c cluster) simulate(tb testing.TB, experiments int) (percent, meanBlocks float64, lengths []int) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range experiments {
		claimed, length := c.ours(rng)
		if claimed {
			percent += 100 / float64(experiments)
		}
		meanBlocks += float64(length) / float64(experiments)
		lengths = append(lengths, length)
	}
	if c.gain == 0 && percent > 5 {
		tb.Errorf("%v: %.1f %% of experiments claim a false difference, want at most 5", c, percent)
	}
	if c.gain > 0 && percent < 95 {
		tb.Errorf("%v: %.1f %% of experiments find the gain, want at least 95", c, percent)
	}
	if limit := map[int]float64{2: 8, 10: 17}[c.variants]; c.gain > 0 && c.share < 0.05 && meanBlocks > limit {
		tb.Errorf("%v: %.1f blocks on average, want at most %v", c, meanBlocks, limit)
	}
	return percent, meanBlocks, lengths
}

func (c cluster) String() string {
	return fmt.Sprintf("variants=%d/sigma=%g%%/slow=%g%%/gain=%g%%", c.variants, 100*c.sigma, 100*c.share, 100*c.gain)
}

func clusters(variants int) []cluster {
	var all []cluster
	for _, c := range []cluster{{share: 0.01, least: 0.03, most: 0.06}, {share: 0.05, least: 0.1, most: 0.3}} {
		c.variants = variants
		for _, c.sigma = range []float64{0.01, 0.02, 0.03} {
			all = append(all, c)
		}
		c.sigma, c.gain = 0.01, 0.03
		all = append(all, c)
	}
	return all
}

func TestStoppingRuleKeepsItsRates(t *testing.T) {
	for _, c := range clusters(2) {
		c.simulate(t, 2000)
	}
}

// BenchmarkStoppingRule reports how often a difference is claimed. Welch's test
// and benchstat's get as many runs as ours took, in a tenth of the experiments
// because the exact U test is slow.
func BenchmarkStoppingRule(b *testing.B) {
	const experiments = 20000
	for _, c := range slices.Concat(clusters(2), clusters(10)) {
		b.Run(c.String(), func(b *testing.B) {
			for b.Loop() {
				percent, blocks, lengths := c.simulate(b, experiments)
				b.ReportMetric(percent, "ours-%")
				b.ReportMetric(blocks, "blocks")
				b.ReportMetric(c.usualPercent(lengths[:experiments/10], benchmath.AssumeNormal), "welch-%")
				b.ReportMetric(c.usualPercent(lengths[:experiments/10], benchmath.AssumeNothing), "benchstat-%")
			}
		})
	}
}

func (c cluster) usualPercent(lengths []int, test benchmath.Assumption) (percent float64) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, runs := range lengths {
		if c.usual(rng, runs, test) {
			percent += 100 / float64(len(lengths))
		}
	}
	return percent
}
