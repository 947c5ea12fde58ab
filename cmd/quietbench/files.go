package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func addFileFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArrayP("filename", "f", nil, "manifest `FILE`, or - for standard input; can be repeated")
}

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
}

func readDocuments(cmd *cobra.Command, paths []string) ([]manifest.Document, error) {
	var all []manifest.Document
	for _, path := range paths {
		file := io.NopCloser(cmd.InOrStdin())
		if path != "-" {
			var err error
			if file, err = os.Open(path); err != nil {
				return nil, err
			}
		}
		documents, warnings, err := manifest.Read(file, path)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		warn(cmd, warnings...)
		all = append(all, documents...)
	}
	return all, nil
}

// bundle is what the user's files hold.
type bundle struct {
	benchmarks []*v1alpha1.Benchmark
	pods       []*corev1.Pod
	context    plan.Inputs
	// documents has them all, also those of other kinds.
	documents []manifest.Document
}

func readBundle(cmd *cobra.Command, paths []string) (*bundle, error) {
	documents, err := readConverted(cmd, paths)
	if err != nil {
		return nil, err
	}
	b := &bundle{documents: documents, context: plan.Inputs{Catalog: profiles.NewCatalog()}}
	for _, document := range documents {
		if err := b.add(document); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *bundle) add(document manifest.Document) error {
	switch gvk := document.GroupVersionKind(); {
	case gvk == corev1.SchemeGroupVersion.WithKind("Pod"):
		b.pods = append(b.pods, &corev1.Pod{})
		return document.Decode(b.pods[len(b.pods)-1])
	case gvk.Group != v1alpha1.GroupVersion.Group:
		return nil
	case gvk.Version != v1alpha1.GroupVersion.Version:
		return fmt.Errorf("%s: the version must be %s", document, v1alpha1.GroupVersion.Version)
	case document.Name == "":
		return fmt.Errorf("%s: metadata.name is missing", document)
	}
	switch document.Kind {
	case "Benchmark":
		b.benchmarks = append(b.benchmarks, &v1alpha1.Benchmark{})
		return document.Decode(b.benchmarks[len(b.benchmarks)-1])
	case "TuningProfile":
		b.context.Catalog.Profiles[document.Name] = &v1alpha1.TuningProfile{}
		return document.Decode(b.context.Catalog.Profiles[document.Name])
	case "SearchSpace":
		b.context.Catalog.Spaces[document.Name] = &v1alpha1.SearchSpace{}
		return document.Decode(b.context.Catalog.Spaces[document.Name])
	case "WorkloadKind":
		b.context.Kinds = append(b.context.Kinds, v1alpha1.WorkloadKind{})
		return document.Decode(&b.context.Kinds[len(b.context.Kinds)-1])
	}
	return fmt.Errorf("%s: a file can hold a Benchmark, TuningProfile, SearchSpace or WorkloadKind", document)
}

// readBenchmarks is readBundle for files that must hold a Benchmark.
func readBenchmarks(cmd *cobra.Command, paths []string) (*bundle, error) {
	b, err := readBundle(cmd, paths)
	if err == nil && len(b.benchmarks) == 0 {
		return nil, errors.New("the files hold no Benchmark: pass one with -f")
	}
	return b, err
}

// addCluster fills in what the files leave to the cluster. Where both have a name, the files win.
func (b *bundle) addCluster(cmd *cobra.Command, c *cluster) error {
	var profiles v1alpha1.TuningProfileList
	var spaces v1alpha1.SearchSpaceList
	var kinds v1alpha1.WorkloadKindList
	ctx := cmd.Context()
	if err := c.List(ctx, &profiles); err != nil {
		return notInstalled(err)
	}
	if err := cmp.Or(c.List(ctx, &spaces), c.List(ctx, &kinds)); err != nil {
		return err
	}
	catalog := b.context.Catalog
	for _, profile := range profiles.Items {
		catalog.Profiles[profile.Name] = cmp.Or(catalog.Profiles[profile.Name], &profile)
	}
	for _, space := range spaces.Items {
		catalog.Spaces[space.Name] = cmp.Or(catalog.Spaces[space.Name], &space)
	}
	b.context.Kinds = append(b.context.Kinds, kinds.Items...)
	for _, benchmark := range b.benchmarks {
		benchmark.Namespace = cmp.Or(benchmark.Namespace, c.namespace)
	}
	for _, pod := range b.pods {
		pod.Namespace = cmp.Or(pod.Namespace, c.namespace)
	}
	return nil
}

func (b *bundle) plan(cmd *cobra.Command, benchmark *v1alpha1.Benchmark) (*plan.Plan, error) {
	p, err := plan.New(benchmark, b.context)
	if err != nil {
		return nil, fmt.Errorf("Benchmark %q: %w", benchmark.Name, err) //nolint:staticcheck // It is a kind's name.
	}
	warn(cmd, p.Warnings...)
	if p.Missing != nil {
		warn(cmd, p.Missing.Error())
	}
	return p, nil
}

// plans checks each Benchmark as the webhook would.
func (b *bundle) plans(cmd *cobra.Command) ([]*plan.Plan, error) {
	var plans []*plan.Plan
	for _, benchmark := range b.benchmarks {
		p, err := b.plan(cmd, benchmark)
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
