// Package planinput lists what a plan needs from a cluster. It is apart from
// package plan, which is pure.
package planinput

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// List returns the cluster's TuningProfiles, SearchSpaces and WorkloadKinds, and leaves the Mode
// for the caller to set. The caller may add and replace objects. It must not change one,
// because a reader with a cache does not copy them.
func List(ctx context.Context, reader client.Reader) (plan.Inputs, error) {
	var profileList v1alpha1.TuningProfileList
	if err := reader.List(ctx, &profileList, client.UnsafeDisableDeepCopy); err != nil {
		return plan.Inputs{}, fmt.Errorf("listing TuningProfiles: %w", err)
	}
	var spaceList v1alpha1.SearchSpaceList
	if err := reader.List(ctx, &spaceList, client.UnsafeDisableDeepCopy); err != nil {
		return plan.Inputs{}, fmt.Errorf("listing SearchSpaces: %w", err)
	}
	var kindList v1alpha1.WorkloadKindList
	if err := reader.List(ctx, &kindList, client.UnsafeDisableDeepCopy); err != nil {
		return plan.Inputs{}, fmt.Errorf("listing WorkloadKinds: %w", err)
	}

	catalog := profiles.NewCatalog()
	for i, profile := range profileList.Items {
		catalog.Profiles[profile.Name] = &profileList.Items[i]
	}
	for i, space := range spaceList.Items {
		catalog.Spaces[space.Name] = &spaceList.Items[i]
	}
	return plan.Inputs{Catalog: catalog, Kinds: kindList.Items}, nil
}
