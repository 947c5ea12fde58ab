package cluster

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Results analyses a Benchmark's Trials. It also returns the Benchmark's spec,
// which is empty if the Benchmark was deleted and has left its Trials.
func (c *Client) Results(ctx context.Context, key client.ObjectKey) (*results.Document, v1alpha1.BenchmarkSpec, error) {
	benchmark, err := kube.Find[v1alpha1.Benchmark](ctx, c, key)
	if err != nil {
		return nil, v1alpha1.BenchmarkSpec{}, ExplainNoKind(err)
	}
	trials, err := c.trials(ctx, key)
	if err != nil {
		return nil, v1alpha1.BenchmarkSpec{}, fmt.Errorf("listing the Trials: %w", err)
	}
	if benchmark == nil && len(trials) == 0 {
		return nil, v1alpha1.BenchmarkSpec{}, fmt.Errorf(
			"namespace %s has no Benchmark %q and none of its Trials; to read a file, use -f", key.Namespace, key.Name)
	}
	if benchmark == nil {
		benchmark = &v1alpha1.Benchmark{}
	}
	trials = results.OfOneBenchmark(trials, benchmark.UID)
	doc := results.FromTrials(key.Name, trials, results.MetricsOf(&benchmark.Spec)...)
	return doc.WithLeftOut(benchmark.Status.LeftOutNodes), benchmark.Spec, nil
}

// Trials lists those of one Benchmark.
func (c *Client) Trials(ctx context.Context, benchmark *v1alpha1.Benchmark) ([]v1alpha1.Trial, error) {
	trials, err := c.trials(ctx, client.ObjectKeyFromObject(benchmark))
	if err != nil {
		return nil, fmt.Errorf("listing the Trials: %w", err)
	}
	return results.OfOneBenchmark(trials, benchmark.UID), nil
}

func (c *Client) trials(ctx context.Context, benchmark client.ObjectKey) ([]v1alpha1.Trial, error) {
	ofBenchmark := client.MatchingLabels{v1alpha1.LabelBenchmark: benchmark.Name}
	return c.listTrials(ctx, client.InNamespace(benchmark.Namespace), ofBenchmark)
}

func (c *Client) listTrials(ctx context.Context, selection ...client.ListOption) ([]v1alpha1.Trial, error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page := &v1alpha1.TrialList{}
		err := c.List(ctx, page, append(selection, client.Limit(options.Limit), client.Continue(options.Continue))...)
		return page, err
	})
	list, _, err := pages.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var trials []v1alpha1.Trial
	err = meta.EachListItem(list, func(item runtime.Object) error {
		trials = append(trials, *item.(*v1alpha1.Trial))
		return nil
	})
	return trials, err
}
