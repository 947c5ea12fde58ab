package nexttrial

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// readAzureSeries returns each wanted file's values, by virtual machine and in the order of time.
func readAzureSeries(b *testing.B, isWanted func(name string) bool) [][][]float64 {
	// By default, the files lie beside the checkout.
	dir := cmp.Or(os.Getenv("QUIETBENCH_NOISE_DIR"), "../../../../shared/replay/noise")
	paths, _ := filepath.Glob(filepath.Join(dir, "azure-*.csv"))
	paths = lo.Filter(paths, func(path string, _ int) bool {
		return isWanted(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "azure-"), ".csv"))
	})
	if len(paths) == 0 {
		b.Skip("QUIETBENCH_NOISE_DIR has no azure-*.csv")
	}
	const value, startTime, machine = 0, 2, 3
	return lo.Map(paths, func(path string, _ int) [][]float64 {
		file := lo.Must(os.Open(path))
		defer file.Close()
		rows := lo.Must(csv.NewReader(file).ReadAll())[1:]
		slices.SortFunc(rows, func(x, y []string) int { return cmp.Compare(x[startTime], y[startTime]) })
		byMachine := lo.PartitionBy(rows, func(row []string) string { return row[machine] })
		return lo.Map(byMachine, func(rows [][]string, _ int) []float64 {
			return lo.Map(rows, func(row []string, _ int) float64 { return lo.Must(strconv.ParseFloat(row[value], 64)) })
		})
	})
}

// experiment runs a comparison of the builds old and new through Next. noise gives the value of a block's nth run.
func experiment(tb testing.TB, spec string, nodes int, effect float64, noise func(block, nth int) float64) *simulation {
	w := newSimulation(tb, "builds: [old, new]\n"+spec)
	w.FreeGroups = nodes
	w.setOutcome = func(trial *v1alpha1.Trial) {
		value := noise(int(trial.Spec.Block), int(trial.Spec.Sequence))
		if trial.Spec.Build == "new" {
			value *= 1 + effect
		}
		trial.Status.Metrics = []v1alpha1.Metric{{Name: "rate", Value: value, Better: v1alpha1.Higher, Resolution: new(0.0)}}
	}
	w.run(tb)
	return w
}

func (w *simulation) blockCount() float64 { return float64(len(w.Trials)) / 2 }

// roundCount holds while there are nodes for all blocks of a round. A trial takes a minute.
func (w *simulation) roundCount() float64 { return float64(w.Now.Unix()) / 120 }

// gateRates are means over experiments. The shares are in percent.
type gateRates struct{ blocks, failed, passed float64 }

func replayGate(b *testing.B, allSeries [][][]float64, spec string, effect float64, experiments int) gateRates {
	random := rand.New(rand.NewPCG(1, 2))
	var rates gateRates
	share := 1 / float64(experiments*len(allSeries))
	for _, machines := range slices.Repeat(allSeries, experiments) {
		values := machines[random.IntN(len(machines))]
		values = values[random.IntN(len(values)-40):]
		seeded := fmt.Sprintf("%s\nseed: %d", spec, random.Int32())
		w := experiment(b, seeded, 1, effect, func(block, nth int) float64 { return values[2*block+nth] })
		status, _ := results.New("", results.Records(w.Trials), nil).WithDefaultLimit(0.03).Gate()
		rates.blocks += share * w.blockCount()
		rates.failed += share * lo.Ternary(status == results.GateWorse, 100.0, 0)
		rates.passed += share * lo.Ternary(status == results.GatePassed, 100.0, 0)
	}
	return rates
}

// BenchmarkGateOnRealNoise has a gate at 3 % on one node. The baseline stops on the width of the interval alone.
func BenchmarkGateOnRealNoise(b *testing.B) {
	allSeries := readAzureSeries(b, func(string) bool { return true })
	for _, c := range []struct {
		effect  float64
		holds   func(gateRates) bool
		promise string
	}{
		{0, func(r gateRates) bool { return r.blocks <= 9 && r.failed <= 2.5 }, "at most 9 blocks, and 2.5 % failed"},
		{-0.03, func(r gateRates) bool { return r.passed <= 5 }, "at most 5 % passed"},
		{-0.06, func(r gateRates) bool { return r.blocks <= 7 && r.failed >= 88 }, "at most 7 blocks, and at least 88 % failed"},
		{-0.2, func(r gateRates) bool { return r.blocks <= 5 }, "at most 5 blocks"},
	} {
		b.Run(fmt.Sprintf("change=%g%%", 100*c.effect), func(b *testing.B) {
			ours := replayGate(b, allSeries, "gateLimit: 3%", c.effect, 1000)
			byWidth := replayGate(b, allSeries, "repetitions: {precision: 2%}", c.effect, 100)
			b.ReportMetric(ours.blocks, "blocks")
			b.ReportMetric(ours.failed, "%failed")
			b.ReportMetric(ours.passed, "%passed")
			b.ReportMetric(byWidth.blocks, "by-width-blocks")
			if !c.holds(ours) {
				b.Errorf("got %+v, want %s", ours, c.promise)
			}
		})
	}
}

// normalNoise gives each run of an experiment the same value, however its blocks are scheduled.
func normalNoise(seed uint64, sigma float64) func(block, nth int) float64 {
	return func(block, nth int) float64 {
		return 100 * math.Exp(sigma*rand.New(rand.NewPCG(seed, uint64(2*block+nth))).NormFloat64())
	}
}

// BenchmarkRoundsOnFreeNodes runs the same experiments on 50 nodes and, as the baseline, on one.
func BenchmarkRoundsOnFreeNodes(b *testing.B) {
	for name, spec := range map[string]string{"precision": "", "gate": "gateLimit: 3%"} {
		for _, sigma := range []float64{0.01, 0.02, 0.04} {
			b.Run(fmt.Sprintf("%s/sigma=%g%%", name, 100*sigma), func(b *testing.B) {
				var inParallel, inTurn float64
				var roundsOfLongest []float64
				for seed := range uint64(500) {
					many := experiment(b, spec, 50, 0, normalNoise(seed, sigma))
					one := experiment(b, spec, 1, 0, normalNoise(seed, sigma))
					inParallel += many.blockCount()
					inTurn += one.blockCount()
					if one.blockCount() == 20 {
						roundsOfLongest = append(roundsOfLongest, many.roundCount())
					}
				}
				b.ReportMetric(inParallel/inTurn, "blocks/one-node")
				b.ReportMetric(lo.Mean(roundsOfLongest), "rounds-for-20")
				b.ReportMetric(lo.Max(roundsOfLongest), "most-rounds-for-20")
				if inParallel/inTurn > 4.0/3 || lo.Mean(roundsOfLongest) > 3 {
					b.Errorf("%.2f times the blocks, and %.2f rounds", inParallel/inTurn, lo.Mean(roundsOfLongest))
				}
			})
		}
	}
}
