package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ApplyAll applies the objects of the user's files. Benchmarks come last, so that they find what they name.
// It returns a warning for each cluster-wide object that exists and that the user may not change.
func (c *Client) ApplyAll(ctx context.Context, documents []manifest.Document) (warnings []string, err error) {
	benchmarks, others := lo.FilterReject(documents, func(d manifest.Document, _ int) bool {
		return d.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("Benchmark")
	})
	for _, document := range slices.Concat(others, benchmarks) {
		object, err := document.Unstructured()
		if err != nil {
			return warnings, err
		}
		err = kube.Apply(ctx, c, object, c.Namespace)
		if apierrors.IsForbidden(err) && c.existsClusterWide(ctx, object) {
			warnings = append(warnings, document.String()+": only an administrator may change it, so the cluster's is used")
		} else if err != nil {
			return warnings, fmt.Errorf("%s: %w", document, err)
		}
	}
	return warnings, nil
}

func (c *Client) existsClusterWide(ctx context.Context, object *unstructured.Unstructured) bool {
	if namespaced, err := c.IsObjectNamespaced(object); err != nil || namespaced {
		return false
	}
	err := c.Get(ctx, client.ObjectKeyFromObject(object), object)
	return err == nil
}
