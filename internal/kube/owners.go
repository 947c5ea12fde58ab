package kube

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxOwnerDepth reaches from a pod through a Job and a JobSet to a TrainJob, with room to spare.
const maxOwnerDepth = 5

// WorkloadOf follows an object's owner references up to a workload that the
// planner made. It returns nil if there is none, or if an owner cannot be read.
func WorkloadOf(ctx context.Context, reader client.Reader, object metav1.Object) *metav1.PartialObjectMetadata {
	for range maxOwnerDepth {
		references := object.GetOwnerReferences()
		if len(references) == 0 {
			break
		}
		reference := cmp.Or(metav1.GetControllerOfNoCopy(object), &references[0])
		owner := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: reference.APIVersion, Kind: reference.Kind}}
		if reader.Get(ctx, client.ObjectKey{Namespace: object.GetNamespace(), Name: reference.Name}, owner) != nil || owner.UID != reference.UID {
			break
		}
		if owner.Labels[v1alpha1.LabelTrial] != "" && owner.Annotations[v1alpha1.AnnotationRun] != "" {
			return owner
		}
		object = owner
	}
	return nil
}
