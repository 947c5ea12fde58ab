package planner

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ownPodsCacheSize is enough for the pods of all trials that run at once.
const ownPodsCacheSize = 20_000

// podsOf returns the pods that have a Trial's label, in name order: those that
// its workload or the Trial owns, and the others, which someone has copied from them.
func (p *planner) podsOf(
	ctx context.Context, reader client.Reader, trial *v1alpha1.Trial,
) (own, copies []*corev1.Pod, err error) {
	var which client.ListOption = client.MatchingFields{byTrial: trial.Name}
	if reader == p.apiReader {
		which = client.MatchingLabels{v1alpha1.LabelTrial: trial.Name}
	}
	var list corev1.PodList
	if err := reader.List(ctx, &list, client.InNamespace(trial.Namespace), which); err != nil {
		return nil, nil, err
	}
	slices.SortFunc(list.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	for i := range list.Items {
		pod := &list.Items[i]
		run := types.UID(pod.Annotations[v1alpha1.AnnotationRun])
		if run != "" && run != trial.UID {
			// A deleted Trial of the same name has left it.
			continue
		}
		isCopy, err := p.isCopy(ctx, pod, trial)
		switch {
		case err != nil:
			return nil, nil, err
		case isCopy:
			copies = append(copies, pod)
		case run == trial.UID:
			own = append(own, pod)
		}
	}
	return own, copies, nil
}

// isCopy reports whether a pod's owners lead somewhere other than to the Trial's workload or server.
// A pod whose owners cannot be followed to their end is no copy: a kind may have any others in between.
func (p *planner) isCopy(ctx context.Context, pod *corev1.Pod, trial *v1alpha1.Trial) (bool, error) {
	if len(pod.OwnerReferences) == 0 {
		return true, nil
	}
	if workload := trial.Status.Workload; workload != nil && kube.IsOwnedBy(pod, workload.UID) {
		return false, nil
	}
	if _, known := p.ownPods.Get(pod.UID); known {
		return false, nil
	}
	top, err := kube.TopOf(ctx, p.apiReader, pod, trial.UID)
	if err != nil {
		return false, err
	}
	if top != nil && !isMadeFor(trial, top) {
		return true, nil
	}
	p.ownPods.Add(pod.UID, true)
	return false, nil
}

// isMadeFor reports whether the planner made the object. A pasted manifest can keep its owner, but not its name.
func isMadeFor(trial *v1alpha1.Trial, object metav1.Object) bool {
	hasOurName := object.GetName() == trial.Name || object.GetName() == plan.ServerName(trial)
	return hasOurName && kube.IsOwnedBy(object, trial.UID)
}

// deleteCopies deletes copies of a trial's pods. They are placed as members of its group, and would keep its nodes.
func (p *planner) deleteCopies(ctx context.Context, trial *v1alpha1.Trial, copies []*corev1.Pod) error {
	for _, pod := range copies {
		if pod.DeletionTimestamp != nil {
			continue
		}
		// A copy that has got a node or an owner meanwhile must be looked at again.
		unchanged := client.Preconditions{ResourceVersion: &pod.ResourceVersion}
		if err := p.client.Delete(ctx, pod, unchanged, client.GracePeriodSeconds(1)); client.IgnoreNotFound(err) != nil {
			return err
		}
		p.events.Eventf(pod, trial, corev1.EventTypeWarning, "CopyOfTrialPod", "Delete",
			"Deleted, because it has the label %s=%s and is not part of that trial", v1alpha1.LabelTrial, trial.Name)
	}
	return nil
}
