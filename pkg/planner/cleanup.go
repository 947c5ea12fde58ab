package planner

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/archive"
	"github.com/quietbench/quietbench/internal/plan"
	"github.com/quietbench/quietbench/internal/podlog"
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
	if err == nil && object != nil && object.GetDeletionTimestamp() == nil {
		if err = p.archiveLog(ctx, t, pods); err == nil {
			err = client.IgnoreNotFound(p.client.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
		}
	}
	if err == nil {
		p.logs.Forget(client.ObjectKeyFromObject(t))
	}
	return err
}

// archiveLog fails for as long as the archive is down, which keeps the workload and so the log.
func (p *planner) archiveLog(ctx context.Context, t *v1alpha1.Trial, pods []*corev1.Pod) error {
	var sources []podlog.Source
	for _, record := range t.Status.Containers {
		for _, pod := range pods {
			if record.Counted && pod.Name == record.Pod {
				sources = append(sources, podlog.Source{Namespace: pod.Namespace, Pod: pod.Name, UID: pod.UID, Container: record.Name})
			}
		}
	}
	if p.archive == nil || t.Status.Log != "" || len(sources) == 0 {
		return nil
	}
	key := client.ObjectKeyFromObject(t)
	log, err := p.logs.Read(ctx, key, sources)
	if err != nil {
		if t.Status.Outcome == v1alpha1.OutcomeSucceeded && p.logs.FailingFor(key) < logPatience {
			return err
		}
		logr.FromContextOrDiscard(ctx).Error(err, "The log is lost, so it is not archived")
		return nil
	}
	status := *t.Status.DeepCopy()
	if status.Log, err = p.archive.Put(ctx, archive.Key(t), log.Reader()); err != nil {
		p.metrics.archiveFailures.Inc()
		return fmt.Errorf("archiving the log: %w", err)
	}
	return p.setTrialStatus(ctx, t, status)
}
