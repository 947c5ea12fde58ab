package planner

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// inBackground makes deleting a Job delete its pods too, which by default it does not.
const inBackground = client.PropagationPolicy(metav1.DeletePropagationBackground)

// cleanUp archives a finished trial's logs and then deletes its workload. It returns how soon to look again,
// which is 0 for never. It needs no plan, so it also works after the Benchmark was edited or deleted.
func (p *planner) cleanUp(ctx context.Context, trial *v1alpha1.Trial) (time.Duration, error) {
	// For a Trial that still has its Benchmark, the Benchmark's controller removes this label.
	orphaned := metav1.GetControllerOfNoCopy(trial) == nil
	if orphaned && trial.Labels[v1alpha1.LabelHolding] != "" {
		return 0, p.setFlagLabel(ctx, trial, v1alpha1.LabelHolding, false)
	}
	pods, copies, err := p.podsOf(ctx, p.client, trial)
	if err != nil {
		return 0, err
	}
	if err := p.deleteCopies(ctx, trial, copies); err != nil {
		return 0, err
	}
	if err := p.deleteServer(ctx, trial, pods); err != nil {
		return 0, err
	}
	pollInterval, err := p.archiveLogs(ctx, trial, pods)
	if err != nil {
		return 0, err
	}
	// A workload that has ended is kept until its log is archived. One that still runs would keep
	// its nodes, so it is deleted now, and the spool then has the only copy of its log.
	if pollInterval == 0 || slices.ContainsFunc(pods, isLiveWorkload) {
		if err := p.deleteWorkload(ctx, trial); err != nil {
			return 0, err
		}
	}
	if pollInterval == 0 {
		p.forgetLogs(client.ObjectKeyFromObject(trial))
	}
	return pollInterval, nil
}

// deleteServer does not wait: the spool has followed the server's log, and the next trial cannot start until
// the pod is gone.
func (p *planner) deleteServer(ctx context.Context, trial *v1alpha1.Trial, pods []*corev1.Pod) error {
	for _, pod := range pods {
		if pod.Name == plan.ServerName(trial) && pod.DeletionTimestamp == nil {
			return client.IgnoreNotFound(p.client.Delete(ctx, pod, client.GracePeriodSeconds(1)))
		}
	}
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
