package planner

import (
	"context"
	"slices"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/internal/logs/spool"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// inBackground makes deleting a Job delete its pods too, which by default it does not.
const inBackground = client.PropagationPolicy(metav1.DeletePropagationBackground)

// cleanUp archives a finished trial's log and then deletes its workload. It
// needs no plan, so it also works after the Benchmark was edited or deleted.
func (p *planner) cleanUp(ctx context.Context, trial *v1alpha1.Trial) error {
	// For a Trial that still has its Benchmark, the Benchmark's controller removes this label.
	orphaned := metav1.GetControllerOfNoCopy(trial) == nil
	if orphaned && trial.Labels[v1alpha1.LabelHolding] != "" {
		return p.setFlagLabel(ctx, trial, v1alpha1.LabelHolding, false)
	}
	pods, copies, err := p.podsOf(ctx, p.client, trial)
	if err != nil {
		return err
	}
	if err := p.deleteCopies(ctx, trial, copies); err != nil {
		return err
	}
	for _, pod := range pods {
		// The server's log has no result, and the next trial cannot start until the pod is gone.
		if pod.Name == plan.ServerName(trial) && pod.DeletionTimestamp == nil {
			if err := p.client.Delete(ctx, pod, client.GracePeriodSeconds(1)); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	log, err := p.logToArchive(ctx, trial, pods)
	if err != nil {
		return err
	}
	// A workload that has ended is kept until its log is archived. One that still runs would keep
	// its nodes, so it is deleted first, and the spool then has the only copy of its log.
	if slices.ContainsFunc(pods, isLiveWorkload) {
		if err := p.deleteWorkload(ctx, trial); err != nil {
			return err
		}
	}
	if err := p.archiveLog(ctx, trial, log); err != nil {
		return err
	}
	if err := p.deleteWorkload(ctx, trial); err != nil {
		return err
	}
	p.logs.Forget(client.ObjectKeyFromObject(trial))
	return nil
}

func isLiveWorkload(pod *corev1.Pod) bool {
	ended := kube.HasEnded(pod)
	return !ended && pod.Labels[v1alpha1.LabelRole] != plan.ServerRole
}

func (p *planner) deleteWorkload(ctx context.Context, trial *v1alpha1.Trial) error {
	if trial.Status.Workload == nil {
		return nil
	}
	kind := schema.FromAPIVersionAndKind(trial.Status.Workload.APIVersion, trial.Status.Workload.Kind)
	err := p.watchKind(ctx, kind)
	if isBlocked(err) {
		// The kind is gone or out of reach, so there is nothing that the planner could delete.
		return nil
	}
	if err != nil {
		return err
	}
	object, err := findWorkload(ctx, p.client, trial, kind)
	if err != nil || object == nil || object.GetDeletionTimestamp() != nil {
		return err
	}
	return client.IgnoreNotFound(p.client.Delete(ctx, object, inBackground))
}

// logToArchive returns nil if there is none, and an error if it is worth trying again.
func (p *planner) logToArchive(ctx context.Context, trial *v1alpha1.Trial, pods []*corev1.Pod) (*spool.Log, error) {
	if p.archive == nil || trial.Status.Log != "" {
		return nil, nil
	}
	key := client.ObjectKeyFromObject(trial)
	sources := p.countedLogs(trial, pods)
	if len(sources) == 0 {
		return nil, nil
	}
	log, err := p.logs.Read(ctx, key, sources)
	if err != nil && trial.Status.Outcome == v1alpha1.OutcomeSucceeded && p.logs.FailingFor(key) < logRetryTimeout {
		return nil, err
	}
	if err == nil {
		// Parsing a part of a log again would give a false number.
		err = log.CheckWhole()
	}
	if err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "The log is lost, so it is not archived")
		return nil, nil
	}
	return log, nil
}

// countedLogs lists a finished trial's logs, as far as their pods or the spool still have them.
func (p *planner) countedLogs(trial *v1alpha1.Trial, pods []*corev1.Pod) []spool.Source {
	spooled := p.logs.Pods(client.ObjectKeyFromObject(trial))
	var sources []spool.Source
	for _, record := range trial.Status.Containers {
		if !record.Counted {
			continue
		}
		if pod, found := lo.Find(pods, func(pod *corev1.Pod) bool { return pod.Name == record.Pod }); found {
			sources = append(sources, spool.Source(outcome.SourceOf(pod, record.Name)))
		} else if uid, known := spooled[record.Pod]; known {
			source := spool.Source{Namespace: trial.Namespace, Pod: record.Pod, UID: uid, Container: record.Name}
			sources = append(sources, source)
		}
	}
	return sources
}

func (p *planner) archiveLog(ctx context.Context, trial *v1alpha1.Trial, log *spool.Log) error {
	if log == nil {
		return nil
	}
	url, err := p.archive.Put(ctx, archive.Key(trial), log.Reader())
	if err != nil {
		p.metrics.archiveFailures.Inc()
		return err
	}
	status := *trial.Status.DeepCopy()
	status.Log = url
	return p.setTrialStatus(ctx, trial, status)
}
