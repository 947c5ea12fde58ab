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

const (
	logTailBytes = 2048
	// logPatience is how long a kubelet may fail to serve a finished pod's log.
	logPatience = 30 * time.Second
)

// conclude records a run that has ended. A success first needs the closing
// read-back of every node, and then a whole run in the log.
func (p *planner) conclude(ctx context.Context, run *outcome.Run, verdict outcome.Verdict) error {
	var reading outcome.Reading
	if verdict.Outcome == v1alpha1.OutcomeSucceeded {
		if unclosed := run.Unclosed(); len(unclosed) > 0 {
			return p.endRuns(ctx, unclosed)
		}
		doubt, err := p.unmarkedPod(ctx, run)
		if err == nil && doubt == nil {
			reading, doubt, err = p.read(ctx, run)
		}
		if err != nil {
			return err
		}
		// Noise can also be why a log is broken, so it is the better reason.
		verdict = *cmp.Or(run.Noise(), doubt, &verdict)
	}
	status := run.Record(verdict, reading)
	if verdict.Outcome == v1alpha1.OutcomeFailed {
		if log, err := p.logs.Read(ctx, client.ObjectKeyFromObject(run.Trial), run.FailureLogs()); err == nil {
			status.LogTail = log.Tail(logTailBytes)
		}
	}
	if err := p.setTrialStatus(ctx, run.Trial, status); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("Recorded the trial", "outcome", verdict.Outcome, "reason", verdict.Reason)
	p.metrics.recorded(run.Trial)
	if verdict.Outcome != v1alpha1.OutcomeSucceeded {
		p.events.Eventf(run.Plan.Benchmark, run.Trial, corev1.EventTypeWarning, verdict.Reason, "Run", "%.200s: %.700s", run.Trial.Spec.Variant, verdict.Message)
	}
	return nil
}

// endRuns asks the back ends for their closing read-back. Their answer brings the trial back here.
func (p *planner) endRuns(ctx context.Context, benches []*v1alpha1.BenchNode) error {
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

// unmarkedPod looks for a pod that the webhook missed, which ran wherever the scheduler liked.
func (p *planner) unmarkedPod(ctx context.Context, run *outcome.Run) (*outcome.Verdict, error) {
	if len(run.Plan.Kind.Spec.PodTemplates) > 0 {
		return nil, nil
	}
	unmarked, err := labels.Parse("!" + v1alpha1.LabelTrial)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	if err := p.live.List(ctx, &pods, client.InNamespace(run.Trial.Namespace), client.MatchingLabelsSelector{Selector: unmarked}); err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		if pod.CreationTimestamp.Before(&run.Trial.CreationTimestamp) {
			continue
		}
		if owner := kube.WorkloadOf(ctx, p.live, &pod); owner != nil && owner.UID == run.Workload.GetUID() {
			return outcome.Unmarked("pod " + pod.Name + " was not marked"), nil
		}
	}
	return nil, nil
}

// read returns the metrics, or a verdict if the log gives none, or an error if it is worth trying again.
func (p *planner) read(ctx context.Context, run *outcome.Run) (outcome.Reading, *outcome.Verdict, error) {
	var text io.Reader = strings.NewReader("")
	if run.Plan.Parser.NeedsLog() {
		log, err := p.logs.Read(ctx, client.ObjectKeyFromObject(run.Trial), run.Logs())
		if err != nil && !errors.Is(err, spool.ErrTooLong) && p.logs.FailingFor(client.ObjectKeyFromObject(run.Trial)) < logPatience {
			return outcome.Reading{}, nil, err
		} else if err != nil {
			return outcome.Reading{}, outcome.Failed(v1alpha1.ReasonLogUnavailable, "%v", err), nil
		}
		text = log.Reader()
	}
	reading, err := run.Read(text)
	if err != nil && !errors.Is(err, parse.ErrRead) {
		return reading, outcome.Failed(v1alpha1.ReasonNoMetrics, "%v", err), nil
	}
	return reading, nil, err
}
