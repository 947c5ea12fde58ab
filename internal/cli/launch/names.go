package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// generateNames renames the Benchmarks and the objects in their namespaces.
func (l *Launch) generateNames() error {
	for _, h := range l.helpers {
		namespaced, err := l.client.IsObjectNamespaced(h.object)
		if err != nil {
			return fmt.Errorf("%s: %w", h.document, err)
		}
		namespace := cmp.Or(h.object.GetNamespace(), l.client.Namespace)
		owners := lo.Filter(l.benchmarks, func(b *v1alpha1.Benchmark, _ int) bool { return b.Namespace == namespace })
		if !namespaced || len(owners) == 0 {
			l.options.Warn(h.document.String() + ": it is outside the Benchmark's namespace, so it keeps its name and stays")
			continue
		}
		if err := checkRenamable(h, owners); err != nil {
			return fmt.Errorf("%s: --generate-name cannot rename it, %w", h.document, err)
		}
		h.object.SetNamespace(namespace)
		h.object.SetName(withSuffix(h.document.Name))
	}
	renamed := lo.Filter(l.helpers, func(h *helper, _ int) bool { return h.isRenamed() })
	for _, neighbours := range lo.GroupBy(renamed, func(h *helper) string { return h.object.GetNamespace() }) {
		inputs := inputsOf(neighbours)
		for _, h := range neighbours {
			workload.RenameReferences(h.object, inputs)
		}
	}
	for _, benchmark := range l.benchmarks {
		benchmark.Name = withSuffix(benchmark.Name)
	}
	return nil
}

// checkRenamable refuses an object that the Benchmarks would go on seeking under its old name.
func checkRenamable(h *helper, benchmarks []*v1alpha1.Benchmark) error {
	if h.document.Kind == "Service" {
		return errors.New("because it would also select the pods of other runs: use workload.server, or apply it apart")
	}
	if workload.FindsReferencesTo(h.document.Kind) {
		return nil
	}
	mention := regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(h.document.Name) + `($|[^\w-])`)
	isMentioned := slices.ContainsFunc(benchmarks, func(b *v1alpha1.Benchmark) bool {
		return mention.MatchString(b.Spec.Workload.Template) || mention.MatchString(b.Spec.Workload.Server)
	})
	if isMentioned {
		return errors.New("because a template has its name, and references to this kind are not rewritten: apply it apart")
	}
	return nil
}

func withSuffix(name string) string {
	const suffixLength = 8
	prefix := name[:min(len(name), validation.LabelValueMaxLength-suffixLength-1)]
	return strings.TrimRight(prefix, ".-") + "-" + rand.String(suffixLength)
}

// adoptHelpers makes the renamed objects go away with the last Benchmark of their namespace, or now if it has none.
func (l *Launch) adoptHelpers(ctx context.Context, runs []*Run) error {
	var errs []error
	for _, h := range l.helpers {
		if !h.applied || !h.isRenamed() {
			continue
		}
		if err := l.adopt(ctx, h, runs); err != nil {
			errs = append(errs, fmt.Errorf("%s %s is left behind: %w", h.document.Kind, h.object.GetName(), err))
		}
	}
	return errors.Join(errs...)
}

func (l *Launch) adopt(ctx context.Context, h *helper, runs []*Run) error {
	var owners []metav1.OwnerReference
	for _, run := range runs {
		if h.isVisibleTo(run.Benchmark) {
			owners = append(owners, metav1.OwnerReference{
				APIVersion: v1alpha1.GroupVersion.String(),
				Kind:       benchmarkKind.Kind,
				Name:       run.Benchmark.Name,
				UID:        run.Benchmark.UID,
			})
		}
	}
	if len(owners) == 0 {
		return client.IgnoreNotFound(l.client.Delete(ctx, h.object, inBackground))
	}
	owned := h.object.DeepCopy()
	owned.SetOwnerReferences(owners)
	return l.client.Patch(ctx, owned, client.MergeFrom(h.object), kube.FieldOwner)
}
