package planner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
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
	"github.com/quietbench/quietbench/internal/benchmark/planinput"
	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// blockedError is why a Benchmark cannot run until its user, or an administrator, changes something.
type blockedError struct {
	// reason is that of the Accepted condition.
	reason string
	error
}

func missingKindError(format string, args ...any) error {
	return &blockedError{reason: v1alpha1.ReasonMissingKind, error: fmt.Errorf(format, args...)}
}

func isBlocked(err error) bool {
	_, blocked := errors.AsType[*blockedError](err)
	return blocked
}

// cachedPlan is a plan, or why there is none. It is valid while the objects that it was made from keep their versions.
type cachedPlan struct {
	versions string
	plan     *plan.Plan
	err      error
}

// planInputs returns what the cluster adds to a Benchmark.
func (p *planner) planInputs(ctx context.Context, reader client.Reader) (plan.Inputs, error) {
	inputs, err := planinput.List(ctx, reader)
	inputs.Mode = p.mode
	return inputs, err
}

// planOf returns a plan that can run, or an error that may be a *blockedError.
func (p *planner) planOf(ctx context.Context, benchmark *v1alpha1.Benchmark) (*plan.Plan, error) {
	// Running a plan reads the pool, and a pool that is still loading would look as if nodes were gone.
	if err := p.pool.WaitFor(ctx, func(*placement.Pool) bool { return p.pool.Ready() }); err != nil {
		return nil, err
	}
	inputs, err := p.planInputs(ctx, p.client)
	if err != nil {
		return nil, err
	}
	key := client.ObjectKeyFromObject(benchmark)
	stored, _ := p.plans.Load(key)
	cached, _ := stored.(cachedPlan)
	if versions := versionsOf(benchmark, inputs); cached.versions != versions {
		cached = cachedPlan{versions: versions}
		cached.plan, cached.err = newRunnablePlan(benchmark.DeepCopy(), inputs)
		p.plans.Store(key, cached)
	}
	if cached.err != nil {
		return nil, cached.err
	}
	return cached.plan, p.watchKind(ctx, cached.plan.Kind.GVK)
}

// versionsOf returns a text that changes whenever the plan may.
func versionsOf(benchmark *v1alpha1.Benchmark, inputs plan.Inputs) string {
	builds := fnv.New64a()
	fmt.Fprint(builds, benchmark.Status.Builds)
	_ = json.NewEncoder(builds).Encode(benchmark.Status.History) // It was decoded from JSON.
	versions := []string{fmt.Sprint(benchmark.UID, benchmark.Generation, builds.Sum64())}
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

// newRunnablePlan returns a plan or a *blockedError.
func newRunnablePlan(benchmark *v1alpha1.Benchmark, inputs plan.Inputs) (*plan.Plan, error) {
	p, err := plan.New(benchmark, inputs)
	if _, unknown := errors.AsType[*workload.UnknownKindError](err); unknown {
		return nil, &blockedError{reason: v1alpha1.ReasonMissingKind, error: err}
	}
	if err != nil {
		return nil, &blockedError{reason: v1alpha1.ReasonInvalidSpec, error: err}
	}
	if p.Missing != nil {
		return nil, &blockedError{reason: v1alpha1.ReasonMissingInput, error: p.Missing}
	}
	if err := p.Sample(); err != nil {
		return nil, &blockedError{reason: v1alpha1.ReasonInvalidSpec, error: err}
	}
	return p, nil
}

// watchKind makes the trial controller watch a kind of workload, unless it does already.
func (p *planner) watchKind(ctx context.Context, kind schema.GroupVersionKind) error {
	if _, watched := p.watchedKinds.Load(kind); watched {
		return nil
	}
	// A watch that cannot start would retry in silence, so list once first.
	probe := &unstructured.UnstructuredList{}
	probe.SetGroupVersionKind(kind)
	switch err := p.apiReader.List(ctx, probe, client.Limit(1), client.HasLabels{v1alpha1.LabelTrial}); {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return missingKindError(
			"the cluster has no %s in %s: install its operator", kind.Kind, kind.GroupVersion())
	case apierrors.IsForbidden(err):
		return missingKindError("the planner needs a ClusterRole for this kind: %w", err)
	case err != nil:
		return err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	namespaced, err := p.client.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if !namespaced {
		return missingKindError("a %s is not namespaced, so it cannot be a workload", kind.Kind)
	}
	if _, raced := p.watchedKinds.LoadOrStore(kind, true); raced {
		return nil
	}
	toTrial := handler.EnqueueRequestsFromMapFunc(trialByLabel)
	return p.trialController.Watch(source.Kind[client.Object](p.cache, object, toTrial))
}
