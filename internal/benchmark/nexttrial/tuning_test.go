package nexttrial

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// counter proposes 1, 2, 3 and so on up to last, and recommends best.
type counter struct {
	last int
	best v1alpha1.Settings
}

func (c counter) Propose(_ string, runs []*v1alpha1.Trial, pending []v1alpha1.Settings) (v1alpha1.Settings, bool) {
	n := len(runs) + len(pending) + 1
	return v1alpha1.Settings{"n": v1alpha1.Text(fmt.Sprint(n))}, n <= c.last
}

func (c counter) Recommend(string, []*v1alpha1.Trial) plan.Choice {
	return plan.Choice{Knobs: c.best, Effects: []v1alpha1.KnobEffect{{Knob: "n", Value: c.best["n"]}}}
}

var seven = v1alpha1.Settings{"n": "7"}

func newTuning(t *testing.T, budget, spec string, tuner counter) *simulation {
	t.Helper()
	w := newSimulation(t, fmt.Sprintf("tuning: {params: [{name: 'n', min: 0, max: 999, default: 0}], %s}\n%s", budget, spec))
	w.Tuner = tuner
	w.setOutcome = func(trial *v1alpha1.Trial) { trial.CreationTimestamp = metav1.NewTime(trial.Status.StartTime.Time) }
	return w
}

func (w *simulation) purposes() string {
	purposes := map[v1alpha1.Purpose]int{}
	for _, trial := range w.Trials {
		purposes[trial.Spec.Purpose]++
	}
	return fmt.Sprint(purposes)
}

func TestASearchEndsInPairedBlocks(t *testing.T) {
	for _, c := range []struct {
		budget, spec string
		tuner        counter
		want         string
	}{
		{"trials: 30", "", counter{99, seven}, "map[Confirm:5 Measure:5 Search:20]"},
		{"trials: 30", "builds: [a, b]", counter{99, seven}, "map[Confirm:10 Measure:10 Search:40]"},
		{"trials: 30", "profiles: [default, fixed]", counter{99, seven}, "map[Confirm:5 Measure:10 Search:20]"},
		{"trials: 30", "warmups: 1", counter{99, seven}, "map[Confirm:5 Measure:5 Search:20 Warmup:25]"},
		{"trials: 30", "", counter{9, seven}, "map[Confirm:5 Measure:5 Search:9]"},
		{"trials: 30", "", counter{99, nil}, "map[Measure:5 Search:20]"},
		{"duration: 1h", "parallelism: 1", counter{999, seven}, "map[Confirm:5 Measure:5 Search:50]"},
	} {
		w := newTuning(t, c.budget, c.spec, c.tuner)
		if d := w.run(t); w.purposes() != c.want || d.Failure != "" || int(d.Counts.Expected) != len(w.Trials) {
			t.Errorf("%+v: ran %s, and ended with %+v", c, w.purposes(), d)
		}
		for _, trial := range w.Trials {
			if trial.Spec.Purpose == v1alpha1.PurposeConfirm && (trial.Spec.Knobs["n"] != "7" || w.paired()[trial.Spec.Variant] != 5) {
				t.Errorf("%+v: confirms %v in %v", c, trial.Spec.Knobs, w.paired())
			}
		}
	}
}

func TestMorePairsTakeNoTimeFromTheSearch(t *testing.T) {
	w := newTuning(t, "duration: 1h, pairs: 30", "parallelism: 1", counter{999, seven})
	w.run(t)
	if w.purposes() != "map[Confirm:30 Measure:30 Search:50]" {
		t.Errorf("ran %s", w.purposes())
	}
}

func TestNoisyConfirmationsKeepToTheBudget(t *testing.T) {
	w := newTuning(t, "trials: 60", "", counter{99, seven})
	w.setOutcome = func(trial *v1alpha1.Trial) {
		trial.Status.Metrics[0].Value += float64(len(w.Trials) * len(w.Trials) % 17 * 10)
	}
	w.run(t)
	if w.purposes() != "map[Confirm:8 Measure:8 Search:44]" {
		t.Errorf("ran %s", w.purposes())
	}
}

