package kinds

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Listed is a row of `quietbench kinds list`.
type Listed struct {
	Name       string `json:"name"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Served says whether the API server has the kind. It is nil without a cluster.
	Served      *bool `json:"served,omitempty"`
	Installable bool  `json:"installable"`
}

// ListBuiltin lists the built-in kinds, by name.
func ListBuiltin() []Listed { return withBuiltin(nil) }

// List lists the cluster's kinds and the built-in ones that they do not replace, by name.
func List(ctx context.Context, c client.Client) ([]Listed, error) {
	kinds, err := inCluster(ctx, c)
	if err != nil {
		return nil, err
	}
	listed := withBuiltin(kinds)
	for i, kind := range listed {
		gvk := schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind)
		_, err := c.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
		listed[i].Served = new(err == nil)
	}
	return listed, nil
}

// Find looks for a kind among those of the user's files, then the cluster's, and then the built-in ones.
func Find(
	ctx context.Context, c client.Client, name string, inFiles []v1alpha1.WorkloadKind,
) (*v1alpha1.WorkloadKind, error) {
	kinds, err := inCluster(ctx, c)
	if err != nil {
		return nil, err
	}
	return workload.Find(name, slices.Concat(inFiles, kinds))
}

// inCluster finds none in a cluster without quietbench.
func inCluster(ctx context.Context, c client.Client) ([]v1alpha1.WorkloadKind, error) {
	var list v1alpha1.WorkloadKindList
	if err := c.List(ctx, &list); err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	return list.Items, nil
}

func withBuiltin(kinds []v1alpha1.WorkloadKind) []Listed {
	var listed []Listed
	for _, kind := range slices.Concat(kinds, workload.Builtin()) {
		listed = append(listed, Listed{
			Name:        kind.Name,
			APIVersion:  kind.Spec.APIVersion,
			Kind:        kind.Spec.Kind,
			Installable: kind.Spec.Install != nil,
		})
	}
	listed = lo.UniqBy(listed, func(kind Listed) string { return kind.Name })
	slices.SortFunc(listed, func(a, b Listed) int { return strings.Compare(a.Name, b.Name) })
	return listed
}
