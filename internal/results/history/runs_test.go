package history_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// sheet is a CSV of builds b1, b2 and so on, with 1 % noise. Each block is on a machine of another speed.
func sheet(seed uint64, builds, blocks int, rateOf func(build int) float64) string {
	random := rand.New(rand.NewPCG(seed, 1))
	text := "variant,block,value\n"
	for build := 1; build <= builds; build++ {
		for block := range blocks {
			value := (100 + 10*float64(block)) * rateOf(build) * math.Exp(0.01*random.NormFloat64())
			text += fmt.Sprintf("b%d,%d,%.4f\n", build, block, value)
		}
	}
	return text
}

func timelineOf(tb testing.TB, text string) (history.Timeline, error) {
	tb.Helper()
	doc, err := format.Read(strings.NewReader(text), "runs.csv", parse.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return history.TimelineOf(doc)
}

func stepsIn(tb testing.TB, text string) string {
	tb.Helper()
	timeline, err := timelineOf(tb, text)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Join(lo.Map(timeline.Steps, func(s v1alpha1.Step, _ int) string {
		return lo.Ternary(s.Creep, "creep", s.Build) + " " + s.Verdict
	}), ", ")
}

func slowBetween(first, last int) func(int) float64 {
	return func(build int) float64 { return lo.Ternary(build >= first && build <= last, 0.94, 1) }
}

func percentWith(tb testing.TB, want string, experiments, builds int, rateOf func(int) float64) float64 {
	right := lo.CountBy(lo.Range(experiments), func(seed int) bool { return stepsIn(tb, sheet(uint64(seed), builds, 5, rateOf)) == want })
	return 100 * float64(right) / float64(experiments)
}

func TestStepsInACSV(t *testing.T) {
	for name, c := range map[string]struct {
		builds int
		rateOf func(int) float64
		want   string
	}{
		"a loss and its recovery": {30, slowBetween(13, 22), "b13 worse, b23 better"},
		"no change":               {30, slowBetween(0, 0), ""},
		"one bad build":           {30, slowBetween(7, 7), "b7 worse, b8 better"},
		"the second build":        {30, slowBetween(2, 30), "b2 worse"},
		"the newest build":        {30, slowBetween(30, 30), "b30 worse"},
		"few builds":              {4, slowBetween(3, 4), "b3 worse"},
	} {
		if got := percentWith(t, c.want, 50, c.builds, c.rateOf); got < 90 {
			t.Errorf("%s: %v %% give %q, and seed 0 gives %q", name, got, c.want, stepsIn(t, sheet(0, c.builds, 5, c.rateOf)))
		}
	}
}

func TestASlopeInACSVIsNotBlamedOnABuild(t *testing.T) {
	blamed := 0
	for seed := range uint64(50) {
		got := stepsIn(t, sheet(seed, 30, 5, func(build int) float64 { return 1 - 0.003*float64(build) }))
		if !strings.Contains(got, "creep worse") {
			t.Errorf("seed %d gives %q", seed, got)
		}
		if strings.Contains(got, "b") {
			blamed++
		}
	}
	if blamed > 5 {
		t.Errorf("%d of 50 slopes are put on one build", blamed)
	}
}

func TestTooFewRunsGiveNoAnswer(t *testing.T) {
	for _, text := range []string{sheet(1, 3, 1, slowBetween(2, 3)), sheet(1, 1, 5, slowBetween(0, 0))} {
		if timeline, err := timelineOf(t, text); err == nil {
			t.Errorf("%s gives %s", text, timeline.Headline())
		}
	}
}

func TestLevelsMoveOnlyAtSteps(t *testing.T) {
	var timeline history.Timeline
	change := func(ratio float64) v1alpha1.Change { return v1alpha1.Change{Metric: "rate", Ratio: &ratio} }
	for i := range 6 {
		timeline.Builds = append(timeline.Builds, v1alpha1.BuildSummary{
			Build: v1alpha1.Build{Name: fmt.Sprint(i)}, Reference: fmt.Sprint(i - 1), Changes: []v1alpha1.Change{change(1.01)},
		})
	}
	timeline.Steps = []v1alpha1.Step{
		{Build: "2", Previous: "1", Change: change(0.5)}, {Build: "5", Previous: "3", Change: change(4), Creep: true},
	}
	got := lo.Map(timeline.Levels("rate"), func(l history.Level, _ int) float64 { return l.Level })
	if fmt.Sprint(got) != "[1 1 0.5 0.5 1 2]" {
		t.Errorf("got %v", got)
	}
}

func BenchmarkStepsInACSV(b *testing.B) {
	exact := percentWith(b, "b13 worse, b23 better", 1000, 30, slowBetween(13, 22))
	quiet := percentWith(b, "", 1000, 30, slowBetween(0, 0))
	b.ReportMetric(exact, "%exact")
	b.ReportMetric(100-quiet, "%false-without-change")
	if exact < 90 {
		b.Errorf("%v %% have exactly the two steps", exact)
	}
}

func TestExportedRunsKeepTheOrderOfTheBuilds(t *testing.T) {
	var trials []v1alpha1.Trial
	for _, index := range []int32{2, 0, 3, 1} {
		build := fmt.Sprint("v", index)
		ofBuild := resultstest.Trials("build="+build, "build=v0", resultstest.Scaled(lo.Ternary(index < 2, 1, 0.8), 0.001)...)
		trials = append(trials, resultstest.With(ofBuild, func(trial *v1alpha1.Trial) {
			trial.Spec.Build, trial.Spec.Index = build, index
			trial.Status.StartTime.Time = trial.Status.StartTime.Add(time.Duration(len(trials)) * time.Second)
		})...)
	}
	var exported strings.Builder
	if err := format.Write(&exported, "csv", results.FromTrials("tcp", trials), format.Options{}); err != nil {
		t.Fatal(err)
	}
	if got := stepsIn(t, exported.String()); got != "v2 worse" {
		t.Errorf("got %q", got)
	}
}

func TestANoisyBuildIsNoStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rateOf := func(build int) float64 { return lo.Ternary(build == 12, math.Exp(0.05*random.NormFloat64()), 1) }
	if got := percentWith(t, "", 100, 12, rateOf); got < 93 {
		t.Errorf("only %v %% have no step", got)
	}
}

