package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
)

// viewFlags choose what to compare with what. They are checked as they are
// parsed, so that a mistake shows before a benchmark runs and not after it.
type viewFlags struct {
	results.View
}

func addViewFlags(cmd *cobra.Command) *viewFlags {
	f := &viewFlags{}
	flags := cmd.Flags()
	flags.Func("metric", "compare by this metric: `NAME` or NAME{LABEL=VALUE,...}", f.setMetric)
	flags.BoolVar(&f.Minimize, "minimize", false, "lower values are better")
	flags.StringVar(&f.Baseline, "baseline", "", "compare with this `VARIANT` instead of the first")
	flags.Func("against", "compare each variant with the earlier results in this `FILE`", f.readEarlier)
	cmd.MarkFlagsMutuallyExclusive("baseline", "against")
	return f
}

func (f *viewFlags) setMetric(text string) error {
	selector, err := results.ParseSelector(text)
	f.Metric = &selector
	return err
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
