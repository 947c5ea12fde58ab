package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/progress"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// exitDetached is what a shell reports for a command ended by Ctrl-C.
const exitDetached = 130

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [BENCHMARK]",
		Short: "Show how far Benchmarks have come, or follow one to its end",
		Args:  cobra.MaximumNArgs(1),
	}
	clusterFlags, gate := addClusterFlags(cmd), addGateFlags(cmd)
	output := addOutputFlag(cmd, comparisonFormats...)
	watch := cmd.Flags().BoolP("watch", "w", false, "follow the Benchmark and print its comparison, as run does")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *watch && len(args) == 0 {
			return errors.New("--watch needs the name of a Benchmark")
		}
		if !*watch && (gate.limit != nil || *output == "markdown") {
			return errors.New("--fail-if-worse and -o markdown need --watch")
		}
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		if *watch {
			return c.follow(cmd, client.ObjectKey{Namespace: c.namespace, Name: args[0]}, gate, *output)
		}
		var list v1alpha1.BenchmarkList
		if len(args) == 1 {
			list.Items = make([]v1alpha1.Benchmark, 1)
			err = c.Get(cmd.Context(), client.ObjectKey{Namespace: c.namespace, Name: args[0]}, &list.Items[0])
		} else {
			err = c.List(cmd.Context(), &list, client.InNamespace(c.namespace))
		}
		if err != nil {
			return notInstalled(err)
		}
		return printStatuses(cmd, list.Items, *output)
	}
	return cmd
}

func printStatuses(cmd *cobra.Command, benchmarks []v1alpha1.Benchmark, format string) error {
	type named struct {
		Name string `json:"name"`
		v1alpha1.BenchmarkStatus
	}
	statuses := []named{}
	for _, benchmark := range benchmarks {
		statuses = append(statuses, named{benchmark.Name, benchmark.Status})
	}
	if format == "json" {
		return printJSON(cmd.OutOrStdout(), statuses)
	}
	table := newTable(cmd.OutOrStdout())
	fmt.Fprintln(table, "NAME\tPHASE\tTRIALS\tFAILED\tDISTURBED\tMESSAGE")
	for _, s := range statuses {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\n", s.Name, s.Phase, s.Progress, s.Trials.Failed, s.Trials.Disturbed, humanize.Printable(s.Message))
	}
	return table.Flush()
}

// follow shows a Benchmark's progress until it ends, and then its comparison.
func (c *cluster) follow(cmd *cobra.Command, key client.ObjectKey, gate *gateFlags, format string) error {
	display := progress.New(cmd.ErrOrStderr())
	benchmark, err := c.await(cmd.Context(), key, display)
	display.Close()
	if cmd.Context().Err() != nil {
		return &exitError{exitDetached, fmt.Errorf("detached, and %[1]s goes on.\n"+
			"  come back: quietbench status %[1]s -n %[2]s --watch\n"+
			"  cancel:    kubectl delete benchmarks.quietbench.dev %[1]s -n %[2]s", key.Name, key.Namespace)}
	}
	if err != nil {
		return err
	}
	warn(cmd, benchmark.Status.Warnings...)
	var failure error
	if benchmark.Status.Phase != v1alpha1.BenchmarkSucceeded {
		failure = fmt.Errorf("%s failed: %s", key.Name, humanize.Printable(benchmark.Status.Message))
	}
	if benchmark.Status.Trials.Succeeded == 0 {
		return failure
	}
	there := *c
	there.namespace = key.Namespace
	doc, _, err := there.results(cmd.Context(), key.Name)
	if err != nil {
		return err
	}
	if verdict := gate.judge(cmd.OutOrStdout(), doc, format); failure == nil {
		return verdict
	}
	return failure
}

func (c *cluster) await(ctx context.Context, key client.ObjectKey, display *progress.Display) (*v1alpha1.Benchmark, error) {
	// A run of hours must outlast a restart of the API server.
	const outagePatience = 5 * time.Minute
	var benchmark *v1alpha1.Benchmark
	var lastAnswer time.Time
	err := wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		benchmark = &v1alpha1.Benchmark{}
		if err := c.Get(ctx, key, benchmark); err != nil {
			if apierrors.IsNotFound(err) || time.Since(lastAnswer) > outagePatience {
				return false, notInstalled(err)
			}
			return false, nil
		}
		lastAnswer = time.Now()
		if benchmark.Status.ObservedGeneration != benchmark.Generation {
			benchmark.Status = v1alpha1.BenchmarkStatus{}
		}
		display.Update(benchmark, lastAnswer)
		accepted := meta.FindStatusCondition(benchmark.Status.Conditions, v1alpha1.ConditionAccepted)
		if accepted != nil && accepted.Reason == v1alpha1.ReasonInvalidSpec {
			return false, fmt.Errorf("%s cannot run: %s", key.Name, accepted.Message)
		}
		return meta.IsStatusConditionTrue(benchmark.Status.Conditions, v1alpha1.ConditionFinished), nil
	})
	return benchmark, err
}
