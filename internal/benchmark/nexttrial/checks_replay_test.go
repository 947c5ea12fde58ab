package nexttrial

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// replayed gives each run the next value of one machine, from a random start. After its last value comes its first.
func replayed(random *rand.Rand, machines [][]float64, rateOf func(build int) float64) func(*v1alpha1.Trial) {
	values := machines[random.IntN(len(machines))]
	position := random.IntN(len(values))
	return rates(func(build int) float64 {
		position++
		return rateOf(build) * values[position%len(values)]
	})
}

func BenchmarkBisectOnRealNoise(b *testing.B) {
	const builds, experiments = 64, 150
	allSeries := readAzureSeries(b, func(name string) bool { return name != "cpu-cache" })
	for _, ratio := range []float64{0.94, 1} {
		b.Run(fmt.Sprint("ratio=", ratio), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			var right, wrong, runs float64
			share := 1 / float64(experiments*len(allSeries))
			for _, machines := range slices.Repeat(allSeries, experiments) {
				culprit := 1 + random.IntN(builds-1)
				spec := fmt.Sprintf("bisect: {}\nseed: %d", random.Int32())
				got := bisection(b, builds, spec, replayed(random, machines, slowFrom(culprit, ratio))).Bisect
				runs += share * float64(got.Runs)
				if got.Culprit == strconv.Itoa(culprit) && ratio != 1 {
					right += 100 * share
				} else if got.Culprit != "" {
					wrong += 100 * share
				}
			}
			b.ReportMetric(right, "%right")
			b.ReportMetric(wrong, "%wrong")
			b.ReportMetric(runs, "runs")
			if holds := lo.Ternary(ratio == 1, wrong <= 2, right >= 96 && wrong <= 1.5 && runs <= 65); !holds || len(allSeries) != 7 {
				b.Errorf("%.1f %% right and %.1f %% wrong, in %.1f runs, on %d series", right, wrong, runs, len(allSeries))
			}
		})
	}
}

// replayHistories calls check with each of so many histories, whose builds are yet to be added.
func replayHistories(b *testing.B, count int, rateOf func(build int) float64, check func(*simulation)) {
	machines := readAzureSeries(b, func(name string) bool { return name == "pgbench-ro" })[0]
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		w := newSimulation(b, fmt.Sprintf("history: {}\nseed: %d", random.Int32()))
		w.FreeGroups = 1
		w.setOutcome = replayed(random, machines, rateOf)
		check(w)
	}
}

// BenchmarkHistoryWithoutChanges counts confirmations apart, since chance decides how many the kept builds needed.
func BenchmarkHistoryWithoutChanges(b *testing.B) {
	const histories, builds = 10, 200
	var steps, trials, statusSize float64
	regular, confirming := map[int]float64{}, map[int]float64{}
	replayHistories(b, histories, slowFrom(0, 1), func(w *simulation) {
		for build := 1; build <= builds; build++ {
			w.addBuild(b, build)
			confirmations := lo.CountBy(w.Trials, func(trial *v1alpha1.Trial) bool {
				return trial.Spec.Check.Stage == v1alpha1.StageConfirm || trial.Spec.Check.Stage == v1alpha1.StageConfirmCreep
			})
			confirming[build] += float64(confirmations)
			regular[build] += float64(len(w.Trials) - confirmations)
		}
		steps += 100 * float64(len(w.history().Steps)) / builds / histories
		trials += float64(len(w.names)) / builds / histories
		statusSize = float64(len(lo.Must(json.Marshal(w.history())))) / 1024
	})
	b.ReportMetric(steps, "false-steps/100-builds")
	b.ReportMetric(trials, "trials/build")
	b.ReportMetric(statusSize, "status-KiB")
	for _, build := range []int{50, 200} {
		b.ReportMetric(regular[build]/histories, fmt.Sprint("regular-Trials-at-", build))
		b.ReportMetric(confirming[build]/histories, fmt.Sprint("confirming-Trials-at-", build))
	}
	if steps > 1 || trials > 24 || regular[200] > regular[50] {
		b.Errorf("%.2f false steps in 100 builds, %.1f trials a build, and %v Trials after %v", steps, trials, regular[200], regular[50])
	}
}

// BenchmarkHistoryWithSteps loses 5 % at builds 10, 30, 50 and so on, and recovers ten builds later.
func BenchmarkHistoryWithSteps(b *testing.B) {
	const histories, builds, period = 15, 200, 10
	var right, others, trials float64
	replayHistories(b, histories, func(build int) float64 { return lo.Ternary(build/period%2 == 1, 0.95, 1) }, func(w *simulation) {
		w.addBuilds(b, 1, builds)
		for _, step := range w.history().Steps {
			build := lo.Must(strconv.Atoi(step.Build))
			if build%period == 0 && !step.Creep && (step.Verdict == "worse") == (build/period%2 == 1) {
				right += 100.0 * period / builds / histories
			} else {
				others += 100.0 / builds / histories
			}
		}
		trials += float64(len(w.names)) / builds / histories
	})
	b.ReportMetric(right, "%right")
	b.ReportMetric(others, "other-steps/100-builds")
	b.ReportMetric(trials, "trials/build")
	if right < 95 || others > 1 || trials > 24 {
		b.Errorf("%.1f %% right, %.2f other steps in 100 builds, %.1f trials a build", right, others, trials)
	}
}

// BenchmarkHistoryWithCreep loses 0.5 % in each of 200 builds. A loss is counted from the last announcement.
func BenchmarkHistoryWithCreep(b *testing.B) {
	const histories, builds, ratio = 10, 200, 0.995
	var losses []float64
	var trials float64
	replayHistories(b, histories, func(build int) float64 { return math.Pow(ratio, float64(build)) }, func(w *simulation) {
		w.addBuilds(b, 1, builds)
		last := 1
		for _, step := range w.history().Steps {
			build := lo.Must(strconv.Atoi(step.Build))
			if step.Verdict == "worse" {
				losses = append(losses, 100*(1-math.Pow(ratio, float64(build-last))))
				last = build
			}
		}
		losses = append(losses, 100*(1-math.Pow(ratio, float64(builds-last))))
		trials += float64(len(w.names)) / builds / histories
	})
	b.ReportMetric(lo.Mean(losses), "%mean-loss")
	b.ReportMetric(lo.Max(losses), "%most-loss")
	b.ReportMetric(trials, "trials/build")
	if lo.Max(losses) >= 6 || trials > 24 {
		b.Errorf("%d of %d losses reached 6 %%, at %.1f trials a build", lo.CountBy(losses, func(l float64) bool { return l >= 6 }), len(losses), trials)
	}
}
