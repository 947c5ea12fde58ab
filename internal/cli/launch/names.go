package launch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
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
	for _, d := range l.dependencies {
		namespaced, err := l.client.IsObjectNamespaced(d.object)
		if err != nil {
			return fmt.Errorf("%s: %w", d.document, err)
		}
		namespace := cmp.Or(d.object.GetNamespace(), l.client.Namespace)
		owners := lo.Filter(l.benchmarks, func(b *v1alpha1.Benchmark, _ int) bool { return b.Namespace == namespace })
		if !namespaced || len(owners) == 0 {
			l.options.Warn(d.document.String() + ": it is outside the Benchmark's namespace, so it keeps its name and stays")
			continue
		}
		if err := checkRenamable(d, owners); err != nil {
			return fmt.Errorf("%s: --generate-name cannot rename it, %w", d.document, err)
		}
		d.object.SetNamespace(namespace)
		d.object.SetName(withRandomSuffix(d.document.Name))
	}
	renamed := lo.Filter(l.dependencies, func(d *dependency, _ int) bool { return d.isRenamed() })
	for _, neighbours := range lo.GroupBy(renamed, func(d *dependency) string { return d.object.GetNamespace() }) {
		inputs := inputsOf(neighbours)
		for _, d := range neighbours {
			workload.RenameReferences(d.object, inputs)
		}
	}
	for _, benchmark := range l.benchmarks {
		benchmark.Name = withRandomSuffix(benchmark.Name)
	}
	return nil
}

// checkRenamable refuses an object that the Benchmarks would go on seeking under its old name.
func checkRenamable(d *dependency, benchmarks []*v1alpha1.Benchmark) error {
	if d.document.Kind == "Service" {
		return errors.New("because it would also select the pods of other runs: use workload.server, or apply it apart")
	}
	if workload.FindsReferencesTo(d.document.Kind) {
		return nil
	}
	mention := regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(d.document.Name) + `($|[^\w-])`)
	isMentioned := slices.ContainsFunc(benchmarks, func(b *v1alpha1.Benchmark) bool {
		source := b.Spec.Workload
		return slices.ContainsFunc([]string{source.Template, source.Server, source.Setup}, mention.MatchString)
	})
	if isMentioned {
		return errors.New("because a template has its name, and references to this kind are not rewritten: apply it apart")
	}
	return nil
}

const suffixLength = 8

func withRandomSuffix(name string) string { return withSuffix(name, rand.String(suffixLength)) }

func withSuffix(name, suffix string) string {
	prefix := name[:min(len(name), validation.LabelValueMaxLength-len(suffix)-1)]
	return strings.TrimRight(prefix, ".-") + "-" + suffix
}

// NameAfterBuilds gives a bisection a name that the same builds get again, and that is not the file's Benchmark's.
func NameAfterBuilds(benchmark *v1alpha1.Benchmark) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", benchmark.Spec.Builds, benchmark.Spec.BuildValues))
	benchmark.Name = withSuffix(benchmark.Name, "bisect-"+hex.EncodeToString(sum[:suffixLength/2]))
}

// adoptDependencies makes the renamed objects go away with the last Benchmark of their namespace,
// or now if it has none.
func (l *Launch) adoptDependencies(ctx context.Context, runs []*Run) error {
	var errs []error
	for _, d := range l.dependencies {
		if !d.applied || !d.isRenamed() {
			continue
		}
		if err := l.adopt(ctx, d, runs); err != nil {
			errs = append(errs, fmt.Errorf("%s %s is left behind: %w", d.document.Kind, d.object.GetName(), err))
		}
	}
	return errors.Join(errs...)
}

func (l *Launch) adopt(ctx context.Context, d *dependency, runs []*Run) error {
	var owners []metav1.OwnerReference
	for _, run := range runs {
		if d.isVisibleTo(run.Benchmark) {
			owners = append(owners, metav1.OwnerReference{
				APIVersion: v1alpha1.GroupVersion.String(),
				Kind:       benchmarkKind.Kind,
				Name:       run.Benchmark.Name,
				UID:        run.Benchmark.UID,
			})
		}
	}
	if len(owners) == 0 {
		return client.IgnoreNotFound(l.client.Delete(ctx, d.object, inBackground))
	}
	owned := d.object.DeepCopy()
	owned.SetOwnerReferences(owners)
	return l.client.Patch(ctx, owned, client.MergeFrom(d.object), kube.FieldOwner)
}
