package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain (POD | BENCHMARK | -f FILE)",
		Short: "Say for each pool node why it would be chosen or refused",
		Long: "List the pool's nodes, least used first, with what the extender's filter says of each now.\n" +
			"If the extender has limits or a Prometheus, pass the same flags here.",
		Args: cobra.MaximumNArgs(1),
	}
	requestFlags := addRequestFlags(cmd)
	output := addOutputFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if hasName := len(args) > 0; hasName == (len(*requestFlags.files) > 0) {
			return errors.New("name a pod or a Benchmark, or pass one with -f")
		}
		pool, request, err := requestFlags.load(cmd, lo.FirstOrEmpty(args))
		if err != nil {
			return err
		}
		explanations := placement.NewEvaluator(pool, request, time.Now()).Explain()
		if len(explanations) == 0 {
			warn(cmd, "no node has the label "+v1alpha1.LabelPool)
		}
		if *output == "json" {
			return format.JSON(cmd.OutOrStdout(), explanations)
		}
		return printExplanations(cmd.OutOrStdout(), explanations, request)
	}
	return cmd
}

func printExplanations(w io.Writer, explanations []placement.Explanation, request *placement.Request) error {
	table := format.NewTable(w)
	source := strings.ToUpper(string(request.Utilization.Source))
	fmt.Fprintf(table, "NODE\tCLASS\tUSAGE BY %s\tHOLDER\tSCORE\tREFUSED\n", source)
	for _, e := range explanations {
		score := fmt.Sprint(e.Score)
		if e.Refusal != "" {
			score = "-"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			e.Node, e.Class, describeUsage(e.Usage), cmp.Or(e.Holder, "-"), score, humanize.Printable(cmp.Or(e.Refusal, "-")))
	}
	return table.Flush()
}

func describeUsage(usage []placement.ResourceUsage) string {
	var parts []string
	for _, u := range usage {
		part := fmt.Sprintf("%s %.3g%%", u.Resource, u.Percent)
		if u.Limit != nil {
			part += fmt.Sprintf(" (limit %.3g%%)", *u.Limit)
		}
		parts = append(parts, part)
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}
