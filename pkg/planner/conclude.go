package planner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/logs/spool"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// logRetryTimeout is how long the kubelet may fail to serve a finished pod's log.
const logRetryTimeout = 30 * time.Second

// conclude records a trial that has ended.
func (p *planner) conclude(ctx context.Context, observed *outcome.Observation, end *outcome.Termination) error {
	if end.Outcome == v1alpha1.OutcomeSucceeded {
		return p.concludeSuccess(ctx, observed, end)
	}
	return p.record(ctx, observed, end, outcome.ParsedLog{})
}

// concludeSuccess records a trial whose workload has succeeded. The trial
// succeeds too if its nodes report no noise, and its log has a whole result.
func (p *planner) concludeSuccess(ctx context.Context, observed *outcome.Observation, end *outcome.Termination) error {
	if awaited := observed.AwaitingReadBack(); len(awaited) > 0 {
		return p.requestReadBack(ctx, awaited)
	}
	failure, err := p.findUnmarkedPod(ctx, observed)
	if err != nil {
		return err
	}
	if observed.IsSetup() {
		return p.record(ctx, observed, cmp.Or(failure, end), outcome.ParsedLog{Parser: parse.None})
	}
	var parsed outcome.ParsedLog
	if failure == nil {
		if parsed, failure, err = p.parseLog(ctx, observed); err != nil {
			return err
		}
	}
	// Noise can also be why a log is broken, so it is the better reason.
	noise := observed.Noise()
	return p.record(ctx, observed, cmp.Or(noise, failure, end), parsed)
}

// record writes a Trial's final status, and reports it in the metrics and as an Event.
func (p *planner) record(
	ctx context.Context, observed *outcome.Observation, end *outcome.Termination, parsed outcome.ParsedLog,
) error {
	trial := observed.Trial
	status := observed.FinalStatus(*end, parsed)
	// The first block shows what the logs look like. Keeping all would make the Trials several times as large.
	isSample := trial.Spec.Block == 0 && end.Outcome == v1alpha1.OutcomeSucceeded
	if end.Outcome == v1alpha1.OutcomeFailed || isSample {
		status.LogTail = p.tailOf(ctx, trial, observed.FailureLogs())
		status.ServerLogTail = p.tailOf(ctx, trial, observed.ServerLogs())
	}
	if p.archive != nil && len(observed.Logs())+len(observed.OtherLogs()) > 0 {
		status.Archive = archiveStatus(v1alpha1.ArchivePending, "")
	}
	if err := p.setTrialStatus(ctx, trial, status); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("Recorded the trial", "outcome", end.Outcome, "reason", end.Reason)
	p.metrics.recorded(trial)
	if end.Outcome != v1alpha1.OutcomeSucceeded {
		p.events.Eventf(observed.Plan.Benchmark, trial, corev1.EventTypeWarning, end.Reason, "Run",
			"%.200s: %.700s", trial.Spec.Variant, end.Message)
	}
	return nil
}

// requestReadBack asks the nodes' back ends for the settings and the noise. Their answer triggers the next reconcile.
func (p *planner) requestReadBack(ctx context.Context, benches []*v1alpha1.BenchNode) error {
	for _, bench := range benches {
		if !bench.Spec.Run.Ended {
			bench.Spec.Run.Ended = true
			if err := p.client.Update(ctx, bench); err != nil {
				return err
			}
		}
	}
	return nil
}

// findUnmarkedPod fails a trial with a pod that the webhook missed, and that so ran on any node.
func (p *planner) findUnmarkedPod(ctx context.Context, observed *outcome.Observation) (*outcome.Termination, error) {
	if observed.Plan.Kind.HasPodTemplates() {
		return nil, nil
	}
	unmarked, err := labels.Parse("!" + v1alpha1.LabelTrial)
	if err != nil {
		return nil, err
	}
	trial := observed.Trial
	var pods corev1.PodList
	err = p.apiReader.List(ctx, &pods, &client.ListOptions{Namespace: trial.Namespace, LabelSelector: unmarked})
	if err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		if pod.CreationTimestamp.Before(&trial.CreationTimestamp) {
			continue
		}
		if owner := kube.WorkloadOf(ctx, p.apiReader, &pod); owner != nil && owner.UID == observed.Workload.GetUID() {
			return outcome.Unmarked("pod " + pod.Name + " was not marked"), nil
		}
	}
	return nil, nil
}

// parseLog returns the metrics, or a Termination if the log gives none, or an error if it is worth trying again.
func (p *planner) parseLog(
	ctx context.Context, observed *outcome.Observation,
) (outcome.ParsedLog, *outcome.Termination, error) {
	var text io.Reader = strings.NewReader("")
	if observed.Plan.Parser.NeedsLog() {
		log, end, err := p.readWholeLog(ctx, observed)
		if log == nil {
			return outcome.ParsedLog{}, end, err
		}
		text = log.Reader()
	}
	others := p.trials.OwnedBy(observed.Plan.Benchmark).WithoutMetrics()
	parsed, err := observed.ParseLog(text, others)
	if err != nil && !errors.Is(err, parse.ErrRead) {
		return parsed, outcome.Failed(v1alpha1.ReasonNoMetrics, "%v", err), nil
	}
	return parsed, nil, err
}

// readWholeLog returns one of three: the log, a Termination if it cannot be had whole, or an error worth trying again.
func (p *planner) readWholeLog(
	ctx context.Context, observed *outcome.Observation,
) (*spool.Log, *outcome.Termination, error) {
	log, err := p.readLogs(ctx, observed.Trial, observed.Logs())
	switch {
	case errors.Is(err, spool.ErrTooLong):
		return nil, outcome.Failed(v1alpha1.ReasonLogUnavailable, "%v", err), nil
	case errors.Is(err, spool.ErrFull):
		return nil, outcome.Disturbed(v1alpha1.ReasonLogSpoolFull, "%v", err), nil
	case err != nil && p.logs.FailingFor(client.ObjectKeyFromObject(observed.Trial)) >= logRetryTimeout:
		return nil, outcome.Disturbed(v1alpha1.ReasonLogIncomplete, "%v", err), nil
	case err != nil:
		return nil, nil, err
	}
	if err := log.CheckWhole(); err != nil {
		return nil, outcome.Disturbed(v1alpha1.ReasonLogIncomplete, "%v", err), nil
	}
	return log, nil, nil
}

// tailOf is empty if the logs cannot be read.
func (p *planner) tailOf(ctx context.Context, trial *v1alpha1.Trial, logs []outcome.LogSource) string {
	log, err := p.readLogs(ctx, trial, logs)
	if err != nil {
		return ""
	}
	return log.Tail(outcome.LogTailBytes)
}

func (p *planner) readLogs(ctx context.Context, trial *v1alpha1.Trial, logs []outcome.LogSource) (*spool.Log, error) {
	var sources []spool.Source
	for _, log := range logs {
		sources = append(sources, spool.Source(log))
	}
	return p.logs.Read(ctx, client.ObjectKeyFromObject(trial), sources)
}
