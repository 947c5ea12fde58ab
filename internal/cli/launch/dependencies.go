package launch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// dependency is an object of the user's files that is not a Benchmark.
type dependency struct {
	document manifest.Document
	// object is the API server's answer, once it has been applied.
	object  *unstructured.Unstructured
	applied bool
}

func (l *Launch) applyDependencies(ctx context.Context) error {
	for _, d := range l.dependencies {
		keptClusters, err := l.client.ApplyObject(ctx, d.object)
		if err != nil {
			return fmt.Errorf("%s: %w", d.document, err)
		}
		d.applied = true
		if keptClusters {
			l.options.Warn(d.document.String() + ": only an administrator may change it, so the cluster's is used")
		}
	}
	return nil
}

func (d *dependency) isRenamed() bool { return d.object.GetName() != d.document.Name }

func (d *dependency) isVisibleTo(benchmark *v1alpha1.Benchmark) bool {
	return d.object.GetNamespace() == "" || d.object.GetNamespace() == benchmark.Namespace
}

func (d *dependency) holdsData() bool {
	isCore := d.document.GroupVersionKind().Group == corev1.GroupName
	return isCore && (d.document.Kind == "ConfigMap" || d.document.Kind == "Secret")
}

// hasVersion reports whether a change to the object runs a Benchmark's trials again.
func (d *dependency) hasVersion() bool {
	return d.holdsData() || d.document.GroupVersionKind().Group == v1alpha1.GroupVersion.Group
}

// input describes the object. Its version is no hash of the content, from which a short Secret could be guessed.
func (d *dependency) input() v1alpha1.Input {
	input := v1alpha1.Input{Kind: d.document.Kind, Name: d.document.Name}
	if d.isRenamed() {
		input.GeneratedName = d.object.GetName()
	}
	switch {
	case d.holdsData():
		input.Version = fmt.Sprintf("%s/%s", d.object.GetUID(), d.object.GetResourceVersion())
	case d.hasVersion():
		input.Version = fmt.Sprintf("%s/%d", d.object.GetUID(), d.object.GetGeneration())
	}
	return input
}

// inputsOf sorts them, so that the order of the files does not matter.
func inputsOf(dependencies []*dependency) []v1alpha1.Input {
	inputs := lo.FilterMap(dependencies, func(d *dependency, _ int) (v1alpha1.Input, bool) {
		return d.input(), d.hasVersion() || d.isRenamed()
	})
	slices.SortStableFunc(inputs, func(a, b v1alpha1.Input) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return inputs
}

// checkData returns an error if a ConfigMap or a Secret no longer has the values that were applied.
func (r *Run) checkData(ctx context.Context) error {
	for _, d := range r.dependencies {
		if !d.holdsData() {
			continue
		}
		latest := &unstructured.Unstructured{}
		latest.SetGroupVersionKind(d.object.GroupVersionKind())
		switch err := r.client.Get(ctx, client.ObjectKeyFromObject(d.object), latest); {
		case apierrors.IsForbidden(err):
			r.warn(d.document.String() + ": you may not read it, so a change during the run would not be noticed")
		case err != nil:
			return fmt.Errorf("%s: checking that it has not changed: %w", d.document, err)
		case !keepsData(d.object, latest):
			return fmt.Errorf("%s: someone else changed it while %s ran: use --generate-name", d.document, r.Benchmark.Name)
		}
	}
	return nil
}

// keepsData allows new keys, since a controller may add some, such as a bundle of certificates.
func keepsData(applied, latest *unstructured.Unstructured) bool {
	for _, field := range []string{"data", "binaryData"} {
		// The API server has checked the types.
		before, _, _ := unstructured.NestedStringMap(applied.Object, field)
		after, _, _ := unstructured.NestedStringMap(latest.Object, field)
		for key, value := range before {
			if now, kept := after[key]; !kept || now != value {
				return false
			}
		}
	}
	return true
}
