package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
)

// ApplyObject applies an object of the user's files, and fills it with the API server's answer.
// If it is cluster-wide, exists, and the user may not change it, the cluster's is kept.
func (c *Client) ApplyObject(ctx context.Context, object *unstructured.Unstructured) (keptClusters bool, err error) {
	err = kube.Apply(ctx, c, object, c.Namespace)
	if apierrors.IsForbidden(err) && c.existsClusterWide(ctx, object) {
		return true, nil
	}
	return false, err
}

func (c *Client) existsClusterWide(ctx context.Context, object *unstructured.Unstructured) bool {
	if namespaced, err := c.IsObjectNamespaced(object); err != nil || namespaced {
		return false
	}
	err := c.Get(ctx, client.ObjectKeyFromObject(object), object)
	return err == nil
}
