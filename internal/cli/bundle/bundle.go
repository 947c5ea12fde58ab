// Package bundle gathers what the user's files hold, completes it from a
// cluster, and makes the plans of its Benchmarks.
package bundle

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/benchmark/planinput"
	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/cli/cpe"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Bundle is the objects of the user's files.
type Bundle struct {
	// Documents has them all, also those of kinds that quietbench does not know.
	Documents  []manifest.Document
	Benchmarks []*v1alpha1.Benchmark
	// Inputs has the TuningProfiles, SearchSpaces and WorkloadKinds.
	Inputs plan.Inputs

	// Wrapped is true if the Benchmark was made from a plain workload.
	Wrapped bool

	pods []*corev1.Pod
	warn func(...string)
}

// New sorts documents by kind. cpe-operator's objects are converted first.
// The Bundle passes its warnings, now and later, to warn.
func New(documents []manifest.Document, warn func(...string)) (*Bundle, error) {
	converted, err := cpe.Convert(documents)
	if err != nil {
		return nil, err
	}
	warn(converted.Warnings...)
	b := &Bundle{
		Documents: slices.Concat(converted.Others, converted.Converted),
		Inputs:    plan.Inputs{Catalog: profiles.NewCatalog()},
		warn:      warn,
	}
	for _, document := range b.Documents {
		if err := b.add(document); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *Bundle) add(document manifest.Document) error {
	switch gvk := document.GroupVersionKind(); {
	case gvk == corev1.SchemeGroupVersion.WithKind("Pod"):
		pod := &corev1.Pod{}
		b.pods = append(b.pods, pod)
		return document.Decode(pod)
	case gvk.Group != v1alpha1.GroupVersion.Group:
		return nil
	case gvk.Version != v1alpha1.GroupVersion.Version:
		return fmt.Errorf("%s: the version must be %s", document, v1alpha1.GroupVersion.Version)
	case document.Name == "":
		return fmt.Errorf("%s: metadata.name is missing", document)
	}
	switch document.Kind {
	case "Benchmark":
		benchmark := &v1alpha1.Benchmark{}
		b.Benchmarks = append(b.Benchmarks, benchmark)
		return document.Decode(benchmark)
	case "TuningProfile":
		profile := &v1alpha1.TuningProfile{}
		b.Inputs.Catalog.Profiles[document.Name] = profile
		return document.Decode(profile)
	case "SearchSpace":
		space := &v1alpha1.SearchSpace{}
		b.Inputs.Catalog.Spaces[document.Name] = space
		return document.Decode(space)
	case "WorkloadKind":
		var kind v1alpha1.WorkloadKind
		err := document.Decode(&kind)
		b.Inputs.Kinds = append(b.Inputs.Kinds, kind)
		return err
	}
	return fmt.Errorf("%s: a file can hold a Benchmark, TuningProfile, SearchSpace or WorkloadKind", document)
}

// CompleteFrom adds the cluster's profiles, search spaces and kinds, and the user's namespace.
// Where the files and the cluster have an object of the same name, the files win.
func (b *Bundle) CompleteFrom(ctx context.Context, c *cluster.Client) error {
	inputs, err := planinput.List(ctx, c)
	if err != nil {
		return cluster.ExplainNoKind(err)
	}
	maps.Copy(inputs.Catalog.Profiles, b.Inputs.Catalog.Profiles)
	maps.Copy(inputs.Catalog.Spaces, b.Inputs.Catalog.Spaces)
	inputs.Kinds = slices.Concat(b.Inputs.Kinds, inputs.Kinds)
	b.Inputs = inputs
	for _, benchmark := range b.Benchmarks {
		benchmark.Namespace = cmp.Or(benchmark.Namespace, c.Namespace)
	}
	for _, pod := range b.pods {
		pod.Namespace = cmp.Or(pod.Namespace, c.Namespace)
	}
	return nil
}

// Plans checks each Benchmark as the webhook would.
func (b *Bundle) Plans() ([]*plan.Plan, error) {
	var plans []*plan.Plan
	for _, benchmark := range b.Benchmarks {
		p, err := b.plan(benchmark)
		if err != nil {
			return nil, err
		}
		if err := p.Sample(); err != nil {
			return nil, fmt.Errorf("in %q: %w", benchmark.Name, err)
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func (b *Bundle) plan(benchmark *v1alpha1.Benchmark) (*plan.Plan, error) {
	p, err := plan.New(benchmark, b.Inputs)
	if err != nil {
		return nil, fmt.Errorf("Benchmark %q: %w", benchmark.Name, err) //nolint:staticcheck // It is a kind's name.
	}
	b.warn(p.Warnings...)
	if p.Missing != nil {
		b.warn(p.Missing.Error())
	}
	return p, nil
}
