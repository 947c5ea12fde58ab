package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/internal/logs/spool"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// cleanUp archives a finished trial's log and then deletes its workload. It
// needs no plan, so it also works after the Benchmark was edited or deleted.
func (p *planner) cleanUp(ctx context.Context, t *v1alpha1.Trial) error {
	if metav1.GetControllerOfNoCopy(t) == nil && t.Labels[v1alpha1.LabelHolding] != "" {
		return p.setLabel(ctx, t, v1alpha1.LabelHolding, false)
	}
	pods, err := p.podsOf(ctx, p.client, t)
	if err != nil {
		return err
	}
	for _, pod := range pods {
		// The server holds no result, and the next trial waits for it to go.
		if pod.Name == plan.ServerName(t) && pod.DeletionTimestamp == nil {
			if err := p.client.Delete(ctx, pod, client.GracePeriodSeconds(1)); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	log, err := p.logToArchive(ctx, t, pods)
	if err != nil {
		return err
	}
	// While the archive is down, a workload that has ended stays, and so its log. One that
	// still runs would keep its nodes, so it goes, and our copy of the log is the only one.
	if slices.ContainsFunc(pods, isLiveWorkload) {
		if err := p.deleteWorkload(ctx, t); err != nil {
			return err
		}
	}
	if err := p.archiveLog(ctx, t, log); err != nil {
		return err
	}
	if err := p.deleteWorkload(ctx, t); err != nil {
		return err
	}
	p.logs.Forget(client.ObjectKeyFromObject(t))
	return nil
}

func isLiveWorkload(pod *corev1.Pod) bool {
	return pod.Labels[v1alpha1.LabelRole] != plan.ServerRole && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func (p *planner) deleteWorkload(ctx context.Context, t *v1alpha1.Trial) error {
	if t.Status.Workload == nil {
		return nil
	}
	kind := schema.FromAPIVersionAndKind(t.Status.Workload.APIVersion, t.Status.Workload.Kind)
	if err := p.watchKind(ctx, kind); errors.As(err, new(*blocked)) {
		return nil
	} else if err != nil {
		return err
	}
	object, err := findWorkload(ctx, p.client, t, kind)
	if err != nil || object == nil || object.GetDeletionTimestamp() != nil {
		return err
	}
	return client.IgnoreNotFound(p.client.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// logToArchive returns nil if there is none, and an error if it is worth trying again.
func (p *planner) logToArchive(ctx context.Context, t *v1alpha1.Trial, pods []*corev1.Pod) (*spool.Log, error) {
	if p.archive == nil || t.Status.Log != "" {
		return nil, nil
	}
	key := client.ObjectKeyFromObject(t)
	uids := p.logs.Pods(key)
	for _, pod := range pods {
		uids[pod.Name] = pod.UID
	}
	var sources []spool.Source
	for _, record := range t.Status.Containers {
		if uid, known := uids[record.Pod]; known && record.Counted {
			sources = append(sources, spool.Source{Namespace: t.Namespace, Pod: record.Pod, UID: uid, Container: record.Name})
		}
	}
	if len(sources) == 0 {
		return nil, nil
	}
	log, err := p.logs.Read(ctx, key, sources)
	if err != nil && (t.Status.Outcome != v1alpha1.OutcomeSucceeded || p.logs.FailingFor(key) >= logPatience) {
		logr.FromContextOrDiscard(ctx).Error(err, "The log is lost, so it is not archived")
		return nil, nil
	}
	return log, err
}

func (p *planner) archiveLog(ctx context.Context, t *v1alpha1.Trial, log *spool.Log) (err error) {
	if log == nil {
		return nil
	}
	status := *t.Status.DeepCopy()
	if status.Log, err = p.archive.Put(ctx, archive.Key(t), log.Reader()); err != nil {
		p.metrics.archiveFailures.Inc()
		return fmt.Errorf("archiving the log: %w", err)
	}
	return p.setTrialStatus(ctx, t, status)
}
