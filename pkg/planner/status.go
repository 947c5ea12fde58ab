package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/nexttrial"
	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const maxWarnings = 10

// settled reports whether a Benchmark finished as it is now, with the Trials
// that it has now. It then stays finished, whatever becomes of its profiles or the pool.
func settled(benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial) bool {
	var current int32
	for _, t := range trials {
		if t.Status.Outcome == "" {
			return false
		}
		if !isSuperseded(t) {
			current++
		}
	}
	status := benchmark.Status
	return status.ObservedGeneration == benchmark.Generation && current == status.Trials.Finished() &&
		meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionFinished)
}

func setCondition(benchmark *v1alpha1.Benchmark, kind string, holds bool, reason, message string) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&benchmark.Status.Conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: outcome.Shorten(message), ObservedGeneration: benchmark.Generation,
	})
}

func setUnfinished(benchmark *v1alpha1.Benchmark, phase v1alpha1.BenchmarkPhase, message string) {
	benchmark.Status.ObservedGeneration = benchmark.Generation
	benchmark.Status.Phase, benchmark.Status.Message = phase, outcome.Shorten(message)
	setCondition(benchmark, v1alpha1.ConditionFinished, false, string(phase), "")
}

func reopen(benchmark *v1alpha1.Benchmark) { setUnfinished(benchmark, v1alpha1.BenchmarkRunning, "") }

func setBlocked(benchmark *v1alpha1.Benchmark, obstacle *blocked) {
	setUnfinished(benchmark, v1alpha1.BenchmarkBlocked, obstacle.Error())
	setCondition(benchmark, v1alpha1.ConditionAccepted, false, obstacle.reason, obstacle.Error())
}

func setProgress(benchmark *v1alpha1.Benchmark, current *plan.Plan, decision nexttrial.Decision, trials []*v1alpha1.Trial, pool room) {
	status := &benchmark.Status
	status.Trials = decision.Counts
	status.Progress = fmt.Sprintf("%d/%d", decision.Counts.Finished(), decision.Counts.Expected)
	status.Warnings = slices.Clone(current.Warnings[:min(len(current.Warnings), maxWarnings-1)])
	if len(pool.unusable) > 0 {
		status.Warnings = append(status.Warnings, outcome.Shorten("these nodes match, and are left out because they cannot run it now: "+strings.Join(pool.unusable, ", ")))
	}
	status.Tuning = tuningOutcomes(current, trials)
	running, waitsFor := activity(trials)
	// An everyNode Benchmark with no node has nothing to run, and yet is not done.
	done := decision.Done && decision.Counts.Finished() > 0 && (!benchmark.Spec.EveryNode || pool.shortage == nil)
	if !done && !running && pool.shortage != nil {
		setBlocked(benchmark, &blocked{v1alpha1.ReasonNoNodes, pool.shortage})
		return
	}
	setCondition(benchmark, v1alpha1.ConditionAccepted, true, v1alpha1.ReasonValid, "")
	switch {
	case done && decision.Failure != "":
		status.Phase, status.Message = v1alpha1.BenchmarkFailed, outcome.Shorten(decision.Failure)
		setCondition(benchmark, v1alpha1.ConditionFinished, true, decision.Reason, decision.Failure)
	case done:
		status.Phase, status.Message = v1alpha1.BenchmarkSucceeded, ""
		setCondition(benchmark, v1alpha1.ConditionFinished, true, v1alpha1.ReasonCompleted, "")
	case benchmark.Spec.Suspend:
		setUnfinished(benchmark, v1alpha1.BenchmarkSuspended, "")
	case running:
		setUnfinished(benchmark, v1alpha1.BenchmarkRunning, "")
	default:
		setUnfinished(benchmark, v1alpha1.BenchmarkRunning, waitsFor)
	}
	status.ObservedGeneration = benchmark.Generation
}

// activity reports whether a trial is on a node, and what one that is not waits for.
func activity(trials []*v1alpha1.Trial) (running bool, waitsFor string) {
	for _, t := range trials {
		if t.Status.Outcome == "" {
			running = running || t.Status.StartTime != nil
			waitsFor = max(waitsFor, t.Status.Message)
		}
	}
	return running, waitsFor
}

func (p *planner) writeStatus(ctx context.Context, before, benchmark *v1alpha1.Benchmark) error {
	if equality.Semantic.DeepEqual(before.Status, benchmark.Status) {
		return nil
	}
	if err := p.client.Status().Update(ctx, benchmark); err != nil {
		return err
	}
	if phase := benchmark.Status.Phase; phase != before.Status.Phase {
		kind := corev1.EventTypeNormal
		if phase == v1alpha1.BenchmarkBlocked || phase == v1alpha1.BenchmarkFailed {
			kind = corev1.EventTypeWarning
		}
		p.events.Eventf(benchmark, nil, kind, string(phase), "Plan", "%.900s", cmp.Or(benchmark.Status.Message, benchmark.Status.Progress+" trials"))
	}
	return nil
}
