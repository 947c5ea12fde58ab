package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var benchmarkKind = v1alpha1.GroupVersion.WithKind("Benchmark")

var errOlderCluster = errors.New("the cluster's quietbench is older than this command, and must be upgraded")

// validate has the API server check the Benchmarks against their schema, before anything is changed.
// Any other refusal may end once the files' other objects exist, such as a namespace or a kind.
func (l *Launch) validate(ctx context.Context) error {
	for i, benchmark := range l.benchmarks {
		_, err := l.applyBenchmark(ctx, client.NewDryRunClient(l.client), l.documents[i], benchmark)
		if apierrors.IsInvalid(err) || errors.Is(err, errOlderCluster) {
			return fmt.Errorf("%s: %w", l.documents[i], err)
		}
	}
	return nil
}

// applyBenchmark returns the Benchmark as the API server has it afterwards.
func (l *Launch) applyBenchmark(
	ctx context.Context, c client.Client, document manifest.Document, wanted *v1alpha1.Benchmark,
) (*v1alpha1.Benchmark, error) {
	object, err := withChanges(document, wanted)
	if err != nil {
		return nil, err
	}
	err = kube.Apply(ctx, c, object, wanted.Namespace)
	// This command has decoded the file strictly, so the field is not misspelt.
	if err != nil && strings.Contains(err.Error(), "field not declared in schema") {
		return nil, fmt.Errorf("%w: %w", errOlderCluster, err)
	}
	if err != nil {
		return nil, err
	}
	// The unstructured converter would bypass Text's UnmarshalJSON, and refuse a whole number.
	encoded, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	applied := &v1alpha1.Benchmark{}
	if err := json.Unmarshal(encoded, applied); err != nil {
		return nil, err
	}
	merged := applied.DeepCopy()
	// Server-side apply has kept what `cancel` wrote, and has merged the builds with those from kubectl.
	applied.Spec.Cancelled = wanted.Spec.Cancelled
	if l.options.ReplaceBuilds && !slices.Equal(applied.Spec.Builds, wanted.Spec.Builds) {
		applied.Spec.Builds = wanted.Spec.Builds
		applied.Spec.BuildValues = wanted.Spec.BuildValues
	}
	if equality.Semantic.DeepEqual(applied.Spec, merged.Spec) {
		return applied, nil
	}
	patch := client.MergeFrom(merged)
	err = c.Patch(ctx, applied, patch, kube.FieldOwner)
	return applied, err
}

// withChanges returns a Benchmark's document with the fields that have changed since it was decoded.
// The others stay as written: the Go type would drop a "suspend: false" that is meant to undo another's edit.
func withChanges(document manifest.Document, changed *v1alpha1.Benchmark) (*unstructured.Unstructured, error) {
	var original v1alpha1.Benchmark
	if err := document.Decode(&original); err != nil {
		return nil, err
	}
	before, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&original.Spec)
	if err != nil {
		return nil, err
	}
	after, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&changed.Spec)
	if err != nil {
		return nil, err
	}
	object, err := document.Unstructured()
	if err != nil {
		return nil, err
	}
	object.SetName(changed.Name)
	for _, field := range lo.UniqKeys(before, after) {
		if equality.Semantic.DeepEqual(before[field], after[field]) {
			continue
		}
		if after[field] == nil {
			unstructured.RemoveNestedField(object.Object, "spec", field)
		} else if err := unstructured.SetNestedField(object.Object, after[field], "spec", field); err != nil {
			return nil, err
		}
	}
	return object, nil
}
