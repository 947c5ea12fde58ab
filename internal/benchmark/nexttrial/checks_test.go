package nexttrial

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// rates sets each trial's value by the number of its build. A value of 0 is a build that does not run.
func rates(rateOf func(build int) float64) func(*v1alpha1.Trial) {
	return func(trial *v1alpha1.Trial) {
		rate := rateOf(lo.Must(strconv.Atoi(trial.Spec.Build)))
		trial.Status.Metrics = []v1alpha1.Metric{{Name: "rate", Value: rate, Better: v1alpha1.Higher, Resolution: new(0.0)}}
		if rate == 0 {
			trial.Status.Metrics = nil
			trial.Status.Outcome, trial.Status.Reason, trial.Status.Message = v1alpha1.OutcomeFailed, v1alpha1.ReasonWorkloadFailed, "no such image"
		}
	}
}

// noisy has a noise of 0.3 %.
func noisy(rateOf func(build int) float64) func(*v1alpha1.Trial) {
	noise, runs := normalNoise(1, 0.003), 0
	return rates(func(build int) float64 {
		runs++
		return rateOf(build) * noise(runs, 0)
	})
}

func slowFrom(first int, ratio float64) func(int) float64 {
	return func(build int) float64 { return lo.Ternary(build >= first, ratio, 1) }
}

// replan does the planner's part after a change to the Benchmark: it plans again, and prunes.
func (w *simulation) replan(tb testing.TB, change func(*v1alpha1.Benchmark)) {
	tb.Helper()
	benchmark := *w.Plan.Benchmark
	change(&benchmark)
	p, err := plan.New(&benchmark, plan.Inputs{})
	if err != nil {
		tb.Fatal(err)
	}
	w.Plan = p
	kept := history.Kept(&benchmark)
	w.Trials = slices.DeleteFunc(w.Trials, func(trial *v1alpha1.Trial) bool { return !slices.Contains(kept, trial.Spec.Check.Build) })
}

// addBuild lists one build alone, as an edit of spec.builds may, and runs until the history has judged it.
func (w *simulation) addBuild(tb testing.TB, build int) Decision {
	tb.Helper()
	w.replan(tb, func(b *v1alpha1.Benchmark) { b.Spec.Builds = []string{strconv.Itoa(build)} })
	return w.run(tb)
}

func (w *simulation) addBuilds(tb testing.TB, first, last int) {
	tb.Helper()
	for build := first; build <= last; build++ {
		w.addBuild(tb, build)
	}
}

func (w *simulation) history() v1alpha1.HistoryStatus { return *w.Plan.Benchmark.Status.History }

func (w *simulation) wantSteps(t *testing.T, want string) {
	t.Helper()
	got := lo.Map(w.history().Steps, func(s v1alpha1.Step, _ int) string {
		return fmt.Sprintf("%s %s than %s%s%s", s.Build, s.Verdict, s.Previous, lo.Ternary(s.Creep, " by creep", ""), strings.Repeat("?", int(s.Untested)))
	})
	if strings.Join(got, ", ") != want {
		t.Errorf("the steps are %q, want %q", got, want)
	}
}

func (w *simulation) newestGate() results.GateStatus {
	status, _ := results.FromBenchmark(w.Plan.Benchmark, lo.FromSlicePtr(w.Trials)).WithDefaultLimit(0.03).Gate()
	return status
}

