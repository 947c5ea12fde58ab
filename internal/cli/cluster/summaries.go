package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Summary is a Benchmark in one line.
type Summary struct {
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Created   time.Time `json:"created"`
	// Phase is that of the status, or Cancelled.
	Phase    string `json:"phase"`
	Progress string `json:"progress"`
	// Verdict is empty unless the Benchmark has succeeded, and compares something.
	Verdict results.Verdict `json:"verdict,omitempty"`
	// Result is the worst change so far, or the median if nothing is compared. For a fleet it counts the verdicts.
	Result string `json:"result,omitempty"`
}

// Summaries lists the Benchmarks of the user's namespace, or of all, oldest first.
func (c *Client) Summaries(ctx context.Context, everywhere bool) ([]Summary, error) {
	namespace := client.InNamespace(c.Namespace)
	if everywhere {
		namespace = metav1.NamespaceAll
	}
	var benchmarks v1alpha1.BenchmarkList
	if err := c.List(ctx, &benchmarks, namespace); err != nil {
		return nil, ExplainNoKind(err)
	}
	trials, err := c.listTrials(ctx, namespace)
	if err != nil {
		return nil, fmt.Errorf("listing the Trials: %w", err)
	}
	trialsOf := lo.GroupBy(trials, func(trial v1alpha1.Trial) types.UID { return trial.Spec.BenchmarkUID })
	summaries := []Summary{}
	for _, benchmark := range benchmarks.Items {
		summaries = append(summaries, summarize(&benchmark, trialsOf[benchmark.UID]))
	}
	slices.SortStableFunc(summaries, func(a, b Summary) int { return a.Created.Compare(b.Created) })
	return summaries, nil
}

func summarize(benchmark *v1alpha1.Benchmark, trials []v1alpha1.Trial) Summary {
	doc := results.FromBenchmark(benchmark, trials)
	summary := Summary{
		Namespace: benchmark.Namespace,
		Name:      benchmark.Name,
		Created:   benchmark.CreationTimestamp.UTC(),
		Phase:     string(benchmark.Status.Phase),
		Progress:  benchmark.Status.Progress,
		Result:    doc.DescribeWorst(),
	}
	if benchmark.Spec.Cancelled && HasFinished(benchmark) {
		summary.Phase = v1alpha1.ReasonCancelled
	}
	if benchmark.Status.Phase == v1alpha1.BenchmarkSucceeded && HasFinished(benchmark) {
		_, summary.Verdict = doc.Headline()
	}
	if search := benchmark.Status.Bisect; search != nil {
		summary.Result = search.Message
	}
	if HasFinished(benchmark) && doc.IsFleet() && len(doc.Comparisons()) == 0 {
		summary.Result = doc.Fleet().Summary()
	}
	return summary
}
