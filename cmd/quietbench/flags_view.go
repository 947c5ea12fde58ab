package main

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// viewFlags choose what to compare with what. They are checked as they are
// parsed, so that a mistake shows before a benchmark runs and not after it.
type viewFlags struct {
	results.View
}

func addViewFlags(cmd *cobra.Command) *viewFlags {
	f := &viewFlags{}
	flags := cmd.Flags()
	flags.Func("metric", "compare every label set of the metric `NAME`, or those of NAME{LABEL=VALUE,...}; "+
		"NAME:5% gates it at 5%; can be repeated", f.addMetric)
	flags.BoolVar(&f.Minimize, "minimize", false, "lower values are better")
	flags.StringVar(&f.Baseline, "baseline", "", "compare with this `VARIANT` instead of the first")
	flags.Func("against", "compare each variant with the earlier results in this `FILE`", f.readEarlier)
	cmd.MarkFlagsMutuallyExclusive("baseline", "against")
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

func (f *viewFlags) readEarlier(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	f.Earlier, err = format.Read(file, filepath.Base(path))
	return err
}
