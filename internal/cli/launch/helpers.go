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

// helper is an object of the user's files that is not a Benchmark.
type helper struct {
	document manifest.Document
	// object is the API server's answer, once it has been applied.
	object  *unstructured.Unstructured
	applied bool
}

func (l *Launch) applyHelpers(ctx context.Context) error {
	for _, h := range l.helpers {
		keptClusters, err := l.client.ApplyObject(ctx, h.object)
		if err != nil {
			return fmt.Errorf("%s: %w", h.document, err)
		}
		h.applied = true
		if keptClusters {
			l.options.Warn(h.document.String() + ": only an administrator may change it, so the cluster's is used")
		}
	}
	return nil
}

func (h *helper) isRenamed() bool { return h.object.GetName() != h.document.Name }

func (h *helper) isVisibleTo(benchmark *v1alpha1.Benchmark) bool {
	return h.object.GetNamespace() == "" || h.object.GetNamespace() == benchmark.Namespace
}

func (h *helper) holdsData() bool {
	isCore := h.document.GroupVersionKind().Group == corev1.GroupName
	return isCore && (h.document.Kind == "ConfigMap" || h.document.Kind == "Secret")
}

// hasVersion reports whether a change to the object runs a Benchmark's trials again.
func (h *helper) hasVersion() bool {
	return h.holdsData() || h.document.GroupVersionKind().Group == v1alpha1.GroupVersion.Group
}

// input describes the object. Its version is no hash of the content, from which a short Secret could be guessed.
func (h *helper) input() v1alpha1.Input {
	input := v1alpha1.Input{Kind: h.document.Kind, Name: h.document.Name}
	if h.isRenamed() {
		input.GeneratedName = h.object.GetName()
	}
	switch {
	case h.holdsData():
		input.Version = fmt.Sprintf("%s/%s", h.object.GetUID(), h.object.GetResourceVersion())
	case h.hasVersion():
		input.Version = fmt.Sprintf("%s/%d", h.object.GetUID(), h.object.GetGeneration())
	}
	return input
}

// inputsOf sorts them, so that the order of the files does not matter.
func inputsOf(helpers []*helper) []v1alpha1.Input {
	inputs := lo.FilterMap(helpers, func(h *helper, _ int) (v1alpha1.Input, bool) {
		return h.input(), h.hasVersion() || h.isRenamed()
	})
	slices.SortStableFunc(inputs, func(a, b v1alpha1.Input) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return inputs
}

// checkData returns an error if a ConfigMap or a Secret no longer has the values that were applied.
func (r *Run) checkData(ctx context.Context) error {
	for _, h := range r.helpers {
		if !h.holdsData() {
			continue
		}
		latest := &unstructured.Unstructured{}
		latest.SetGroupVersionKind(h.object.GroupVersionKind())
		switch err := r.client.Get(ctx, client.ObjectKeyFromObject(h.object), latest); {
		case apierrors.IsForbidden(err):
			r.warn(h.document.String() + ": you may not read it, so a change during the run would not be noticed")
		case err != nil:
			return fmt.Errorf("%s: checking that it has not changed: %w", h.document, err)
		case !keepsData(h.object, latest):
			return fmt.Errorf("%s: someone else changed it while %s ran: use --generate-name", h.document, r.Benchmark.Name)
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
