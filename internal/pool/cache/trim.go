package cache

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// trim returns what the cache keeps of an object. It may change its argument. Trimming twice changes nothing.
func trim(object runtime.Object) runtime.Object {
	// Apply trims what readers already share, so this must not write to a trimmed object.
	if meta, ok := object.(metav1.Object); ok && meta.GetManagedFields() != nil {
		meta.SetManagedFields(nil)
	}
	switch object := object.(type) {
	case *corev1.Pod:
		return summarizePod(object)
	case *v1alpha1.Trial:
		return summarizeTrial(object)
	default:
		return object
	}
}

// podSummary is a tenth of the size of a Pod.
type podSummary struct {
	metav1.PartialObjectMetadata
	node     string
	requests placement.Amounts
	// member is nil for an ordinary pod.
	member *placement.Member
}

func summarizePod(pod *corev1.Pod) *podSummary {
	summary := &podSummary{
		PartialObjectMetadata: identity(pod),
		node:                  pod.Spec.NodeName,
		requests:              placement.RequestsOf(pod),
	}
	if placement.IsBenchmark(pod) {
		summary.member = placement.NewMember(pod)
	}
	return summary
}

type trialSummary struct {
	metav1.PartialObjectMetadata
	group  placement.GroupKey
	queued bool
}

func summarizeTrial(trial *v1alpha1.Trial) *trialSummary {
	return &trialSummary{
		PartialObjectMetadata: identity(trial),
		group:                 placement.GroupKey{Namespace: trial.Namespace, Name: trial.Labels[v1alpha1.LabelHolding]},
		queued:                trial.Status.Reason == v1alpha1.ReasonQueued,
	}
}

// identity returns the metadata that an informer needs.
func identity(object metav1.Object) metav1.PartialObjectMetadata {
	return metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Namespace:       object.GetNamespace(),
		Name:            object.GetName(),
		UID:             object.GetUID(),
		ResourceVersion: object.GetResourceVersion(),
	}}
}
