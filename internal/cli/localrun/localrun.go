// Package localrun runs commands on this machine: the trials of `run --local`, and the proposals of `tune`.
// For trials it only takes the place of the cluster. What runs next, and what a log means, is decided as there.
package localrun

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/nexttrial"
	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Series is the trials of one Benchmark on this machine.
type Series struct {
	plan *plan.Plan
	// hold stands for the machine. Its ID keeps these runs from being paired with those of another day.
	hold   v1alpha1.HoldReference
	trials []*v1alpha1.Trial
	load   *loadMeter
}

// NewSeries takes the plan of a Benchmark from NewBenchmark.
func NewSeries(ctx context.Context, p *plan.Plan) *Series {
	never := metav1.NewTime(time.Now().AddDate(100, 0, 0))
	return &Series{plan: p, hold: v1alpha1.HoldReference{ID: rand.Text(), Expires: never}, load: newLoadMeter(ctx)}
}

// Run runs one trial after another until the stopping rule is met, and calls show before each and at the end.
// Its error says why the Benchmark has failed, or is the context's.
func (s *Series) Run(ctx context.Context, show func(v1alpha1.BenchmarkStatus)) error {
	for ctx.Err() == nil {
		decision := nexttrial.Next(nexttrial.Input{Plan: s.plan, Trials: s.trials, FreeGroups: 1, Now: time.Now()})
		show(statusOf(decision))
		if decision.Failure != "" {
			return errors.New(decision.Failure)
		}
		if decision.Done {
			return nil
		}
		for _, trial := range decision.Create {
			if err := s.runTrial(ctx, trial); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func statusOf(decision nexttrial.Decision) v1alpha1.BenchmarkStatus {
	status := v1alpha1.BenchmarkStatus{Phase: v1alpha1.BenchmarkRunning, Trials: decision.Counts, Bisect: decision.Bisect}
	if decision.Done {
		status.Phase = v1alpha1.BenchmarkSucceeded
	}
	return status
}

// runTrial adds the trial with its outcome. An error is no fault of the command, and the trial is then dropped.
func (s *Series) runTrial(ctx context.Context, trial *v1alpha1.Trial) error {
	started := time.Now()
	ended, err := commandOf(s.plan.Benchmark, trial).run(ctx, s.plan.Timeout())
	if err != nil {
		return err
	}
	defer ended.log.Close()
	// On Linux, two shells have been started.
	s.load.addOwn(ended.cpuTime + 2*ended.startup)

	trial.CreationTimestamp = metav1.NewTime(started)
	trial.Status = v1alpha1.TrialStatus{Hold: s.hold, StartTime: new(metav1.NewMicroTime(started))}
	observed := outcome.Observation{Trial: trial, Plan: s.plan, Now: time.Now(), Measured: ended.metrics()}
	end := ended.termination
	var parsed outcome.ParsedLog
	if end.Outcome == v1alpha1.OutcomeSucceeded {
		if parsed, err = observed.ParseLog(ended.log.reader(), s.trials); err != nil {
			end = outcome.Failed(v1alpha1.ReasonNoMetrics, "%v", err)
		}
	}
	trial.Status = observed.FinalStatus(*end, parsed)
	if end.Outcome == v1alpha1.OutcomeFailed {
		trial.Status.LogTail = ended.log.tail(outcome.LogTailBytes)
	}
	s.trials = append(s.trials, trial)
	return nil
}

// Trials returns those that have ended. Each records the machine, and its average load so far.
func (s *Series) Trials(ctx context.Context) []v1alpha1.Trial {
	machine := s.load.record(ctx)
	trials := make([]v1alpha1.Trial, len(s.trials))
	for i, trial := range s.trials {
		trials[i] = *trial
		trials[i].Status.Nodes = []v1alpha1.NodeRecord{machine}
	}
	return trials
}
