package kube

import (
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
		owner := ownerOf(ctx, reader, object)
		if owner == nil {
			return nil
		}
		if owner.Labels[v1alpha1.LabelTrial] != "" && owner.Annotations[v1alpha1.AnnotationRun] != "" {
			return owner
		}
		object = owner
	}
	return nil
}

// ownerOf reads the object's controller, or else its first owner. It returns nil if that cannot be read.
func ownerOf(ctx context.Context, reader client.Reader, object metav1.Object) *metav1.PartialObjectMetadata {
	references := object.GetOwnerReferences()
	if len(references) == 0 {
		return nil
	}
	reference := metav1.GetControllerOfNoCopy(object)
	if reference == nil {
		reference = &references[0]
	}
	owner := &metav1.PartialObjectMetadata{
		TypeMeta: metav1.TypeMeta{APIVersion: reference.APIVersion, Kind: reference.Kind},
	}
	err := reader.Get(ctx, client.ObjectKey{Namespace: object.GetNamespace(), Name: reference.Name}, owner)
	if err != nil || owner.UID != reference.UID {
		return nil
	}
	return owner
}
