package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newParseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "parse [FILE]",
		Short: "Read the metrics out of a benchmark's log",
		Long: "Read the metrics out of a benchmark's log, as a trial's are. The first is the one\n" +
			"that a Benchmark compares by, unless it names another. Without FILE, read standard input.",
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
		log, err := openInput(cmd, append(args, "-")[0])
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
		table := newTable(cmd.OutOrStdout())
		fmt.Fprintln(table, "METRIC\tVALUE\tBETTER")
		for _, m := range metrics {
			fmt.Fprintf(table, "%s\t%s\t%s\n", humanize.Printable(results.MetricID(m)), humanize.Value(m.Value, m.Unit), m.Better)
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
		if all[i] = (labelled{m, m.Labels}); m.Labels == nil {
			all[i].Labels = map[string]string{}
		}
	}
	return printJSON(w, all)
}

// openInput opens a file, or standard input for "-".
func openInput(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(path)
}

// parserFlags say how to read a log.
type parserFlags struct {
	parser         string
	regexes, paths []string
}

func addParserFlags(cmd *cobra.Command) *parserFlags {
	f := &parserFlags{}
	cmd.Flags().StringVar(&f.parser, "parser", "", "tool that wrote the log (default: detect it): "+strings.Join(parse.Names(), ", "))
	cmd.Flags().StringArrayVar(&f.regexes, "regex", nil, "custom metric as NAME[:UNIT]=REGEX, whose first group is the number")
	cmd.Flags().StringArrayVar(&f.paths, "jsonpath", nil, "custom metric as NAME[:UNIT]=PATH")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("parser", cobra.FixedCompletions(parse.Names(), cobra.ShellCompDirectiveNoFileComp)))
	return f
}

// options returns what the flags ask for, or else the fallback.
func (f *parserFlags) options(fallback parse.Options) (parse.Options, error) {
	options := parse.Options{Parser: f.parser}
	for i, definition := range append(f.regexes, f.paths...) {
		name, expression, ok := strings.Cut(definition, "=")
		if !ok {
			return options, fmt.Errorf("custom metric %q: write NAME=EXPRESSION or NAME:UNIT=EXPRESSION", definition)
		}
		metric := v1alpha1.CustomMetric{JSONPath: expression}
		if i < len(f.regexes) {
			metric = v1alpha1.CustomMetric{Regex: expression}
		}
		metric.Name, metric.Unit, _ = strings.Cut(name, ":")
		options.Custom = append(options.Custom, metric)
	}
	if options.Parser == "" && options.Custom == nil {
		options = fallback
	}
	return options, options.Validate()
}
