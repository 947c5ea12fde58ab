package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List Benchmarks, with their age and their verdict",
		Long: "List Benchmarks, oldest first. RESULT is the worst change, or the median if nothing is compared.\n" +
			"There is a verdict once a Benchmark has succeeded.",
		Args: cobra.NoArgs,
	}
	clusterFlags := addClusterFlags(cmd)
	output := addOutputFlag(cmd, "table", "json")
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "list those of all namespaces")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		summaries, err := c.Summaries(cmd.Context(), *everywhere)
		if err != nil {
			return err
		}
		if *output == "json" {
			return format.JSON(cmd.OutOrStdout(), summaries)
		}
		if len(summaries) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "There are no Benchmarks.")
			return nil
		}
		return printSummaries(cmd.OutOrStdout(), summaries, *everywhere)
	}
	return cmd
}

func printSummaries(w io.Writer, summaries []cluster.Summary, withNamespace bool) error {
	table := format.NewTable(w)
	if withNamespace {
		fmt.Fprint(table, "NAMESPACE\t")
	}
	fmt.Fprintln(table, "NAME\tPHASE\tTRIALS\tAGE\tVERDICT\tRESULT")
	for _, s := range summaries {
		if withNamespace {
			fmt.Fprint(table, s.Namespace, "\t")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			s.Name, cmp.Or(s.Phase, "-"), cmp.Or(s.Progress, "-"), duration.HumanDuration(time.Since(s.Created)),
			cmp.Or(s.Verdict, "-"), humanize.Printable(cmp.Or(s.Result, "-")))
	}
	return table.Flush()
}
