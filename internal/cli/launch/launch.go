// Package launch applies the user's files for `quietbench run`, and sees to it that
// the results that come back are of exactly those files.
package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/benchmark/planinput"
	"github.com/quietbench/quietbench/internal/cli/bundle"
	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Options say how to start the Benchmarks.
type Options struct {
	// Fresh deletes Benchmarks of the same names first.
	Fresh bool
	// GenerateName gives the objects names of their own.
	GenerateName bool
	// ReplaceBuilds drops the builds that another field manager has given a Benchmark. A history keeps them.
	ReplaceBuilds bool
	// View is how the results will be compared.
	View results.View
	Warn func(...string)
}

// Launch is the user's files, ready to be applied.
type Launch struct {
	client  *cluster.Client
	options Options
	// benchmarks may have been changed since they were decoded from documents, which have the same order.
	benchmarks   []*v1alpha1.Benchmark
	documents    []manifest.Document
	dependencies []*dependency
}

// New changes nothing in the cluster. With GenerateName, it renames the bundle's Benchmarks.
// It always renames one that was made from a plain workload, which must not become an edit of someone else's.
func New(c *cluster.Client, b *bundle.Bundle, options Options) (*Launch, error) {
	repeated := lo.FindDuplicatesBy(b.Benchmarks, func(b *v1alpha1.Benchmark) client.ObjectKey {
		return client.ObjectKeyFromObject(b)
	})
	if len(repeated) > 0 {
		return nil, fmt.Errorf("the files have two Benchmarks named %q", repeated[0].Name)
	}
	l := &Launch{client: c, options: options, benchmarks: b.Benchmarks}
	for _, document := range b.Documents {
		if document.GroupVersionKind() == benchmarkKind {
			l.documents = append(l.documents, document)
			continue
		}
		object, err := document.Unstructured()
		if err != nil {
			return nil, err
		}
		l.dependencies = append(l.dependencies, &dependency{document: document, object: object})
	}
	if options.GenerateName {
		return l, l.generateNames()
	}
	if b.Wrapped {
		b.Benchmarks[0].Name = withRandomSuffix(b.Benchmarks[0].Name)
	}
	return l, nil
}

// Start applies the files. Benchmarks come last, so that they find what they name.
// With an error, it returns the Benchmarks that it has applied before.
func (l *Launch) Start(ctx context.Context) ([]*Run, error) {
	runs, err := l.apply(ctx)
	// Also after Ctrl-C, or objects with generated names would stay for ever.
	cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	return runs, errors.Join(err, l.adoptDependencies(cleanup, runs))
}

func (l *Launch) apply(ctx context.Context) ([]*Run, error) {
	if err := l.validate(ctx); err != nil {
		return nil, err
	}
	if l.options.Fresh {
		for _, benchmark := range l.benchmarks {
			if err := l.client.DeleteAndWait(ctx, client.ObjectKeyFromObject(benchmark)); err != nil {
				return nil, err
			}
		}
	}
	if err := l.applyDependencies(ctx); err != nil {
		return nil, err
	}
	// The cluster's profiles count, also where the user may not change them.
	inputs, err := planinput.List(ctx, l.client)
	if err != nil {
		return nil, err
	}
	var runs []*Run
	for i, benchmark := range l.benchmarks {
		run, err := l.start(ctx, l.documents[i], benchmark.DeepCopy(), inputs)
		if err != nil {
			return runs, fmt.Errorf("%s: %w", l.documents[i], err)
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (l *Launch) start(
	ctx context.Context, document manifest.Document, wanted *v1alpha1.Benchmark, inputs plan.Inputs,
) (*Run, error) {
	run := newRun(l.client, wanted, l.options.View, l.options.Warn)
	run.planInputs = &inputs
	run.dependencies = lo.Filter(l.dependencies, func(d *dependency, _ int) bool { return d.isVisibleTo(wanted) })
	if versions := inputsOf(run.dependencies); len(versions) > 0 {
		wanted.Spec.Inputs = versions
	}
	existing, err := kube.Find[v1alpha1.Benchmark](ctx, l.client, client.ObjectKeyFromObject(wanted))
	if err != nil {
		return nil, err
	}
	if wanted.Spec.History != nil && l.options.ReplaceBuilds {
		run.build = lo.LastOrEmpty(wanted.Spec.Builds)
	}
	if existing != nil && run.build != "" {
		if err := continueHistory(run.build, wanted, existing); err != nil {
			return nil, err
		}
	}
	if existing != nil {
		if err := l.reuseOrSupersede(ctx, run, document, existing); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// A request that Ctrl-C cuts off could still create a Benchmark, which nobody would know to delete.
	uninterrupted, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	run.Benchmark, err = l.applyBenchmark(uninterrupted, l.client, document, wanted)
	return run, err
}

// reuseOrSupersede sets the runID of the Benchmark that is about to be applied over an existing one.
func (l *Launch) reuseOrSupersede(
	ctx context.Context, run *Run, document manifest.Document, existing *v1alpha1.Benchmark,
) error {
	wanted := run.Benchmark
	if wanted.Spec.RunID == "" {
		// Without it, the runs from before the last gate would count again.
		wanted.Spec.RunID = existing.Spec.RunID
	}
	trials, err := l.client.Trials(ctx, existing)
	if err != nil {
		return err
	}
	if wanted.Spec.History != nil {
		trials = ofNewestBuild(trials, wanted, existing)
	}
	run.earlier = finishedUIDs(trials)
	if !run.Gated || len(run.earlier) == 0 {
		return nil
	}
	// Other field managers may have set parts of the spec, so only the API server knows what it will be.
	merged, err := l.applyBenchmark(ctx, client.NewDryRunClient(l.client), document, wanted)
	if err != nil {
		return err
	}
	next, err := plan.New(merged, *run.planInputs)
	if err != nil {
		return err
	}
	hasOtherObjects := slices.ContainsFunc(run.dependencies, func(d *dependency) bool { return !d.hasVersion() })
	if reason := whyMeasureAgain(existing, trials, next, hasOtherObjects); reason != "" {
		wanted.Spec.RunID = string(uuid.NewUUID())
		run.Notice = fmt.Sprintf("%s: measuring again, since %s.", wanted.Name, reason)
	}
	return nil
}