func TestADisturbedProposalRunsAgainAndAFailedOneDoesNot(t *testing.T) {
	w := newTuning(t, "trials: 14", "", counter{99, nil})
	var tried []v1alpha1.Text
	w.setOutcome = func(trial *v1alpha1.Trial) {
		if trial.Spec.Purpose != v1alpha1.PurposeSearch {
			return
		}
		tried = append(tried, trial.Spec.Knobs["n"])
		if len(tried) == 2 {
			trial.Status.Outcome = v1alpha1.OutcomeDisturbed
		} else if len(tried) == 4 {
			trial.Status.Outcome = v1alpha1.OutcomeFailed
		}
	}
	w.run(t)
	if fmt.Sprint(tried) != "[1 2 2 3 4]" {
		t.Errorf("tried %v", tried)
	}
}

func TestALargerBudgetCarriesTheSearchOn(t *testing.T) {
	before := newTuning(t, "trials: 20", "", counter{99, seven})
	before.run(t)
	w := newTuning(t, "trials: 30", "", counter{99, v1alpha1.Settings{"n": "15"}})
	w.Now, w.Trials = before.Now.Add(time.Hour), slices.DeleteFunc(before.Trials, func(t *v1alpha1.Trial) bool { return !w.Plan.Current(t) })
	if w.purposes() != "map[Measure:5 Search:10]" {
		t.Fatalf("kept %s", w.purposes())
	}
	w.run(t)
	if w.purposes() != "map[Confirm:5 Measure:10 Search:20]" || w.paired()["profile=auto-tuned"] != 5 {
		t.Errorf("ran %s, with the pairs %v", w.purposes(), w.paired())
	}
}

func TestTheAdviceForMorePairsProvesTheSameCandidate(t *testing.T) {
	// The candidate gains 2 %, give or take 3 %.
	measure := func(trial *v1alpha1.Trial) {
		trial.CreationTimestamp = metav1.NewTime(trial.Status.StartTime.Time)
		trial.Status.Metrics[0].Value = 1000.01
		if trial.Spec.Purpose == v1alpha1.PurposeConfirm {
			trial.Status.Metrics[0].Value += []float64{20, 35, 5, 50, -10}[trial.Spec.Block%5]
		}
	}
	outcome := func(w *simulation) *results.Tuning {
		return results.New("b", results.Records(w.Trials), nil).Scenarios[0].Tuning
	}
	for _, budget := range []string{"trials: 14", "trials: 14, duration: 14m"} {
		before := newTuning(t, budget, "", counter{99, seven})
		before.setOutcome = measure
		before.run(t)
		_, pairs, advised := strings.Cut(outcome(before).Message, "set spec.tuning.pairs to ")
		if !advised || !outcome(before).Promising {
			t.Fatalf("%s: the outcome is %+v", budget, outcome(before).TuningOutcome)
		}

		w := newTuning(t, budget+", pairs: "+pairs, "", counter{99, v1alpha1.Settings{"n": "15"}})
		w.setOutcome = measure
		w.Now, w.Trials = before.Now.Add(time.Hour), slices.Clone(before.Trials)
		if !lo.EveryBy(w.Trials, w.Plan.Current) {
			t.Fatalf("%s: the edit supersedes trials", budget)
		}
		w.run(t)
		for _, trial := range w.Trials[len(before.Trials):] {
			isSame := trial.Spec.Knobs["n"] == "7" && trial.Spec.Candidate.Effects[0].Value == "7"
			if trial.Spec.Purpose != v1alpha1.PurposeMeasure && !isSame {
				t.Errorf("%s: then ran %+v", budget, trial.Spec)
			}
		}
		if after := outcome(w); !after.Improved || fmt.Sprint(after.Gain.Runs) != pairs {
			t.Errorf("%s: after asking for %s pairs, %s", budget, pairs, after.Message)
		}
	}
}
