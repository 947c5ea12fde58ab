package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// FieldOwner is the field manager of all that quietbench's commands apply.
const FieldOwner = client.FieldOwner("quietbench")

// Apply creates or updates an object from a file, as `kubectl apply --server-side --force-conflicts` does.
// An object of a namespaced kind that names no namespace gets the given one.
func Apply(ctx context.Context, c client.Client, object *unstructured.Unstructured, namespace string) error {
	namespaced, err := c.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if namespaced && object.GetNamespace() == "" {
		object.SetNamespace(namespace)
	}
	// A file that was saved from a cluster has these fields, and the API server would refuse them.
	object.SetResourceVersion("")
	object.SetUID("")
	object.SetManagedFields(nil)
	return c.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), FieldOwner, client.ForceOwnership)
}
