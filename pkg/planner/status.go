package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/nexttrial"
	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxWarnings is the schema's bound on status.warnings.
const maxWarnings = 10

// isStillFinished reports whether a Benchmark finished with the spec and the Trials that it
// has now. It then stays finished, whatever becomes of its profiles or the pool.
// One that has passed its deadline stays so whatever becomes of its Trials.
func isStillFinished(benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial) bool {
	finished := finishOf(benchmark)
	if finished == nil {
		return false
	}
	if finished.Reason == v1alpha1.ReasonDeadlineExceeded {
		return true
	}
	var counted int32
	for _, trial := range trials {
		if !isFinished(trial) {
			return false
		}
		if !isSuperseded(trial) {
			counted++
		}
	}
	return counted == benchmark.Status.Trials.Finished()
}

func setCounts(benchmark *v1alpha1.Benchmark, counts v1alpha1.TrialCounts) {
	benchmark.Status.Trials = counts
	benchmark.Status.Progress = fmt.Sprintf("%d/%d", counts.Finished(), counts.Expected)
}

func setCondition(benchmark *v1alpha1.Benchmark, kind string, isTrue bool, reason, message string) {
	status := metav1.ConditionFalse
	if isTrue {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&benchmark.Status.Conditions, metav1.Condition{
		Type:               kind,
		Status:             status,
		Reason:             reason,
		Message:            outcome.Shorten(message),
		ObservedGeneration: benchmark.Generation,
	})
}

func setPhase(benchmark *v1alpha1.Benchmark, phase v1alpha1.BenchmarkPhase, message string) {
	benchmark.Status.ObservedGeneration = benchmark.Generation
	benchmark.Status.Phase = phase
	benchmark.Status.Message = outcome.Shorten(message)
}

func setUnfinished(benchmark *v1alpha1.Benchmark, phase v1alpha1.BenchmarkPhase, message string) {
	setPhase(benchmark, phase, message)
	setCondition(benchmark, v1alpha1.ConditionFinished, false, string(phase), "")
}

func setFinished(benchmark *v1alpha1.Benchmark, phase v1alpha1.BenchmarkPhase, reason, message string) {
	setPhase(benchmark, phase, message)
	setCondition(benchmark, v1alpha1.ConditionFinished, true, reason, message)
}

func setBlocked(benchmark *v1alpha1.Benchmark, blocked *blockedError) {
	setUnfinished(benchmark, v1alpha1.BenchmarkBlocked, blocked.Error())
	setCondition(benchmark, v1alpha1.ConditionAccepted, false, blocked.reason, blocked.Error())
}

// setProgress sets the status of a Benchmark that has a plan.
func setProgress(
	benchmark *v1alpha1.Benchmark, current *plan.Plan, decision nexttrial.Decision,
	trials []*v1alpha1.Trial, available plan.Availability, now time.Time,
) {
	status := &benchmark.Status
	setCounts(benchmark, decision.Counts)
	status.Warnings = warningsOf(current, available)
	status.LeftOutNodes = current.LeftOutNodes(available, trials)
	status.Tuning = tuningOutcomes(current, trials)
	status.Bisect = decision.Bisect
	if decision.History != nil {
		// It shares memory with the plan, which other reconciles read.
		status.History = decision.History.DeepCopy()
	}

	running, waitsFor := activity(trials)
	// An everyNode Benchmark with no node has nothing to run, and yet is not done.
	awaitsNodes := benchmark.Spec.EveryNode && available.Shortage != nil
	done := decision.Done && (decision.Counts.Finished() > 0 || decision.Failure != "") && !awaitsNodes
	if !done && !running && available.Shortage != nil {
		setBlocked(benchmark, &blockedError{reason: v1alpha1.ReasonNoNodes, error: available.Shortage})
		return
	}
	setCondition(benchmark, v1alpha1.ConditionAccepted, true, v1alpha1.ReasonValid, "")
	switch {
	case done && slices.ContainsFunc(trials, func(trial *v1alpha1.Trial) bool { return awaitsFirstUpload(trial, now) }):
		// Whoever waits for the end must see the warning if the last logs are delayed. That takes seconds to tell.
		setUnfinished(benchmark, v1alpha1.BenchmarkRunning, "")
	case done && decision.Failure != "":
		setFinished(benchmark, v1alpha1.BenchmarkFailed, decision.Reason, decision.Failure)
	case done:
		setFinished(benchmark, v1alpha1.BenchmarkSucceeded, v1alpha1.ReasonCompleted, "")
	case benchmark.Spec.Suspend:
		setUnfinished(benchmark, v1alpha1.BenchmarkSuspended, "")
	default:
		setUnfinished(benchmark, v1alpha1.BenchmarkRunning, waitsFor)
	}
}

func warningsOf(current *plan.Plan, available plan.Availability) []string {
	// One is kept free for the warning about nodes.
	warnings := slices.Clone(current.Warnings[:min(len(current.Warnings), maxWarnings-1)])
	if len(available.Unusable) > 0 {
		const prefix = "these nodes match, and are left out because they cannot run the workload now: "
		warnings = append(warnings, outcome.Shorten(prefix+strings.Join(available.Unusable, ", ")))
	}
	return warnings
}

// activity reports whether a trial is on a node, and what the Benchmark waits for. A trial that
// cannot start is always reported. One that waits for its turn is reported only while none runs.
func activity(trials []*v1alpha1.Trial) (running bool, waitsFor string) {
	// Any one message will do, but it must not depend on the order of the Trials.
	var blocked, slow, waiting string
	for _, trial := range trials {
		if isFinished(trial) {
			continue
		}
		status := trial.Status
		running = running || status.StartTime != nil
		switch {
		case status.BlockedSince != nil:
			blocked = max(blocked, status.Message)
		case startsSlowly(trial):
			slow = max(slow, status.Message)
		default:
			waiting = max(waiting, status.Message)
		}
	}
	if running {
		return true, cmp.Or(blocked, slow)
	}
	return false, cmp.Or(blocked, slow, waiting)
}

func startsSlowly(trial *v1alpha1.Trial) bool {
	return trial.Status.Reason == v1alpha1.ReasonSlowStart || trial.Status.Reason == v1alpha1.ReasonImagePullBackOff
}

// writeStatus writes the status, and reports a new phase and new steps as Events.
func (p *planner) writeStatus(ctx context.Context, before, benchmark *v1alpha1.Benchmark) error {
	if err := p.client.Status().Update(ctx, benchmark); err != nil {
		return err
	}
	p.announceSteps(before, benchmark)
	if phase := benchmark.Status.Phase; phase != before.Status.Phase {
		kind := corev1.EventTypeNormal
		if phase == v1alpha1.BenchmarkBlocked || phase == v1alpha1.BenchmarkFailed {
			kind = corev1.EventTypeWarning
		}
		message := cmp.Or(benchmark.Status.Message, benchmark.Status.Progress+" trials")
		p.events.Eventf(benchmark, nil, kind, string(phase), "Plan", "%.900s", message)
	}
	return nil
}
