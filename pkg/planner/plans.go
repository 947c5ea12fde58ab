package planner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// blocked is a reason why a Benchmark cannot run that its user, or an administrator, can remove.
type blocked struct {
	reason string
	error
}

// compiled is a plan, or why there is none, for as long as all that it was made from is unchanged.
type compiled struct {
	versions string
	plan     *plan.Plan
	err      error
}

// planContext is what the cluster adds to a Benchmark.
func (p *planner) planContext(ctx context.Context, reader client.Reader) (plan.Context, error) {
	inputs := plan.Context{Mode: p.mode}
	if err := p.inventory.WaitFor(ctx, func(pool *placement.Pool) bool {
		inputs.Catalog = profiles.Catalog{Profiles: maps.Clone(pool.Profiles), Spaces: maps.Clone(pool.Spaces)}
		return p.inventory.Ready()
	}); err != nil {
		return inputs, err
	}
	var kinds v1alpha1.WorkloadKindList
	err := reader.List(ctx, &kinds)
	inputs.Kinds = kinds.Items
	return inputs, err
}

// planOf returns a plan that can run, or an error that may be a *blocked.
func (p *planner) planOf(ctx context.Context, benchmark *v1alpha1.Benchmark) (*plan.Plan, error) {
	inputs, err := p.planContext(ctx, p.client)
	if err != nil {
		return nil, err
	}
	key, versions := client.ObjectKeyFromObject(benchmark), versionsOf(benchmark, inputs)
	known, _ := p.plans.Load(key)
	c, _ := known.(compiled)
	if c.versions != versions {
		c = compiled{versions: versions}
		c.plan, c.err = compile(benchmark.DeepCopy(), inputs)
		p.plans.Store(key, c)
	}
	if c.err != nil {
		return nil, c.err
	}
	return c.plan, p.watchKind(ctx, c.plan.Kind.GVK)
}

func versionsOf(benchmark *v1alpha1.Benchmark, inputs plan.Context) string {
	versions := []string{fmt.Sprint(benchmark.UID, benchmark.Generation, len(benchmark.Status.Builds))}
	for name, profile := range inputs.Catalog.Profiles {
		if slices.Contains(benchmark.Spec.Profiles, name) || benchmark.Spec.Placement.Profile == name {
			versions = append(versions, profile.ResourceVersion)
		}
	}
	for _, space := range inputs.Catalog.Spaces {
		versions = append(versions, space.ResourceVersion)
	}
	for _, kind := range inputs.Kinds {
		versions = append(versions, kind.ResourceVersion)
	}
	slices.Sort(versions)
	return strings.Join(versions, " ")
}

func compile(benchmark *v1alpha1.Benchmark, inputs plan.Context) (*plan.Plan, error) {
	p, err := plan.New(benchmark, inputs)
	if _, unknown := errors.AsType[*workload.UnknownKindError](err); unknown {
		return nil, &blocked{v1alpha1.ReasonMissingKind, err}
	}
	if err == nil && p.Missing != nil {
		return nil, &blocked{v1alpha1.ReasonMissingInput, p.Missing}
	}
	if err == nil {
		err = p.Sample()
	}
	if err != nil {
		return nil, &blocked{v1alpha1.ReasonInvalidSpec, err}
	}
	return p, nil
}

// watchKind makes sure that the trial controller hears of a kind's objects.
func (p *planner) watchKind(ctx context.Context, kind schema.GroupVersionKind) error {
	if _, watched := p.watchedKinds.Load(kind); watched {
		return nil
	}
	// A watch that cannot start would retry in silence, so ask once first.
	probe := &unstructured.UnstructuredList{}
	probe.SetGroupVersionKind(kind)
	switch err := p.live.List(ctx, probe, client.Limit(1), client.HasLabels{v1alpha1.LabelTrial}); {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return &blocked{v1alpha1.ReasonMissingKind, fmt.Errorf("the cluster has no %s in %s: install its operator", kind.Kind, kind.GroupVersion())}
	case apierrors.IsForbidden(err):
		return &blocked{v1alpha1.ReasonMissingKind, fmt.Errorf("the planner needs a ClusterRole for this kind: %w", err)}
	case err != nil:
		return err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if namespaced, err := p.client.IsObjectNamespaced(object); err != nil {
		return err
	} else if !namespaced {
		return &blocked{v1alpha1.ReasonMissingKind, fmt.Errorf("a %s is not namespaced, so it cannot be a workload", kind.Kind)}
	}
	if _, raced := p.watchedKinds.LoadOrStore(kind, true); raced {
		return nil
	}
	return p.trialController.Watch(source.Kind[client.Object](p.cache, object, handler.EnqueueRequestsFromMapFunc(trialByLabel)))
}
