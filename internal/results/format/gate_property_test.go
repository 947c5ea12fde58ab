package format

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// suiteMetric has two ways to write its unit. The second is a thousand times the first.
type suiteMetric struct {
	name  string
	units [2]string
	// isTime is set if lower is better. Nothing but the unit tells quietbench so.
	isTime bool
}

var suiteMetrics = []suiteMetric{
	{"throughput", [2]string{"kB/s", "MB/s"}, false},
	{"p99", [2]string{"us", "ms"}, true},
	{"cost", [2]string{"ns/op", "us/op"}, true},
}

// cell is one result of one variant.
type cell struct {
	scenario, variant, metric, benchmark int
}

// randomSuite is an experiment in which all variants are alike, but for one planted regression.
type randomSuite struct {
	*rand.Rand
	size            cell
	blocks, repeats int
	digits          int
	noise           float64
	planted         cell
	loss            float64
}

func newRandomSuite(seed uint64) *randomSuite {
	r := rand.New(rand.NewPCG(seed, 0))
	size := cell{scenario: 1 + r.IntN(2), variant: 2 + r.IntN(2), metric: 1 + r.IntN(3), benchmark: 1 + r.IntN(6)}
	return &randomSuite{
		Rand: r, size: size, blocks: 2 + r.IntN(8), repeats: 1 + r.IntN(3), digits: 1 + r.IntN(5), noise: 0.03 * r.Float64(),
		planted: cell{r.IntN(size.scenario), 1 + r.IntN(size.variant-1), r.IntN(size.metric), r.IntN(size.benchmark)},
		loss:    0.2 + 0.5*r.Float64()*r.Float64(),
	}
}

// measure returns a value as a tool would print it.
func (s *randomSuite) measure(c cell) (value, unit string) {
	metric := suiteMetrics[c.metric]
	exact := 3700 * float64(1+c.benchmark+c.scenario) * math.Exp(s.noise*s.NormFloat64())
	if c == s.planted && metric.isTime {
		exact *= 1 + s.loss
	} else if c == s.planted {
		exact *= 1 - s.loss
	}
	scale := s.IntN(2)
	return strconv.FormatFloat(exact/math.Pow(1000, float64(scale)), 'e', s.digits-1, 64), metric.units[scale]
}

// cellsOf lists the results of one run.
func (s *randomSuite) cellsOf(scenario, variant int) []cell {
	var cells []cell
	for metric := range s.size.metric {
		for benchmark := range s.size.benchmark {
			cells = append(cells, cell{scenario, variant, metric, benchmark})
		}
	}
	return cells
}

// trials has each variant's Trials, whose logs repeat each benchmark.
func (s *randomSuite) trials(variants ...int) []v1alpha1.Trial {
	var all []v1alpha1.Trial
	for scenario := range s.size.scenario {
		name := func(variant int) string { return fmt.Sprintf("build=%d,n=%d", variant, scenario) }
		for _, variant := range variants {
			trials := resultstest.Trials(name(variant), name(variants[0]), make([]float64, s.blocks)...)
			all = append(all, resultstest.With(trials, func(t *v1alpha1.Trial) {
				t.Spec.Scenario = fmt.Sprint("n=", scenario)
				t.Status.Metrics = s.log(scenario, variant)
			})...)
		}
	}
	return all
}

func (s *randomSuite) log(scenario, variant int) []v1alpha1.Metric {
	var metrics []v1alpha1.Metric
	for repeat := range s.repeats {
		for _, c := range s.cellsOf(scenario, variant) {
			value, unit := s.measure(c)
			metric := parse.ReadMetric(suiteMetrics[c.metric].name, value, unit)
			metric.Labels = map[string]string{"benchmark": fmt.Sprint("B", c.benchmark), "run": fmt.Sprint(repeat + 1)}
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

// usersCSV has the rows of the variants in any order, after a first one of the baseline.
func (s *randomSuite) usersCSV() string {
	var lines []string
	// Some files number the blocks through all benchmarks, so that each run has only one.
	blockStep := s.blocks * s.IntN(2)
	for scenario := range s.size.scenario {
		for variant := range s.size.variant {
			for block := range s.blocks {
				for _, c := range s.cellsOf(scenario, variant) {
					value, unit := s.measure(c)
					lines = append(lines, fmt.Sprintf("n=%d,v%d,%d,B%d,%s,%s,%s",
						scenario, variant, block+blockStep*c.benchmark, c.benchmark, suiteMetrics[c.metric].name, value, unit))
				}
			}
		}
	}
	rest := lines[1:]
	s.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	// The baseline of each scenario is the variant that comes first in the file.
	return "scenario,variant,block,benchmark,metric,value,unit\n" + strings.Join(lines, "\n")
}

// gated takes the suite through one of the ways to a gate. Each metric has a limit of up to 10%.
func (s *randomSuite) gated(t *testing.T) *results.Document {
	view := results.View{FailIfWorse: new(0.1 * s.Float64())}
	for _, i := range s.Perm(s.size.metric) {
		metric := named(suiteMetrics[i].name)
		metric.FailIfWorse = []string{"", "5%", "10%"}[s.IntN(3)]
		view.Metrics = append(view.Metrics, metric)
	}
	variants := lo.Range(s.size.variant)
	switch s.IntN(5) {
	case 0:
		return results.FromTrials("suite", s.trials(variants...), view.Metrics...).WithDefaultLimit(*view.FailIfWorse)
	case 1:
		saved := written(t, "json", results.FromTrials("suite", s.trials(variants...), view.Metrics...))
		return read(t, saved).WithDefaultLimit(*view.FailIfWorse)
	case 2:
		return apply(t, view, read(t, written(t, "csv", results.FromTrials("suite", s.trials(variants...)))))
	case 3:
		return apply(t, view, read(t, s.usersCSV()))
	}
	view.Earlier = read(t, written(t, "json", results.FromTrials("suite", s.trials(0))))
	return apply(t, view, results.FromTrials("suite", s.trials(variants[1:]...)))
}

func TestTheGateNeverPassesAPlantedRegression(t *testing.T) {
	const suites = 300
	passedWithout, namedWorse := 0, 0
	for seed := range uint64(suites) {
		suite := newRandomSuite(seed)
		status, reason := suite.gated(t).Gate()
		if status == results.GatePassed {
			t.Errorf("seed %d, with a loss of %.2f in %+v: %s", seed, suite.loss, suite.planted, reason)
		}
		if status == results.GateWorse {
			namedWorse++
		}

		suite = newRandomSuite(seed)
		suite.loss = 0
		if status, _ := suite.gated(t).Gate(); status == results.GatePassed {
			passedWithout++
		}
	}
	// A gate that never decides would pass the first check too.
	if passedWithout < suites/10 || namedWorse < suites/2 {
		t.Errorf("of %d suites, %d pass without the regression, and %d are worse with it", suites, passedWithout, namedWorse)
	}
}
