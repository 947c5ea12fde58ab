package main

import (
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// viewFlags choose what to compare with what. They are checked before the
// command runs, so that a mistake shows before a benchmark runs and not after it.
type viewFlags struct {
	results.View
	// parser, if set, is for a log given to --against.
	parser *parserFlags
}

// addMetricFlags adds those of the view's flags that also change what a Benchmark measures.
func addMetricFlags(cmd *cobra.Command) *viewFlags {
	f := &viewFlags{parser: &parserFlags{}}
	cmd.Flags().Func("metric", "compare every label set of the metric `NAME`, or those of NAME{LABEL=VALUE,...}; "+
		"NAME:5% gates it at 5%; can be repeated", f.addMetric)
	cmd.Flags().BoolVar(&f.Minimize, "minimize", false, "lower values are better")
	return f
}

func addViewFlags(cmd *cobra.Command) *viewFlags {
	f := addMetricFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.Baseline, "baseline", "", "compare with this `VARIANT` instead of the first")
	var against string
	flags.Func("against", "compare each variant with the earlier results in this `FILE`", func(path string) error {
		against = path
		return nil
	})
	cmd.MarkFlagsMutuallyExclusive("baseline", "against")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if !flags.Changed("against") {
			return nil
		}
		return f.readEarlier(cmd, against)
	}
	return f
}

var limitSuffix = regexp.MustCompile(`^(.*):([^:{}]*%)$`)

func (f *viewFlags) addMetric(text string) (err error) {
	var metric v1alpha1.ComparedMetric
	if match := limitSuffix.FindStringSubmatch(text); match != nil {
		text, metric.FailIfWorse = match[1], match[2]
	}
	if metric.MetricSelector, err = results.ParseSelector(text); err != nil {
		return err
	}
	f.Metrics = append(f.Metrics, metric)
	return results.CheckLimits(metric)
}
func (f *viewFlags) readEarlier(cmd *cobra.Command, path string) error {
	options, err := f.parser.options(parse.Options{})
	if err != nil {
		return err
	}
	if f.Earlier, err = readResults(cmd, path, options); err != nil {
		return fmt.Errorf("--against: %w", err)
	}
	return nil
}
