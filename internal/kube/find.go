package kube

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Find reads an object, and returns nil if it does not exist.
func Find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, key client.ObjectKey) (P, error) {
	object := P(new(T))
	if err := reader.Get(ctx, key, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