func TestOneWildRunHidesNoStep(t *testing.T) {
	runs := 0
	rateOf := func(build int) float64 {
		runs++
		return lo.Ternary(runs == 8, 0.1, lo.Ternary(build < 9, 1, 0.8))
	}
	if got := stepsIn(t, sheet(1, 12, 3, rateOf)); got != "b9 worse" {
		t.Errorf("got %q", got)
	}
}

func TestWhatAHistoryCannotJudgeIsSaid(t *testing.T) {
	steady := sheet(1, 9, 3, slowBetween(0, 0))
	for want, text := range map[string]string{
		"too noisy to show a step: b10":    sheet(1, 10, 1, func(build int) float64 { return lo.Ternary(build < 10, 1, 0.5) }),
		"for lack of values: b10":          steady + "b10,0,\nb10,1,\n",
		"b9 is taken to be older than b0":  steady + "b0,0,100\n",
		"names them: cost":                 "build,metric,value\n" + strings.Repeat("a,rate,1.1\na,cost,2\nb,rate,1.2\nb,cost,2\n", 6),
		"c first appears before b, but af": "build,scenario,value\na,s,1\nc,s,1\na,l,1\nb,l,1\nc,l,1\n",
	} {
		timeline, err := timelineOf(t, text)
		if got := fmt.Sprint(timeline.Notes, err); !strings.Contains(got, want) {
			t.Errorf("%q is missing from %s", want, got)
		}
	}
}