func TestAHistoryBlamesTheBuildThatDidItAndGatesTheNewest(t *testing.T) {
	w := newSimulation(t, "history: {keep: 3}\ngateLimit: 3%")
	w.setOutcome = noisy(func(build int) float64 { return lo.Ternary(build >= 4 && build < 7, 0.9, 1) })
	w.addBuild(t, 1)
	if w.newestGate() == results.GatePassed {
		t.Error("the first build passes, although it was compared with nothing")
	}
	for build := 2; build <= 9; build++ {
		w.addBuild(t, build)
		got, want := w.newestGate(), lo.Ternary(build == 4, results.GateWorse, results.GatePassed)
		if got != want {
			t.Errorf("the gate of build %d is %s, want %s", build, got, want)
		}
	}
	w.wantSteps(t, "4 worse than 3, 7 better than 6")

	before := len(w.names)
	w.replan(t, func(b *v1alpha1.Benchmark) { b.Spec.Builds = []string{"1", "2", "4", "9"} })
	w.run(t)
	if len(w.names) != before {
		t.Errorf("pruned builds got %d more trials", len(w.names)-before)
	}
}

func TestAStepThatFreshPairsDoNotShowIsNotAnnounced(t *testing.T) {
	w := newSimulation(t, "history: {}")
	steady := noisy(slowFrom(0, 1))
	w.setOutcome = func(trial *v1alpha1.Trial) {
		steady(trial)
		if check := trial.Spec.Check; check.Stage == v1alpha1.StageScreen && check.Build == "3" && trial.Spec.Build == "3" {
			trial.Status.Metrics[0].Value *= 0.8
		}
	}
	w.addBuilds(t, 1, 4)
	w.wantSteps(t, "")
	if !slices.ContainsFunc(w.Trials, func(trial *v1alpha1.Trial) bool { return trial.Spec.Check.Stage == v1alpha1.StageConfirm }) {
		t.Error("the suspected step was not measured again")
	}
}

func TestCreepIsAnnouncedAsCreep(t *testing.T) {
	w := newSimulation(t, "history: {}")
	w.setOutcome = noisy(func(build int) float64 { return 1 - 0.005*float64(build) })
	w.addBuilds(t, 1, 7)
	w.wantSteps(t, "6 worse than 1 by creep")
}

func TestBuildsThatDoNotRunInAHistory(t *testing.T) {
	w := newSimulation(t, "history: {}")
	broken := map[int]bool{3: true}
	w.setOutcome = noisy(func(build int) float64 { return lo.Ternary(broken[build], 0, slowFrom(3, 0.9)(build)) })
	w.addBuilds(t, 1, 2)
	if d := w.addBuild(t, 3); !strings.Contains(d.Failure, "no such image") || w.newestGate() == results.GatePassed {
		t.Errorf("a broken build ends with %q, and its gate is %s", d.Failure, w.newestGate())
	}
	w.addBuilds(t, 4, 5)
	w.wantSteps(t, "4 worse than 2?")

	broken[5] = true
	if d := w.addBuild(t, 6); d.Failure != "" || w.newestGate() != results.GatePassed {
		t.Errorf("a build whose reference has gone ends with %q, and its gate is %s", d.Failure, w.newestGate())
	}
	if newest := lo.LastOrEmpty(w.history().Builds); newest.Reference != "4" || !slices.Equal(newest.Gone, []string{"5"}) {
		t.Errorf("got %+v", newest)
	}

	broken[4], broken[6] = true, true
	w.addBuild(t, 7)
	if w.newestGate() == results.GatePassed {
		t.Error("a build passes, although no reference runs")
	}
	w.addBuild(t, 8)
	if w.newestGate() != results.GatePassed {
		t.Errorf("the history does not go on: %+v", w.history().Builds)
	}
}

func TestAHistoryStaysBoundedAndRunsNoOldBuildAgain(t *testing.T) {
	w := newSimulation(t, "history: {keep: 1}\nrepetitions: 1")
	w.setOutcome = rates(slowFrom(0, 1))
	w.addBuilds(t, 1, 50)
	storedAt50 := len(w.Trials)
	w.addBuilds(t, 51, 200)
	if len(w.Trials) > storedAt50 {
		t.Errorf("%d Trials are stored at build 200, and %d were at build 50", len(w.Trials), storedAt50)
	}
	w.addBuilds(t, 201, history.MaxBuilds+5)
	before := len(w.names)
	w.addBuild(t, 2)
	size := len(lo.Must(json.Marshal(w.history())))
	if len(w.names) != before || len(w.history().Builds) != history.MaxBuilds || len(w.Trials) > 4 || size > 64<<10 {
		t.Errorf("%d new trials, %d summaries in %d bytes, %d Trials", len(w.names)-before, len(w.history().Builds), size, len(w.Trials))
	}
}

