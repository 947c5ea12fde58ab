package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/cli/launch"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [BENCHMARK]",
		Short: "Show how far Benchmarks have come, or follow one to its end",
		Args:  cobra.MaximumNArgs(1),
	}
	clusterFlags := addClusterFlags(cmd)
	gate := addGateFlags(cmd)
	output := addOutputFlag(cmd, comparisonFormats...)
	watch := cmd.Flags().BoolP("watch", "w", false, "follow the Benchmark and print its comparison, as run does")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := lo.FirstOrEmpty(args)
		if *watch && name == "" {
			return errors.New("--watch needs the name of a Benchmark")
		}
		if !*watch && (gate.FailIfWorse != nil || *output == "markdown") {
			return errors.New("--fail-if-worse and -o markdown need --watch")
		}
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		if *watch {
			return watchBenchmark(cmd, c, name, gate.View, *output)
		}
		benchmarks, err := c.Benchmarks(cmd.Context(), name)
		if err != nil {
			return err
		}
		return printStatuses(cmd.OutOrStdout(), benchmarks, *output)
	}
	return cmd
}

func watchBenchmark(cmd *cobra.Command, c *cluster.Client, name string, view results.View, output string) error {
	run, err := launch.Attach(cmd.Context(), c, name, view, func(warnings ...string) { warn(cmd, warnings...) })
	if err != nil {
		return err
	}
	runs := []*launch.Run{run}
	outcomes, err := follow(cmd, runs)
	if err != nil {
		return detached(runs)
	}
	return printOutcomes(cmd, outcomes, output)
}

type namedStatus struct {
	Name string `json:"name"`
	v1alpha1.BenchmarkStatus
}

func printStatuses(w io.Writer, benchmarks []v1alpha1.Benchmark, output string) error {
	statuses := []namedStatus{}
	for _, benchmark := range benchmarks {
		statuses = append(statuses, namedStatus{Name: benchmark.Name, BenchmarkStatus: benchmark.Status})
	}
	if output == "json" {
		return format.JSON(w, statuses)
	}
	table := format.NewTable(w)
	fmt.Fprintln(table, "NAME\tPHASE\tTRIALS\tFAILED\tDISTURBED\tMESSAGE")
	for _, s := range statuses {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\n",
			s.Name, s.Phase, s.Progress, s.Trials.Failed, s.Trials.Disturbed, humanize.Printable(s.Message))
	}
	return table.Flush()
}
