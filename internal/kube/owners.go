package kube

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxOwnerDepth reaches from a pod through a Job and a JobSet to a TrainJob, with room to spare.
const maxOwnerDepth = 5

// WorkloadOf follows an object's owner references up to a workload that the
// planner made. It returns nil if there is none, or if an owner cannot be read.
func WorkloadOf(ctx context.Context, reader client.Reader, object metav1.Object) *metav1.PartialObjectMetadata {
	for range maxOwnerDepth {
		owner, err := ownerOf(ctx, reader, object)
		if err != nil || owner == nil {
			return nil
		}
		if owner.Labels[v1alpha1.LabelTrial] != "" && owner.Annotations[v1alpha1.AnnotationRun] != "" {
			return owner
		}
		object = owner
	}
	return nil
}

// TopOf follows an object's owner references to the object that root owns, or else to one that has no
// owner. That can be the object itself. It returns nil if an owner on the way is gone or may not be read.
func TopOf(ctx context.Context, reader client.Reader, object metav1.Object, root types.UID) (metav1.Object, error) {
	for range maxOwnerDepth {
		if len(object.GetOwnerReferences()) == 0 || IsOwnedBy(object, root) {
			return object, nil
		}
		owner, err := ownerOf(ctx, reader, object)
		if apierrors.IsForbidden(err) || meta.IsNoMatchError(err) {
			return nil, nil
		}
		if err != nil || owner == nil {
			return nil, err
		}
		object = owner
	}
	return nil, nil
}

// IsOwnedBy reports whether one of the object's own references has this UID.
func IsOwnedBy(object metav1.Object, owner types.UID) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == owner })
}

// ownerOf reads the object's controller, or else its first owner. It returns nil if there is none, or it is gone.
func ownerOf(ctx context.Context, reader client.Reader, object metav1.Object) (*metav1.PartialObjectMetadata, error) {
	references := object.GetOwnerReferences()
	if len(references) == 0 {
		return nil, nil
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
		return nil, client.IgnoreNotFound(err)
	}
	return owner, nil
}
