package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newParseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "parse [FILE]",
		Short: "Read the metrics out of a benchmark's log",
		Long: "Read the metrics out of a benchmark's log, as a trial's are. The first is the one\n" +
			"that a Benchmark compares by, unless it names another. Without FILE, read standard input.\n\n" +
			"Parsers: " + strings.Join(parse.Names(), ", ") + ".",
		Example: "  quietbench parse fio.log\n" +
			"  kubectl logs my-pod | quietbench parse --regex 'latency:ms=took ([\\d.]+)'",
		Args: cobra.MaximumNArgs(1),
	}
	flags := addParserFlags(cmd)
	output := addOutputFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.options(parse.Options{})
		if err != nil {
			return err
		}
		log, err := openInput(cmd, lo.FirstOr(args, "-"))
		if err != nil {
			return err
		}
		defer log.Close()
		_, metrics, err := parse.Log(log, options)
		if errors.Is(err, parse.ErrNoTool) {
			return fmt.Errorf("%w: name one with --parser, or define a metric with --regex or --jsonpath", err)
		}
		if err != nil {
			return err
		}
		if *output == "json" {
			return printMetricsJSON(cmd.OutOrStdout(), metrics)
		}
		table := format.NewTable(cmd.OutOrStdout())
		fmt.Fprintln(table, "METRIC\tVALUE\tBETTER")
		for _, m := range metrics {
			name := humanize.Printable(results.MetricID(m))
			fmt.Fprintf(table, "%s\t%s\t%s\n", name, humanize.Value(m.Value, m.Unit), m.Better)
		}
		return table.Flush()
	}
	return cmd
}

// printMetricsJSON always prints labels, so that scripts need no special case.
func printMetricsJSON(w io.Writer, metrics []v1alpha1.Metric) error {
	type labelled struct {
		v1alpha1.Metric
		Labels map[string]string `json:"labels"`
	}
	all := make([]labelled, len(metrics))
	for i, m := range metrics {
		all[i] = labelled{Metric: m, Labels: m.Labels}
		if m.Labels == nil {
			all[i].Labels = map[string]string{}
		}
	}
	return format.JSON(w, all)
}