func TestAHistoryPassesOnlyWhatItHasCompared(t *testing.T) {
	w := newSimulation(t, "history: {}\nmetrics: [{name: rate, min: '1'}]")
	w.setOutcome = noisy(slowFrom(0, 1))
	w.addBuild(t, 1)
	if w.newestGate() == results.GatePassed {
		t.Error("a minimum passes a build that was compared with nothing")
	}
	w.addBuild(t, 2)
	w.replan(t, func(b *v1alpha1.Benchmark) { b.Spec.Builds = []string{"3"} })
	if w.newestGate() == results.GatePassed {
		t.Error("a build that has not run passes on the runs of the one before")
	}
}

func TestASetupThatNeedsAGoneReference(t *testing.T) {
	w := newSimulation(t, "history: {}")
	w.replan(t, func(b *v1alpha1.Benchmark) { b.Spec.Workload.Setup = "a: c" })
	var broken []int
	w.setOutcome = noisy(func(build int) float64 { return lo.Ternary(slices.Contains(broken, build), 0, slowFrom(3, 0.5)(build)) })
	w.addBuilds(t, 1, 2)
	broken = []int{1, 2, 3}
	w.addBuild(t, 3)
	if w.newestGate() == results.GatePassed {
		t.Error("a build whose setups all failed passes")
	}
	broken = []int{2}
	w.addBuild(t, 4)
	w.wantSteps(t, "4 worse than 1??")
}

// inScenario gives one scenario of the parameter size rates of its own.
func inScenario(size string, rateOf func(int) float64) func(*v1alpha1.Trial) {
	own, others := noisy(rateOf), noisy(slowFrom(0, 1))
	return func(trial *v1alpha1.Trial) { lo.Ternary(trial.Spec.Scenario == "size="+size, own, others)(trial) }
}

func TestAReferenceThatLacksAScenario(t *testing.T) {
	w := newSimulation(t, "history: {}\nmatrix: {size: [s, l]}")
	w.setOutcome = inScenario("l", func(build int) float64 { return lo.Ternary(build == 2, 0, slowFrom(3, 0.7)(build)) })
	w.addBuilds(t, 1, 3)
	if got := w.newestGate(); got != results.GateWorse {
		t.Errorf("the gate is %s, so it is not that of the pairs with the reference that runs", got)
	}
	w.addBuild(t, 4)
	w.wantSteps(t, "3 worse than 1?")

	w = newSimulation(t, "history: {}\nbuilds: ['1']\nmatrix: {size: [s, l]}\nexclude: [{build: '1', size: l}]")
	w.setOutcome = inScenario("l", slowFrom(2, 0))
	w.addBuild(t, 1)
	d := w.addBuild(t, 2)
	if d.Failure == "" || w.newestGate() == results.GatePassed {
		t.Errorf("a build that fails where its reference is excluded ends with %q", d.Failure)
	}
}

func TestAHistoryStopsEarlyOnlyAfterSeveralBrokenBuilds(t *testing.T) {
	for firstGood, want := range map[int]int{2: 6, 6: 3} {
		w := newSimulation(t, "history: {}\nbuilds: ['1', '2', '3', '4', '5', '6']")
		w.setOutcome = noisy(func(build int) float64 { return lo.Ternary(build < firstGood, 0.0, 1) })
		w.run(t)
		if got := len(w.history().Builds); got != want {
			t.Errorf("with %d as the first good build, %d are judged", firstGood, got)
		}
	}
}

