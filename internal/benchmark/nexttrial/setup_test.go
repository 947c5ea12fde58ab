package nexttrial

import (
	"strings"
	"testing"
	"time"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newSetupSimulation(t *testing.T, spec string) *simulation {
	t.Helper()
	w := newSimulation(t, "builds: [a, b]\nparallelism: 1\n"+spec)
	w.Plan.Benchmark.Spec.Workload.Setup = "a: b"
	var err error
	if w.Plan, err = plan.New(w.Plan.Benchmark, plan.Inputs{}); err != nil {
		t.Fatal(err)
	}
	return w
}

// initials has the first letter of each trial's purpose.
func (w *simulation) initials() string {
	var letters string
	for _, trial := range w.Trials {
		letters += string(trial.Spec.Purpose[0])
	}
	return letters
}

func TestSetupRunsOnceUnderEachHold(t *testing.T) {
	w := newSetupSimulation(t, "repetitions: 2\nwarmups: 1")
	if expected := Next(w.Input).Counts.Expected; expected != 8 {
		t.Errorf("%d trials are expected", expected)
	}
	w.setOutcome = func(trial *v1alpha1.Trial) {
		if len(w.Trials) == 6 {
			trial.Status.Outcome = v1alpha1.OutcomeDisturbed
			trial.Status.Reason = v1alpha1.ReasonNodeLost
		}
	}
	if d := w.run(t); d.Failure != "" || w.initials() != "SWMM"+"SWM"+"SWMM" {
		t.Errorf("ran %s: %s", w.initials(), d.Failure)
	}
	for _, trial := range w.Trials {
		if !isSetup(trial) && trial.Spec.SetupHold != trial.Status.Hold.ID {
			t.Errorf("a trial under hold %s expects a setup under %q", trial.Status.Hold.ID, trial.Spec.SetupHold)
		}
	}
}

func TestNothingIsMeasuredWithoutItsSetup(t *testing.T) {
	w := newSetupSimulation(t, "repetitions: 1\nretries: 1")
	w.setOutcome = func(trial *v1alpha1.Trial) {
		trial.Status.Outcome = v1alpha1.OutcomeFailed
		trial.Status.Message = "no disk"
	}
	if d := w.run(t); !strings.Contains(d.Failure, "no disk") || w.initials() != "SS" {
		t.Errorf("ran %s: %s", w.initials(), d.Failure)
	}
}

func TestSetupsThatUseUpTheirHoldsEnd(t *testing.T) {
	w := newSetupSimulation(t, "repetitions: 1")
	w.maxHold = time.Minute
	if d := w.run(t); !strings.Contains(d.Failure, "no setup left time") || strings.Contains(w.initials(), "M") {
		t.Errorf("ran %s: %s", w.initials(), d.Failure)
	}
}

func TestASetupThatSucceedsDoesNotKeepAFailingBenchmarkGoing(t *testing.T) {
	w := newSetupSimulation(t, "repetitions: 9")
	w.setOutcome = func(trial *v1alpha1.Trial) {
		if !isSetup(trial) {
			trial.Status.Outcome = v1alpha1.OutcomeFailed
		}
	}
	if d := w.run(t); d.Reason != v1alpha1.ReasonStoppedEarly {
		t.Errorf("ran %s: %s", w.initials(), d.Failure)
	}
}
