package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The gate's exit codes. Errors exit with 1.
const (
	exitWorse   = 2
	exitUnclear = 3
)

// comparisonFormats are the values of -o that gateFlags.judge prints.
var comparisonFormats = []string{"table", "json", "markdown"}

// viewFlags choose what to compare with what. They are checked as they are
// parsed, so that a mistake shows before a benchmark runs and not after it.
type viewFlags struct {
	metric   *v1alpha1.MetricSelector
	minimize bool
	baseline string
	earlier  *results.Document
}

func addViewFlags(cmd *cobra.Command) *viewFlags {
	f := &viewFlags{}
	cmd.Flags().Func("metric", "compare by this metric: `NAME` or NAME{LABEL=VALUE,...}", func(text string) error {
		selector, err := results.ParseSelector(text)
		f.metric = &selector
		return err
	})
	cmd.Flags().BoolVar(&f.minimize, "minimize", false, "lower values are better")
	cmd.Flags().StringVar(&f.baseline, "baseline", "", "compare with this `VARIANT` instead of the first")
	cmd.Flags().Func("against", "compare each variant with the earlier results in this `FILE`", func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		f.earlier, err = format.Read(file, filepath.Base(path))
		return err
	})
	cmd.MarkFlagsMutuallyExclusive("baseline", "against")
	return f
}

func (f *viewFlags) apply(doc *results.Document) (_ *results.Document, err error) {
	if f.metric != nil || f.minimize {
		metric := doc.Metric
		if f.metric != nil {
			metric = *f.metric
		}
		if f.minimize {
			metric.Better = v1alpha1.Lower
		}
		if doc, err = doc.WithMetric(metric); err != nil {
			return nil, err
		}
	}
	switch {
	case f.baseline != "":
		return doc.WithBaseline(f.baseline)
	case f.earlier != nil:
		return doc.Against(f.earlier)
	}
	return doc, nil
}

// gateFlags turn a comparison into an exit code.
type gateFlags struct {
	*viewFlags
	limit *float64
}

func addGateFlags(cmd *cobra.Command) *gateFlags {
	f := &gateFlags{viewFlags: addViewFlags(cmd)}
	usage := "exit with 2 if a variant is worse by more than this `PERCENT`, and with 3 if the runs cannot tell"
	cmd.Flags().Func("fail-if-worse", usage, func(text string) error {
		digits, isPercent := strings.CutSuffix(text, "%")
		percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if err != nil || !isPercent || percent < 0 || math.IsNaN(percent) || math.IsInf(percent, 0) {
			return errors.New("write a percentage, such as 3%")
		}
		f.limit = new(percent / 100)
		return nil
	})
	return f
}

// judge prints the comparison in one of comparisonFormats, and returns the gate's error.
func (f *gateFlags) judge(w io.Writer, doc *results.Document, output string) error {
	doc, err := f.apply(doc)
	if err != nil {
		return err
	}
	if output == "json" {
		err = printJSON(w, doc.Comparisons())
	} else {
		err = format.Write(w, output, doc, format.Options{})
	}
	if err != nil || f.limit == nil {
		return err
	}
	status, reason := doc.Gate(*f.limit)
	outcome := "failed"
	switch status {
	case results.GatePassed:
		outcome = "passed"
	case results.GateWorse:
		err = &exitError{exitWorse, errors.New(reason)}
	case results.GateUnclear:
		outcome, err = "undecided", &exitError{exitUnclear, errors.New(reason)}
	case results.GateBroken:
		err = errors.New(reason)
	}
	if output == "markdown" {
		fmt.Fprintf(w, "\n**Gate %s:** %s.\n", outcome, format.EscapeMarkdown(reason))
	} else if output != "json" && err == nil {
		fmt.Fprintf(w, "Gate passed: %s.\n", reason)
	}
	return err
}