func TestBisectSkipsAnExcludedBuild(t *testing.T) {
	got := bisection(t, 8, "bisect: {}\nexclude: [{build: '3'}, {build: '4'}]", noisy(slowFrom(6, 0.9))).Bisect
	if got.Culprit != "6" {
		t.Errorf("got %+v", got)
	}
}

// bisection searches builds 0 to count-1.
func bisection(tb testing.TB, count int, spec string, setOutcome func(*v1alpha1.Trial)) Decision {
	tb.Helper()
	builds := lo.Must(json.Marshal(lo.Times(count, strconv.Itoa)))
	w := newSimulation(tb, fmt.Sprintf("builds: %s\n%s", builds, spec))
	w.FreeGroups = 1
	w.setOutcome = setOutcome
	return w.run(tb)
}

func TestBisectFindsEachCulprit(t *testing.T) {
	for _, count := range []int{2, 3, 16} {
		for culprit := 1; culprit < count; culprit++ {
			got := bisection(t, count, "bisect: {}", noisy(slowFrom(culprit, 0.9))).Bisect
			if got.Culprit != strconv.Itoa(culprit) || got.Previous != strconv.Itoa(culprit-1) || got.Runs > 40 || *got.Change.High >= 1 {
				t.Errorf("%d of %d: got %+v", culprit, count, got)
			}
		}
	}
}

func TestBisectRecoversFromAMisleadingRun(t *testing.T) {
	for misleading := int32(2); misleading <= 5; misleading++ {
		truthful, lying := noisy(slowFrom(11, 0.9)), noisy(func(build int) float64 { return lo.Ternary(build > 0 && build < 11, 0.9, 1) })
		got := bisection(t, 32, "bisect: {}", func(trial *v1alpha1.Trial) {
			lo.Ternary(trial.Spec.Check.Number == misleading, lying, truthful)(trial)
		}).Bisect
		if got.Culprit != "11" {
			t.Errorf("with a wrong check %d: got %+v", misleading, got)
		}
	}
}

func TestBisectWithoutOneCulprit(t *testing.T) {
	except := func(broken ...int) func(int) float64 {
		return func(build int) float64 { return lo.Ternary(slices.Contains(broken, build), 0, slowFrom(9, 0.9)(build)) }
	}
	for name, c := range map[string]struct {
		spec              string
		rateOf            func(int) float64
		culprit, suspects string
		says              string
	}{
		"equal ends":             {rateOf: slowFrom(0, 1), says: "15 is not worse than 0"},
		"a gain":                 {rateOf: slowFrom(9, 1.1), says: "15 is better than 0"},
		"hidden":                 {rateOf: except(8, 9), suspects: "8 9 10", says: "2 builds between them did not run"},
		"broken elsewhere":       {rateOf: except(0, 7), culprit: "9", suspects: "9", says: "9 is worse than 8"},
		"a broken bad end":       {rateOf: except(15), culprit: "9", suspects: "9", says: "9 is worse than 8"},
		"nothing runs":           {rateOf: slowFrom(0, 0), says: "neither 0 nor 15 runs: no such image"},
		"a slope has no culprit": {rateOf: func(build int) float64 { return 1 - 0.005*float64(build) }, suspects: "any", says: "budget of 200 runs"},
		"a small budget":         {spec: "budget: 14", rateOf: except(), suspects: "any", says: "budget of 14 runs"},
	} {
		d := bisection(t, 16, "bisect: {"+c.spec+"}", noisy(c.rateOf))
		got := d.Bisect
		hasSuspects := strings.Join(got.Suspects, " ") == c.suspects || (c.suspects == "any" && len(got.Suspects) > 0)
		if got.Culprit != c.culprit || !hasSuspects || !strings.Contains(got.Message+d.Failure, c.says) || got.Runs > 200 {
			t.Errorf("%s: got %+v, and the failure %q", name, got, d.Failure)
		}
	}
}
