package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/cli/preview"
	"github.com/quietbench/quietbench/internal/cli/progress"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

type runOptions struct {
	files   *[]string
	cluster clusterFlags
	gate    *gateFlags
	output  *string
	fresh   bool
}

func newRunCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run -f FILE",
		Short: "Apply a Benchmark, follow it, and print the comparison",
		Long: "Apply the files, follow each Benchmark in them, and print its comparison. Only what is new runs.\n" +
			"Ctrl-C detaches and leaves the Benchmark running.",
		Example: "  quietbench run -f examples/tcp-buffers.yaml\n" +
			"  quietbench run -f pr.yaml --fail-if-worse 3% -o markdown",
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	o.files = addFileFlag(cmd)
	o.cluster = addClusterFlags(cmd)
	o.gate = addGateFlags(cmd)
	o.output = addOutputFlag(cmd, comparisonFormats...)
	cmd.Flags().BoolVar(&o.fresh, "fresh", false, "delete a Benchmark of the same name, and its results, first")
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, _ []string) error {
	b, err := readBenchmarks(cmd, *o.files)
	if err != nil {
		return err
	}
	c, err := o.cluster.connect()
	if err != nil {
		return err
	}
	if err := b.CompleteFrom(cmd.Context(), c); err != nil {
		return err
	}
	plans, err := b.Plans()
	if err != nil {
		return err
	}
	for _, p := range plans {
		fmt.Fprintln(cmd.ErrOrStderr(), preview.Summary(p))
	}
	if o.fresh {
		for _, benchmark := range b.Benchmarks {
			if err := c.DeleteAndWait(cmd.Context(), client.ObjectKeyFromObject(benchmark)); err != nil {
				return err
			}
		}
	}
	warnings, err := c.ApplyAll(cmd.Context(), b.Documents)
	warn(cmd, warnings...)
	if err != nil {
		return err
	}
	var errs []error
	for _, benchmark := range b.Benchmarks {
		errs = append(errs, follow(cmd, c, client.ObjectKeyFromObject(benchmark), o.gate, *o.output))
	}
	return errors.Join(errs...)
}

// follow shows a Benchmark's progress until it ends, and then its comparison.
func follow(cmd *cobra.Command, c *cluster.Client, key client.ObjectKey, gate *gateFlags, output string) error {
	show, stop := progress.Start(cmd.ErrOrStderr())
	benchmark, err := c.AwaitFinished(cmd.Context(), key, show)
	stop()
	if cmd.Context().Err() != nil {
		return detached(key)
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
	doc, _, err := c.Results(cmd.Context(), key)
	if err != nil {
		return err
	}
	// The results of a failed Benchmark are printed too.
	gateErr := gate.printAndDecide(cmd, doc, output)
	if failure != nil {
		return failure
	}
	return gateErr
}

func detached(key client.ObjectKey) error {
	return &exitError{code: exitDetached, error: fmt.Errorf("detached, and %[1]s goes on.\n"+
		"  come back: quietbench status %[1]s -n %[2]s --watch\n"+
		"  cancel:    kubectl delete benchmarks.quietbench.dev %[1]s -n %[2]s", key.Name, key.Namespace)}
}
