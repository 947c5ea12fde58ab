package cluster

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Cancel stops a Benchmark, and returns the end of a sentence about it.
func (c *Client) Cancel(ctx context.Context, name string) (string, error) {
	return c.editUnfinished(ctx, name, "is cancelled, and keeps its results",
		func(spec *v1alpha1.BenchmarkSpec) { spec.Cancelled = true })
}

// Pause suspends a Benchmark, and returns the end of a sentence about it.
func (c *Client) Pause(ctx context.Context, name string) (string, error) {
	return c.editUnfinished(ctx, name, "is paused once its running trials have finished",
		func(spec *v1alpha1.BenchmarkSpec) { spec.Suspend = true })
}

// Resume undoes Pause and Cancel, and returns the end of a sentence about the Benchmark.
func (c *Client) Resume(ctx context.Context, name string) (string, error) {
	benchmark, err := c.Benchmark(ctx, name)
	if err != nil {
		return "", err
	}
	if !benchmark.Spec.Suspend && !benchmark.Spec.Cancelled {
		return "is neither paused nor cancelled", nil
	}
	patch := client.MergeFrom(benchmark.DeepCopy())
	benchmark.Spec.Suspend = false
	benchmark.Spec.Cancelled = false
	return "goes on", c.Patch(ctx, benchmark, patch, kube.FieldOwner)
}

// editUnfinished leaves a finished Benchmark alone, since any edit would have it planned again.
// One that follows BuildConfigs is never finished for good.
func (c *Client) editUnfinished(
	ctx context.Context, name, state string, edit func(*v1alpha1.BenchmarkSpec),
) (string, error) {
	benchmark, err := c.Benchmark(ctx, name)
	if err != nil {
		return "", err
	}
	if HasFinished(benchmark) && len(benchmark.Spec.BuildConfigs) == 0 {
		return "has already finished", nil
	}
	patch := client.MergeFrom(benchmark.DeepCopy())
	edit(&benchmark.Spec)
	// An older cluster would drop a field that it does not know, and go on.
	return state, c.Patch(ctx, benchmark, patch, kube.FieldOwner, client.FieldValidation("Strict"))
}
